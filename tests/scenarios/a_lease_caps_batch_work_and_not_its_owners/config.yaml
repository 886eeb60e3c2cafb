leases: [{cluster: prod, selector: {tier: spare}, max_percent: {gpu: 50}}]
