pools:
  - {path: /a}
  - {path: /b}
