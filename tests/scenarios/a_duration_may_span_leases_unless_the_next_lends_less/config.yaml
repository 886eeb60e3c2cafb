leases:
  - {name: office, cluster: prod, max: {cpu: 0}, windows: [{start: "08:00", end: "18:00"}]}
  - {name: nights, cluster: prod, windows: [{start: "00:00", end: "06:00"}]}
  - {name: rest, cluster: prod}
