pools:
  - {path: /a}
  - {path: /b}
  - {path: /c, share: 100}
