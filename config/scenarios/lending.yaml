# Needs the series that docs/lending.md names: add --series FOLDER.
name: lending
description: Nine serving clusters, each node sized for its owner's peak, lend to an endless batch queue.
duration: 144h  # The length of the shortest series of more than a day.
interval: 30s

weir:
  leases:
    - {cluster: azure}
    - {cluster: alibaba}
    - {cluster: atlantic}
    - {cluster: backbone}
    - {cluster: pods}
    - {cluster: api}
    - {cluster: generative}
    - {cluster: ec2-a}
    - {cluster: ec2-b}

clusters:
  - {name: azure, nodes: 4, gpus: 8, owner: {file: cpu_azure2019.csv, stagger: 144h}}
  - {name: alibaba, nodes: 4, gpus: 8, owner: {file: cpu_alibaba2018.csv, stagger: 36h}}
  - {name: atlantic, nodes: 4, gpus: 8, owner: {file: net_isp.csv, series: transatlantic, stagger: 240h}}
  - {name: backbone, nodes: 4, gpus: 8, owner: {file: net_isp.csv, series: uk_backbone, stagger: 240h}}
  - {name: pods, nodes: 4, gpus: 8, owner: {file: gpu_duty_pod.csv, per_node: 35}}
  - {name: api, nodes: 1, gpus: 8, owner: {file: qps_total.csv, series: api}}
  - {name: generative, nodes: 1, gpus: 8, owner: {file: qps_total.csv, series: generative}}
  - {name: ec2-a, nodes: 1, gpus: 8, owner: {file: net_ec2.csv, series: 257a54}}
  - {name: ec2-b, nodes: 1, gpus: 8, owner: {file: net_ec2.csv, series: 5abac7}}

work:
  - {name: single, gpus: 1, duration: [10m, 2h], backlog: 8}
  - {name: pair, gpus: 2, duration: [30m, 2h], backlog: 2}
  - {name: gang, gpus: 1, gang: 2, duration: [30m, 1h], backlog: 1}
