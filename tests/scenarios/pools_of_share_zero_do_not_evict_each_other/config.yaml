pools:
  - {path: /a, share: 0}
  - {path: /b, share: 0}
