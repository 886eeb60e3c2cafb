leases:
  - {name: night, cluster: prod, max: {gpu: 2}, windows: [{start: "22:00", end: "06:00"}]}
  - {name: day, cluster: prod, max: {gpu: 1}}
