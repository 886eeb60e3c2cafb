pools:
  - {path: /a, limit: {bandwidth: 15G}}
