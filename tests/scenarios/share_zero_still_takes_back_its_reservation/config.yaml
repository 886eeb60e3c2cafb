pools:
  - {path: /a, reservation: {gpu: 1}, share: 0}
  - {path: /b}
