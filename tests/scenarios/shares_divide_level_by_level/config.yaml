pools:
  - {path: /ml/a}
  - {path: /ml/b}
  - {path: /ads/c}
