"""Weir and kube-scheduler bind the same pods of the 2023 trace, each on a fresh API server."""

import argparse
import csv
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cluster import Cluster
from objects import container, node, pod
from rig import Weir, eventually

# As shipped it makes 50 calls a second. Without that limit it is done sooner, for less.
SCHEDULERS = {
    "kube-scheduler": [],
    "kube-scheduler, unthrottled": ["--kube-api-qps=1000", "--kube-api-burst=1000"],
    "weir": [],
}
MILLISECONDS_PER_TICK = 10
# Binding is over once so long has passed with no pod left undecided.
QUIET_SECONDS = 3


def rows(folder, name):
    with (folder / name).open(newline="") as file:
        return list(csv.DictReader(file))


def node_of(row):
    has = {"memory": row["memory_mib"] + "Mi"}
    labels = {"nvidia.com/gpu.product": row["model"]}
    return node(row["sn"], int(row["gpu"]), row["cpu_milli"] + "m", labels, has=has)


def pod_of(row, scheduler):
    """Kubernetes has no share of a GPU, so such a pod takes a whole one."""
    asks = {"memory": row["memory_mib"] + "Mi"}
    main = container(gpus=int(row["num_gpu"]), cpu=row["cpu_milli"] + "m", asks=asks)
    return pod(row["name"], schedulerName=scheduler, containers=[main])


def cpu_milliseconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) * MILLISECONDS_PER_TICK


def is_decided(one):
    return any(each["type"] == "PodScheduled" for each in one["status"].get("conditions", []))


def start(cluster, scheduler, folder):
    if scheduler == "weir":
        clusters = [{"cluster": "east", "kubeconfig": cluster.account}]
        return Weir(folder, kubernetes=clusters).process
    command = [*cluster.component("kube-scheduler"), *SCHEDULERS[scheduler]]
    return subprocess.Popen(command, stderr=subprocess.DEVNULL)


def check_fit(nodes, pods, bound):
    for resource in "cpu_milli", "memory_mib", "gpu":
        free = {row["sn"]: int(row[resource]) for row in nodes}
        for row in pods:
            if row["name"] in bound:
                free[bound[row["name"]]] -= int(row[resource.replace("gpu", "num_gpu")])
        assert min(free.values()) >= 0, f"a node is short of {resource}"


def measure(scheduler, nodes, pods, waiting):
    """Returns the pods that were bound, and the CPU time to start and in all."""
    cluster = Cluster()
    named = "weir" if scheduler == "weir" else "default-scheduler"

    def create(objects):
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(cluster.create, objects))

    create(map(node_of, nodes))
    with tempfile.TemporaryDirectory() as folder:
        if waiting:
            create(pod_of(row, named) for row in pods)
        process = start(cluster, scheduler, folder)
        try:
            started = 0
            if not waiting:
                cluster.create(pod("first", cpu="1000", schedulerName=named))
                eventually(lambda: is_decided(cluster.get("Pod", "first")))
                cluster.delete("Pod", "first")
                started = cpu_milliseconds(process)
                create(pod_of(row, named) for row in pods)
            unbound = "/api/v1/pods?fieldSelector=spec.nodeName%3D"
            while not all(map(is_decided, cluster.call("GET", unbound)["items"])):
                assert process.poll() is None, f"{scheduler} has ended"
                time.sleep(1)
            time.sleep(QUIET_SECONDS)
            spent = cpu_milliseconds(process)
        finally:
            process.kill()
            process.wait()
    specs = {one["metadata"]["name"]: one["spec"] for one in cluster.all("Pod")}
    bound = {name: spec["nodeName"] for name, spec in specs.items() if "nodeName" in spec}
    check_fit(nodes, pods, bound)
    cluster.script("stop")
    return len(bound), started, spent


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("traces", type=Path, help="the folder with the trace's openb_*.csv files")
    parser.add_argument("--pods", type=int, default=3000)
    parser.add_argument("--waiting", action="store_true", help="make the pods before the start")
    given = parser.parse_args()
    nodes = rows(given.traces, "openb_node_list_gpu_node.csv")
    pods = rows(given.traces, "openb_pod_list_default.csv")[: given.pods]
    print(f"{len(pods)} pods on {len(nodes)} nodes. CPU time of each scheduler's whole process:")
    costs = {}
    for scheduler in SCHEDULERS:
        bound, started, spent = measure(scheduler, nodes, pods, given.waiting)
        costs[scheduler] = (spent - started) / len(pods)
        each = f"{costs[scheduler]:.2f} ms a pod, after {started} ms to start"
        print(f"  {scheduler:28} bound {bound}, at {each}", flush=True)
    ours = costs.pop("weir")
    for scheduler, theirs in costs.items():
        print(f"Weir spends {ours / theirs:.3f} of the time of {scheduler}.")


if __name__ == "__main__":
    main()
