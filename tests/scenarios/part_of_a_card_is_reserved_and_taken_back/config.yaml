pools:
  - {path: /a, reservation: {gpu: 0.5}}
  - {path: /b}
