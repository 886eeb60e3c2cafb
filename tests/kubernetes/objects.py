"""Kubernetes objects, as short as a test needs them."""

DRIVER = "gpu.example.com"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
HOST = "kubernetes.io/hostname"
VERSIONS = {
    "v1": "Node Pod Namespace PersistentVolume PersistentVolumeClaim Secret Event ConfigMap",
    "apps/v1": "ReplicaSet",
    "policy/v1": "PodDisruptionBudget",
    "node.k8s.io/v1": "RuntimeClass",
    "storage.k8s.io/v1": "CSINode",
    "scheduling.k8s.io/v1": "PriorityClass",
    "resource.k8s.io/v1": "DeviceClass ResourceSlice ResourceClaim ResourceClaimTemplate",
    "weir.io/v1alpha1": "WeirPool WeirLease",
}
NAMESPACED = {
    *("Pod", "PersistentVolumeClaim", "Secret", "Event", "ReplicaSet", "PodDisruptionBudget"),
    *("ResourceClaim", "ResourceClaimTemplate", "ConfigMap"),
}


def version_of(kind):
    return next(version for version, kinds in VERSIONS.items() if kind in kinds.split())


def path_of(kind, name="", namespace="default"):
    """With no namespace, of all namespaces."""
    version = version_of(kind)
    space = f"/namespaces/{namespace}" if kind in NAMESPACED and namespace else ""
    plural = kind.lower() + ("es" if kind.endswith("s") else "s")
    return f"/{'api' if version == 'v1' else 'apis'}/{version}{space}/{plural}/{name}".rstrip("/")


def make(kind, name, labels=None, weir=None, metadata=None, **body):
    """`weir` holds the annotations under weir.io/."""
    annotations = {f"weir.io/{key}": value for key, value in (weir or {}).items()}
    head = {"name": name, "labels": labels or {}, "annotations": annotations, **(metadata or {})}
    return {"apiVersion": version_of(kind), "kind": kind, "metadata": head, **body}


def node(name, gpus=0, cpu="8", labels=None, weir=None, has=None, **spec):
    room = {"cpu": cpu, "memory": "64Gi", "pods": "110", **(has or {})}
    room |= {"nvidia.com/gpu": str(gpus)} if gpus else {}
    status = {"capacity": room, "allocatable": room}
    return make("Node", name, {HOST: name, **(labels or {})}, weir, spec=spec, status=status)


def container(name="main", gpus=0, cpu="1", asks=None, **more):
    amounts = {"cpu": cpu, **(asks or {})} | ({"nvidia.com/gpu": str(gpus)} if gpus else {})
    return {"name": name, "image": "none", "resources": {"limits": amounts}, **more}


def pod(name, gpus=0, cpu="1", labels=None, weir=None, metadata=None, **spec):
    """With no grace it goes when it is deleted, though there is no kubelet."""
    usual = {
        "schedulerName": "weir",
        "terminationGracePeriodSeconds": 0,
        "containers": [container(gpus=gpus, cpu=cpu)],
    }
    return make("Pod", name, labels, weir, metadata, spec=usual | spec)


def others(name, on=None, **more):
    """A pod of another scheduler."""
    return pod(name, schedulerName="default-scheduler", nodeName=on, **more)


def gang(name, size):
    lead = "pod-group.scheduling.sigs.k8s.io/"
    return {lead + "name": name, lead + "min-available": str(size)}


def on_host(name):
    return {"nodeSelector": {HOST: name}}


def replica_set(name, replicas, like):
    like["metadata"]["labels"] = {"app": name}
    template = {"metadata": like["metadata"], "spec": like["spec"]}
    selector = {"matchLabels": {"app": name}}
    spec = {"replicas": replicas, "selector": selector, "template": template}
    return make("ReplicaSet", name, spec=spec)


def budget(name, labels):
    spec = {"minAvailable": 1, "selector": {"matchLabels": labels}}
    return make("PodDisruptionBudget", name, spec=spec)


def priority(name, value, **more):
    return make("PriorityClass", name, value=value, **more)


def selectors(*expressions):
    return [{"cel": {"expression": one}} for one in expressions]


def device_class(**spec):
    spec["selectors"] = selectors(f"device.driver == '{DRIVER}'")
    return make("DeviceClass", "gpu", spec=spec)


def devices(node_name, **memory_by_name):
    listed = [
        {"name": name, "attributes": {"model": {"string": "A"}}, "capacity": {"memory": size}}
        for name, size in ((name, {"value": size}) for name, size in memory_by_name.items())
    ]
    pool = {"name": node_name, "generation": 1, "resourceSliceCount": 1}
    spec = {"driver": DRIVER, "nodeName": node_name, "pool": pool, "devices": listed}
    return make("ResourceSlice", node_name, spec=spec)


def claim(name, *expressions, count=1, **more):
    exactly = {"deviceClassName": "gpu", "count": count, "selectors": selectors(*expressions)}
    requests = [{"name": "gpu", "exactly": exactly}]
    return make("ResourceClaim", name, spec={"devices": {"requests": requests, **more}})


def at_least(memory):
    return f"device.capacity['{DRIVER}'].memory.compareTo(quantity('{memory}')) >= 0"


def using(claim_name):
    return {"resourceClaims": [{"name": "gpu", "resourceClaimName": claim_name}]}
