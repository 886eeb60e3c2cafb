pools:
  - {path: /ml/a, share: 3}
