pools:
  - {path: /ml, limit: {gpu: 2}}
  - {path: /ml/a}
  - {path: /ml/b}
