pools:
  - {path: /a, limit: {gpu: 2}}
