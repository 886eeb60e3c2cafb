pools:
  - {path: /spare, share: 0}
  - {path: /a}
