# The keys, the model and the measures are in docs/scenarios.md.
name: surge
description: >
  Between minutes 15 and 25 all traffic rises by 300%, from a quarter of what six 100G hosts can
  carry to nearly all of it. It holds for 20 minutes and then ebbs.
duration: 1h
step: 100ms

weir:
  service_classes:
    - {name: critical, max_delay: 2ms, max_loss: 0.0001, priority: 100, burst_room: 0.25}
    - {name: standard, max_delay: 5ms, max_loss: 0.001, priority: 50}
    - {name: bulk, max_delay: 50ms, max_loss: 0.02, priority: 0}

nodes:
  - name: host
    count: 6
    resources: {cpu: 96, memory: 512Gi}
    links:
      - {name: uplink, rate: 100G, delay: 50us, buffer: 10ms, burst: 1Mi}
    cards:
      - {name: nic0, kind: nic, queues: 32, path: [uplink]}
      - {name: gpu0, memory: 48Gi, path: [uplink]}
      - {name: gpu1, memory: 48Gi, path: [uplink]}

workloads:
  - name: checkout # A fixed set of servers, sized for the peak, whose traffic surges.
    service_class: critical
    resources: {cpu: 8, memory: 16Gi, queues: 1, bandwidth: 5G}
    migratable: true
    state: 128Mi
    resident: 12
    use: 0.22
    demand:
      points: &surge [[15m, 1], [25m, 4], [45m, 4], [55m, 2]]
      variation: 0.1
      period: 5s

  - name: stream # Short sessions, of which four times as many begin.
    service_class: standard
    resources: {cpu: 2, memory: 4Gi, gpu: 0.1, queues: 1, bandwidth: 4G}
    migratable: true
    state: 128Mi
    concurrent: 15
    lifetime: [1m, 4m]
    arrivals: {points: *surge}
    use: 0.95
    demand: {variation: 0.1, period: 10s}

  - name: export
    service_class: bulk
    resources: {cpu: 2, memory: 4Gi, queues: 1, bandwidth: 8G}
    migratable: true
    state: 256Mi
    concurrent: 5
    lifetime: [1m, 4m]
    arrivals: {points: *surge}
    use: 0.9
    demand:
      variation: 0.15
      period: 10s
      bursts: {every: 1m, length: [1s, 5s], factor: 1.5}

# Other tenants surge too, and unevenly: to 48G on two hosts and 8G on the rest.
background:
  - links: [host-1/uplink, host-2/uplink]
    rate: 10G
    shape: {points: *surge, variation: 0.08, period: 30s}
  - links: uplink
    rate: 2G
    shape:
      points: *surge
      variation: 0.2
      period: 5s
      bursts: {every: 5m, length: [100ms, 300ms], factor: 2}

agents: {start: [1s, 3s], step: [100ms, 500ms], refuse: 0.01, silent: 0.002}
collectors: {period: 1s}
