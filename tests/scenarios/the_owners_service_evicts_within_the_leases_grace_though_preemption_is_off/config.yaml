leases: [{cluster: prod, grace: 10s}]
preemption: {enabled: false, grace: 10m}
