leases: [{cluster: prod}]
