pools:
  - {path: /a, reservation: {gpu: 1}}
  - {path: /b}
