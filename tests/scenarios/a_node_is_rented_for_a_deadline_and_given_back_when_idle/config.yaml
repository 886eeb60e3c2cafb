overflow:
  - {name: us, labels: {region: us}, resources: {gpu: 2}, max_nodes: 4, price: 1}
  - {name: eu, labels: {region: eu}, resources: {gpu: 2}, max_nodes: 4, price: 10, budget: 15}
rules: [{name: eu-data, require: {region: eu}}]
