# The keys, the model and the measures are in docs/scenarios.md.
name: testbed
description: >
  Four hosts, each with a 100G NIC of 16 virtual functions and two GPUs, run transcoding, object
  storage and inference for two days, while other tenants' traffic moves from NIC to NIC.
duration: 48h
step: 1s

weir:
  service_classes:
    - {name: interactive, max_delay: 3ms, max_loss: 0.001, priority: 100}
    - {name: streaming, max_delay: 5ms, max_loss: 0.005, priority: 50}
    - {name: storage, max_delay: 20ms, max_loss: 0.01, priority: 10}

nodes:
  - name: host
    count: 4
    resources: {cpu: 96, memory: 512Gi}
    links:
      # Video frames and object chunks arrive as bursts of about a megabyte.
      - {name: uplink, rate: 100G, delay: 50us, buffer: 10ms, burst: 1Mi}
    cards:
      - {name: nic0, kind: nic, queues: 16, path: [uplink]}
      - {name: gpu0, memory: 48Gi, path: [uplink]}
      - {name: gpu1, memory: 48Gi, path: [uplink]}

# On average the tasks ask for 360G of the 400G, 52 of the 64 virtual functions and 6.1 of the 8
# GPUs. They would send 84% of what the NICs carry, and the other tenants send 12%: together too
# much by day, with room to spare at night.
workloads:
  - name: transcode # A live 4K channel, uncompressed on its way in.
    service_class: streaming
    resources: {cpu: 4, memory: 8Gi, gpu: 0.2, gpu_memory: 4Gi, queues: 1, bandwidth: 8G}
    migratable: true
    state: 256Mi
    concurrent: 17
    lifetime: [10m, 1h]
    arrivals: {daily: 0.2, peak: 20h}
    use: 0.95
    demand: {variation: 0.08, period: 20s}

  - name: object-gateway
    service_class: storage
    resources: {cpu: 4, memory: 16Gi, queues: 1, bandwidth: 10G}
    migratable: true
    state: 512Mi
    concurrent: 12
    lifetime: [20m, 2h]
    arrivals: {daily: 0.15, peak: 15h}
    use: 0.9
    demand:
      variation: 0.15
      period: 1m
      bursts: {every: 5m, length: [5s, 30s], factor: 1.6}

  - name: object-replica # Tied to the disks that it started on.
    service_class: storage
    resources: {cpu: 2, memory: 8Gi, queues: 1, bandwidth: 10G}
    concurrent: 5
    lifetime: [10m, 40m]
    use: 0.95
    demand: {variation: 0.1, period: 1m}

  - name: inference
    service_class: interactive
    resources: {cpu: 4, memory: 16Gi, gpu: 0.15, gpu_memory: 6Gi, queues: 1, bandwidth: 3G}
    migratable: true
    state: 2Gi # The model's weights.
    concurrent: 18
    lifetime: [30m, 3h]
    arrivals: {daily: 0.25, peak: 14h}
    use: 0.85
    demand:
      variation: 0.2
      period: 15s
      bursts: {every: 2m, length: [2s, 10s], factor: 2}

background:
  # Two large tenants that another scheduler moves about: sometimes at once, mostly over minutes.
  - links: uplink
    rate: 20G
    shape: {daily: 0.25, peak: 13h, variation: 0.15, period: 2m}
    roam: {tenants: 2, stay: [10m, 2h], ramp: [0s, 3m]}
  # Logs and image pulls on every host, with short spikes.
  - links: uplink
    rate: 1500M
    shape:
      variation: 0.3
      period: 10s
      bursts: {every: 15m, length: [200ms, 3s], factor: 10}

agents: {start: [1s, 4s], step: [200ms, 1s], refuse: 0.01, silent: 0.002}
collectors: {period: 2s}
