pools:
  - {path: /ml/x, limit: {gpu: 1}}
  - {path: /ml, share: 10}
  - {path: /a}
  - {path: /b}
