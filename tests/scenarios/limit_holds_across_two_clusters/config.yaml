pools:
  - {path: /a, limit: {gpu: 3}}
