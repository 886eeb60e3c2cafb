# Weir as a scheduler in the cluster that this is applied to; see docs/kubernetes.md.
# Build the image from the Dockerfile, push it, and put its name in the Deployment below.
apiVersion: v1
kind: Namespace
metadata:
  name: weir-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: weir
  namespace: weir-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: weir
rules:
  - apiGroups: [""]
    resources: [nodes, pods, namespaces, persistentvolumeclaims, persistentvolumes]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [pods/binding, pods/eviction, events]
    verbs: [create]
  - apiGroups: [""]
    resources: [pods/status]
    verbs: [patch]
  - apiGroups: [storage.k8s.io]
    resources: [csinodes]
    verbs: [list, watch]
  - apiGroups: [resource.k8s.io]
    resources: [resourceclaims, resourceslices, deviceclasses]
    verbs: [list, watch]
  - apiGroups: [resource.k8s.io]
    resources: [resourceclaims, resourceclaims/status]
    verbs: [patch]
  - apiGroups: [weir.io]
    resources: [weirpools, weirleases]
    verbs: [list, watch]
  - apiGroups: [weir.io]
    resources: [weirpools/status, weirleases/status]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: weir
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: weir}
subjects:
  - {kind: ServiceAccount, name: weir, namespace: weir-system}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: weirpools.weir.io
spec:
  group: weir.io
  scope: Cluster
  names: {kind: WeirPool, plural: weirpools, singular: weirpool, categories: [weir]}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Path, type: string, jsonPath: .status.path}
        - {name: Accepted, type: string, jsonPath: ".status.conditions[0].status"}
        - {name: Running, type: integer, jsonPath: .status.running}
        - {name: Waiting, type: integer, jsonPath: .status.waiting}
        - {name: GPU, type: string, jsonPath: .status.usage.gpu}
        - {name: Error, type: string, jsonPath: ".status.conditions[0].message"}
      schema:
        openAPIV3Schema:
          type: object
          description: A pool by which teams share Weir's fleet.
          properties:
            spec:
              type: object
              properties:
                path:
                  type: string
                  description: Such as /ml/vision. The default is the name, with / for each dot.
                reservation:
                  description: By resource, what the pool gets when it wants it.
                  type: object
                  additionalProperties: {x-kubernetes-preserve-unknown-fields: true}
                limit:
                  description: By resource, the most that it may have.
                  type: object
                  additionalProperties: {x-kubernetes-preserve-unknown-fields: true}
                share:
                  description: Its weight for what is not reserved; one number, or one by resource.
                  x-kubernetes-preserve-unknown-fields: true
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: weirleases.weir.io
spec:
  group: weir.io
  scope: Cluster
  names: {kind: WeirLease, plural: weirleases, singular: weirlease, categories: [weir]}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Accepted, type: string, jsonPath: ".status.conditions[0].status"}
        - {name: Nodes, type: integer, jsonPath: .status.nodes}
        - {name: Lending, type: integer, jsonPath: .status.lendingNodes}
        - {name: Borrowers, type: integer, jsonPath: .status.running}
        - {name: GPU, type: string, jsonPath: .status.usage.gpu}
        - {name: Error, type: string, jsonPath: ".status.conditions[0].message"}
      schema:
        openAPIV3Schema:
          type: object
          description: Lends what this cluster's owner leaves idle to Weir's batch pods, and no more.
          properties:
            spec:
              type: object
              properties:
                selector:
                  description: The labels of the nodes that lend. The default is all nodes.
                  type: object
                  additionalProperties: {type: string}
                max:
                  description: By resource, the most that each node lends.
                  type: object
                  additionalProperties: {x-kubernetes-preserve-unknown-fields: true}
                maxPercent:
                  description: The same, in percent of what the owner leaves free.
                  type: object
                  additionalProperties: {x-kubernetes-preserve-unknown-fields: true}
                windows:
                  description: When it is open. The default is always.
                  type: array
                  items:
                    type: object
                    properties:
                      days:
                        description: Such as Mon-Fri, or [Sat, Sun].
                        x-kubernetes-preserve-unknown-fields: true
                      start: {type: string, description: 'Such as "22:00".'}
                      end: {type: string, description: 'Such as "06:00".'}
                timeZone: {type: string, description: Of the windows. The default is UTC.}
                grace: {type: string, description: How long clearing a node may take.}
                headroomPercent: {type: number, description: Kept beyond the owner's measured use.}
                forecast: {type: boolean, description: Whether the owner's use is forecast.}
                waitForReadings: {type: boolean, description: Lend no node that was never sampled.}
                maxPressure: {type: number, description: The owner suffers above this stall time.}
                maxDelay: {type: string, description: The owner suffers above this delay on a link.}
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: weir
  namespace: weir-system
data:
  # A change of policy here applies without a restart.
  weir.yaml: |
    # The agents need Kafka: put a `kafka` section in place of this line.
    standalone: {directory: /var/lib/weir}
    log: {format: json}
    kubernetes:
      - {cluster: default}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: weir
  namespace: weir-system
spec:
  # With no Kafka to choose an owner, two would both schedule.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/name: weir}
  template:
    metadata:
      labels: {app.kubernetes.io/name: weir}
    spec:
      serviceAccountName: weir
      priorityClassName: system-cluster-critical
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: weir
          image: weir:0.1.0
          args: [run, --config, /config/weir.yaml]
          resources:
            requests: {cpu: 500m, memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /config, readOnly: true}
            - {name: journal, mountPath: /var/lib/weir}
      volumes:
        - name: config
          configMap: {name: weir}
        # Without its journal Weir adopts the pods that run. Mount a volume to keep the history.
        - name: journal
          emptyDir: {}
