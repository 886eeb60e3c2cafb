leases: [{cluster: prod, grace: 4m}]
channel: {stale_after: 1h}
