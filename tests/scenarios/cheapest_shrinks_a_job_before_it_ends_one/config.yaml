pools:
  - {path: /a, reservation: {gpu: 1}}
  - {path: /b, share: 0}
  - {path: /c, share: 0}
