name: overflow
description: Reports are due within three hours, also when the lender is at its daily peak.
duration: 72h

weir:
  leases:
    - {cluster: serving}
  overflow:
    - {name: cloud, resources: {gpu: 8}, max_nodes: 4, price: 20, budget: 400, startup: 5m, idle: 5m}

clusters:
  - name: serving
    nodes: 4
    gpus: 8
    owner:
      step: 1h
      values: [20, 15, 15, 15, 20, 25, 35, 45, 55, 65, 75, 85, 95, 100, 100, 95, 90, 85, 75, 65, 55, 45, 35, 25]

work:
  - {name: report, gpus: 1, duration: [45m, 1h], deadline: 3h, every: 2h, burst: 12}
