pools:
  - {path: /a}
  - {path: /b, limit: {gpu: 1}}
