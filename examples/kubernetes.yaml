# Two made-up nodes, of which one has a busy link, and two pods; see docs/kubernetes.md.
apiVersion: v1
kind: Node
metadata:
  name: busy
  annotations: {weir.io/links: eth0=25G, weir.io/traffic: eth0=20G}
status:
  allocatable: {cpu: "64", memory: 256Gi, pods: "110", nvidia.com/gpu: "1"}
---
apiVersion: v1
kind: Node
metadata:
  name: quiet
  annotations: {weir.io/links: eth0=25G}
status:
  allocatable: {cpu: "64", memory: 256Gi, pods: "110", nvidia.com/gpu: "1"}
---
apiVersion: v1
kind: Pod
metadata:
  name: train
  annotations: {weir.io/bandwidth: 10G}
spec:
  schedulerName: weir
  containers:
    - {name: main, image: train, resources: {limits: {nvidia.com/gpu: 1}}}
---
apiVersion: v1
kind: Pod
metadata:
  name: stream
  annotations: {weir.io/bandwidth: 10G}
spec:
  schedulerName: weir
  containers:
    - {name: main, image: stream, resources: {limits: {nvidia.com/gpu: 1}}}
