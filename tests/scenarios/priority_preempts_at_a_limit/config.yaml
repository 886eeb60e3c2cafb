pools:
  - {path: /a, limit: {gpu: 1}}
