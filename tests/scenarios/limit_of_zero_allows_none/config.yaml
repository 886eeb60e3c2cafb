pools:
  - {path: /a, limit: {gpu: 0}}
