pools:
  - {path: /a, reservation: {gpu: 75}}
  - {path: /b, reservation: {gpu: 25}}
