pools:
  - {path: /a, reservation: {gpu: 2}, limit: {gpu: 2}}
