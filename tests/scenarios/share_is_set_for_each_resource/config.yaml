pools:
  - {path: /a, share: {default: 1, gpu: 3}}
  - {path: /b}
