pools:
  - {path: /a}
  - {path: /b, share: 3}
