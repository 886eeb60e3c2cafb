leases: [{cluster: prod, grace: 1h, windows: [{start: "00:00", end: "01:00"}]}]
