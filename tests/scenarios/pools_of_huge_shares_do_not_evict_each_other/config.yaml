pools:
  - {path: /a, share: 10000000}
  - {path: /b, share: 10000000}
