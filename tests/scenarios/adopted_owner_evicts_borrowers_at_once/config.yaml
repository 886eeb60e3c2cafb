leases: [{cluster: default}]
