pools:
  - {path: /a, reservation: {gpu: 2}}
