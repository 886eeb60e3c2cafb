pools:
  - {path: /a, reservation: {bandwidth: 10G}}
  - {path: /b}
