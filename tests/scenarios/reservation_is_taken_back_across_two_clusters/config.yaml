pools:
  - {path: /a, reservation: {gpu: 3}}
  - {path: /b, reservation: {gpu: 1}}
