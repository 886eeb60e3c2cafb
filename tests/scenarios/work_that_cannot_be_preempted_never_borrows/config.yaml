pools:
  - {path: /a, reservation: {gpu: 1}}
