leases:
  - {name: weekend, cluster: prod, grace: 6h, windows: [{days: [Sat, Sun]}]}
  - {name: nights, cluster: prod, grace: 1m, windows: [{start: "00:00", end: "06:00"}]}
