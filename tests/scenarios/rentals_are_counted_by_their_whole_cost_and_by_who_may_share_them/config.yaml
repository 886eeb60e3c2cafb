overflow:
  - {name: small, resources: {gpu: 2}, max_nodes: 8, price: 15}
  - {name: large, resources: {gpu: 16}, max_nodes: 4, price: 20}
rules: [{name: rivals, pool: /a, apart_from: [/b, /c]}]
