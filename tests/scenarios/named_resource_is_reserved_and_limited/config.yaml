pools:
  - {path: /a, reservation: {licence: 1}}
  - {path: /b, limit: {licence: 2}}
