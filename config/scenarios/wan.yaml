# The keys, the model and the measures are in docs/scenarios.md.
name: wan
description: >
  Users and data are at the main site, whose two hosts are too few by day. Three more stand at a
  remote site, behind a 40G WAN link that office traffic and a nightly backup also use.
duration: 24h
step: 1s

weir:
  service_classes:
    - {name: interactive, max_delay: 4ms, max_loss: 0.001, priority: 100}
    - {name: streaming, max_delay: 25ms, max_loss: 0.002, priority: 50}
    - {name: batch, max_delay: 100ms, max_loss: 0.01, priority: 0}

links:
  - {name: wan, rate: 40G, delay: 8ms, buffer: 50ms, burst: 1Mi}

# A task migrates within its cluster, so both sites are one cluster and a label tells them apart.
nodes:
  - name: main
    count: 2
    labels: {site: main}
    resources: {cpu: 64, memory: 256Gi}
    links: &uplink
      - {name: uplink, rate: 25G, delay: 50us, buffer: 20ms, burst: 512Ki}
    cards:
      - {name: gpu0, memory: 48Gi, path: [uplink]}
      - {name: gpu1, memory: 48Gi, path: [uplink]}
  - name: remote
    count: 3
    labels: {site: remote}
    resources: {cpu: 64, memory: 256Gi}
    links: *uplink
    cards:
      - {name: gpu0, memory: 48Gi, path: [uplink, wan]}
      - {name: gpu1, memory: 48Gi, path: [uplink, wan]}

workloads:
  - name: desktop # The WAN's delay alone is too much for it, which any operator would know.
    service_class: interactive
    selector: {site: main}
    resources: {cpu: 4, memory: 8Gi, gpu: 0.1, bandwidth: 1G}
    migratable: true
    state: 1Gi
    concurrent: 10
    lifetime: [20m, 2h]
    arrivals: {daily: 0.5, peak: 13h}
    use: 0.85
    demand:
      variation: 0.2
      period: 15s
      bursts: {every: 2m, length: [2s, 10s], factor: 2}

  - name: transcode
    service_class: streaming
    resources: {cpu: 4, memory: 8Gi, gpu: 0.2, bandwidth: 2G}
    migratable: true
    state: 256Mi
    concurrent: 14
    lifetime: [10m, 1h]
    arrivals: {daily: 0.25, peak: 19h}
    use: 0.95
    demand: {variation: 0.08, period: 20s}

  - name: analytics
    service_class: batch
    resources: {cpu: 8, memory: 32Gi, gpu: 0.25, bandwidth: 3G}
    migratable: true
    state: 2Gi
    concurrent: 7
    lifetime: [15m, 90m]
    use: 0.9
    demand:
      variation: 0.15
      period: 1m
      bursts: {every: 5m, length: [5s, 30s], factor: 1.6}

background:
  - links: wan # The offices.
    rate: 8G
    shape:
      daily: 0.6
      peak: 14h
      variation: 0.2
      period: 3m
      bursts: {every: 1h, length: [2m, 10m], factor: 1.7}
  - links: wan # The backup begins at once at 01:00, and trails off after 03:00.
    rate: 22G
    shape: {points: [[1h, 0], [1h, 1], [3h, 1], [3h30m, 0]], variation: 0.05}
  - links: [main-1/uplink, main-2/uplink]
    rate: 4G
    shape: {variation: 0.2, period: 1m}
    roam: {stay: [20m, 2h], ramp: [0s, 2m]}

agents: {start: [1s, 4s], step: [200ms, 1s], refuse: 0.01, silent: 0.002}
collectors: {period: 2s}
