leases: [{cluster: prod}]
overflow: [{name: cloud, resources: {gpu: 1}, max_nodes: 4}]
placement: {backoff: 30m, max_backoff: 30m}
