# weir-agent on every node, to find and measure its links; see docs/kubernetes.md. Apply weir.yaml
# first, with a `kafka` section. Build the image with `docker build --target agent`.
apiVersion: v1
kind: ConfigMap
metadata:
  name: weir-agent
  namespace: weir-system
data:
  agent.yaml: |
    kafka: {brokers: "kafka:9092", prefix: weir}
    # Weir takes the rest of the node from Kubernetes. The cluster is as Weir's settings name it.
    node: {cluster: default, describes: links}
    # The kubelet runs the pods and chooses their GPUs.
    cgroup: "off"
    nvml: "off"
    log: {format: json}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: weir-agent
  namespace: weir-system
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: weir-agent}
  template:
    metadata:
      labels: {app.kubernetes.io/name: weir-agent}
    spec:
      # It never calls the API, and needs no privilege to measure.
      automountServiceAccountToken: false
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      tolerations:
        - {operator: Exists}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: agent
          image: weir-agent:0.1.0
          args: [--config, /config/agent.yaml, --node, $(NODE)]
          env:
            - name: NODE
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
          resources:
            requests: {cpu: 20m, memory: 32Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /config, readOnly: true}
            - {name: state, mountPath: /var/lib/weir-agent}
      volumes:
        - name: config
          configMap: {name: weir-agent}
        - name: state
          emptyDir: {}
