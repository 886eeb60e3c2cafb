leases: [{cluster: prod, headroom_percent: 0}]
