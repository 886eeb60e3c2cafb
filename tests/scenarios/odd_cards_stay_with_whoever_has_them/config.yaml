pools:
  - {path: /a}
  - {path: /b}
  - {path: /c}
