pools:
  - {path: /ml/vision}
