# The keys, the model and the measures are in docs/scenarios.md.
name: edge
description: >
  A factory's rack of two 25G NICs and four GPUs runs machine control beside video analysis, while
  a recorder outside Weir's control uploads footage over one NIC or the other.
duration: 4h
step: 200ms

weir:
  service_classes:
    - {name: control, max_delay: 1ms, max_loss: 0.0001, priority: 100, burst_room: 0.5}
    - {name: video, max_delay: 20ms, max_loss: 0.005, priority: 10}

nodes:
  - name: edge
    count: 2
    resources: {cpu: 32, memory: 128Gi}
    links:
      - {name: uplink, rate: 25G, delay: 30us, buffer: 20ms, burst: 512Ki} # A key frame.
    cards:
      - {name: nic0, kind: nic, queues: 16, path: [uplink]}
      - {name: gpu0, memory: 24Gi, path: [uplink]}
      - {name: gpu1, memory: 24Gi, path: [uplink]}

workloads:
  - name: controller # Little traffic, which shares its queue with the video.
    service_class: control
    resources: {cpu: 1, memory: 1Gi, queues: 1, bandwidth: 200M}
    migratable: true
    state: 16Mi
    resident: 4
    use: 0.9
    demand: {variation: 0.05, period: 5s}

  - name: camera # A group of cameras, whose rate jumps when something moves.
    service_class: video
    resources: {cpu: 2, memory: 4Gi, gpu: 0.2, gpu_memory: 4Gi, queues: 1, bandwidth: 2G}
    migratable: true
    state: 256Mi
    concurrent: 13
    lifetime: [5m, 30m]
    arrivals: {points: [[1h, 1], [1h10m, 1.4], [2h, 1.4], [2h10m, 1]]} # A change of shift.
    use: 0.85
    demand:
      variation: 0.15
      period: 10s
      bursts: {every: 90s, length: [3s, 15s], factor: 1.8}

background:
  - links: uplink
    rate: 8G
    shape: {variation: 0.15, period: 1m}
    roam: {stay: [5m, 30m], ramp: [10s, 1m]}
  - links: uplink
    rate: 300M
    shape:
      variation: 0.3
      period: 5s
      bursts: {every: 10m, length: [100ms, 1s], factor: 10}

agents: {start: [1s, 3s], step: [100ms, 500ms], refuse: 0.01, silent: 0.002}
collectors: {period: 1s}
