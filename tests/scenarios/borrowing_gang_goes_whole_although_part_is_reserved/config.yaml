pools:
  - {path: /a, reservation: {gpu: 2}}
  - {path: /b, reservation: {gpu: 2}}
