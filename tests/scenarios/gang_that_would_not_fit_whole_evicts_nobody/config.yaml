pools:
  - {path: /a, reservation: {gpu: 4}}
  - {path: /b, reservation: {gpu: 2}}
  - {path: /c}
