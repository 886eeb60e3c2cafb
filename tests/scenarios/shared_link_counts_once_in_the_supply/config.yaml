pools:
  - {path: /a, reservation: {bandwidth: 30G}}
