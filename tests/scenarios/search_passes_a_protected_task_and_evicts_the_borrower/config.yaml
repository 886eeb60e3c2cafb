pools:
  - {path: /a, reservation: {gpu: 1}}
  - {path: /b, reservation: {gpu: 1}}
  - {path: /c}
