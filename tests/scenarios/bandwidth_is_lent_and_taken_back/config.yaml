pools:
  - {path: /a, reservation: {bandwidth: 15G}}
  - {path: /b}
