"""A real etcd and kube-apiserver, and Weir against them with the rights of deploy/weir.yaml."""

import atexit
import functools
import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import requests
import yaml

import rig
from objects import path_of
from rig import eventually
from spec import ROOT

# Owners go before what they would make again.
SWEPT = (
    *("ReplicaSet", "PodDisruptionBudget", "Pod", "ResourceClaim", "ResourceClaimTemplate"),
    *("ResourceSlice", "DeviceClass", "PersistentVolumeClaim", "PersistentVolume", "Node"),
    *("WeirPool", "WeirLease", "RuntimeClass", "CSINode", "Event"),
)


class Cluster:
    def __init__(self):
        self.folder = Path(tempfile.mkdtemp())
        atexit.register(shutil.rmtree, self.folder)
        atexit.register(self.script, "stop")
        self.kubeconfig = self.script("start")
        self.account = self.script("account")
        self.programs = Path(self.script("fetch"))
        config = yaml.safe_load(Path(self.kubeconfig).read_text())
        self.url = config["clusters"][0]["cluster"]["server"]
        self.authority = str(self.folder / "server.crt")
        self.session = requests.Session()
        self.session.trust_env = False
        self.session.verify = self.authority
        self.session.headers["Authorization"] = "Bearer " + config["users"][0]["user"]["token"]
        self.kubectl("wait", "--for=condition=Established", "crd", "--all")

    def script(self, *arguments):
        environment = os.environ | {"WEIR_KUBERNETES_DIR": str(self.folder)}
        return run(ROOT / "scripts/kubernetes", *arguments, env=environment).splitlines()[-1:][0]

    def kubectl(self, *arguments, given=None):
        place = ["--kubeconfig", self.kubeconfig, "--cache-dir", self.folder / "cache"]
        return run(self.programs / "kubectl", *place, *arguments, input=given)

    def apply(self, *objects):
        self.kubectl("apply", "--filename", "-", given=yaml.safe_dump_all(objects))

    def call(self, method, path, body=None, missing_ok=False):
        kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
        answer = self.session.request(
            method, self.url + path, json=body, headers={"Content-Type": kind}, timeout=60
        )
        if missing_ok and answer.status_code == 404:
            return None
        assert answer.ok, answer.text
        return answer.json()

    def create(self, *objects):
        for one in objects:
            space = one["metadata"].get("namespace", "default")
            self.call("POST", path_of(one["kind"], namespace=space), one)

    def get(self, kind, name, namespace="default"):
        return self.call("GET", path_of(kind, name, namespace), missing_ok=True)

    def all(self, kind):
        return self.call("GET", path_of(kind, namespace=None))["items"]

    def patch(self, kind, name, **body):
        return self.call("PATCH", path_of(kind, name + "/status" * ("status" in body)), body)

    def delete(self, kind, name, grace=0):
        self.call("DELETE", path_of(kind, name), {"gracePeriodSeconds": grace})

    def start_running(self, name):
        """As a kubelet would. A budget protects only a pod that is ready."""
        ready = [{"type": "Ready", "status": "True"}]
        self.patch("Pod", name, status={"phase": "Running", "conditions": ready})

    def sweep(self):
        for kind in SWEPT:
            places = {one["metadata"].get("namespace") for one in self.all(kind)}
            for place in places:
                self.call("DELETE", path_of(kind, namespace=place), {"gracePeriodSeconds": 0})
            for one in self.all(kind) if places else []:
                path = path_of(kind, one["metadata"]["name"], one["metadata"].get("namespace"))
                self.call("PATCH", path, {"metadata": {"finalizers": None}}, missing_ok=True)

    def component(self, program):
        """The command for a part of Kubernetes, which then listens on no port."""
        usual = ["--kubeconfig", self.kubeconfig, "--leader-elect=false", "--secure-port=0"]
        return [self.programs / program, *usual]

    def node_of(self, name, namespace="default"):
        return self.get("Pod", name, namespace)["spec"].get("nodeName")

    def bound(self, name, namespace="default"):
        return eventually(lambda: self.node_of(name, namespace), f"pod {name} to be bound")

    def gone(self, name):
        eventually(lambda: self.get("Pod", name) is None, f"pod {name} to go")

    def reason(self, name, namespace="default"):
        found = self.get("Pod", name, namespace)
        assert "nodeName" not in found["spec"], f"{name} is on {found['spec']['nodeName']}"
        return "".join(one.get("message", "") for one in found["status"].get("conditions", []))

    def waits(self, name, words, namespace="default"):
        try:
            eventually(lambda: words in self.reason(name, namespace))
        except AssertionError:
            raise AssertionError(f"{name} says: {self.reason(name, namespace)}") from None

    def events(self, name, reason):
        about = (one for one in self.all("Event") if one["involvedObject"]["name"] == name)
        return [one["message"] for one in about if one["reason"] == reason]

    def allocated(self, name):
        allocation = self.get("ResourceClaim", name)["status"].get("allocation", {})
        results = allocation.get("devices", {}).get("results", [])
        return [f"{one['pool']}/{one['device']}" for one in results]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout or "\n"


@functools.cache
def shared(_name):
    """One server serves all of a program's tests."""
    return Cluster()


class Case(rig.Case):
    def setUp(self):
        super().setUp()
        self.east = self.cluster("east")

    def cluster(self, name):
        cluster = shared(name)
        cluster.sweep()
        return cluster

    def start(self, **settings):
        settings.setdefault("kubernetes", [{"cluster": "east", "kubeconfig": self.east.account}])
        settings.setdefault("preemption", {"min_runtime": "0s", "interval": "200ms"})
        self.weir = super().start(**settings).ready()
        self.settings = settings
        return self.weir

    def restart(self):
        """Kills it first, and keeps its journal."""
        self.kill()
        return self.start(**self.settings)

    def kill(self):
        self.weir.process.kill()
        self.weir.process.wait()
        self.weir.process.returncode = 0

    def spawn(self, *command):
        process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)

    def component(self, cluster, program, *arguments):
        self.spawn(*cluster.component(program), *arguments)

    def controllers(self, *names):
        self.component(self.east, "kube-controller-manager", "--controllers=" + ",".join(names))

    def bookings(self):
        """The number of tasks on each node that has any."""
        nodes = self.weir.get("/v1/nodes", limit=1000)["items"]
        return {one["name"]: one["tasks"] for one in nodes if one["tasks"]}

    def settle(self, *clusters):
        """Waits until Weir has one booking for each pod that takes room, and no other."""

        def taken():
            pods = [one for cluster in clusters or [self.east] for one in cluster.all("Pod")]
            live = (one for one in pods if one["status"]["phase"] not in {"Succeeded", "Failed"})
            names = [one["spec"]["nodeName"] for one in live if "nodeName" in one["spec"]]
            return {name: names.count(name) for name in names}

        try:
            eventually(lambda: self.bookings() == taken())
        except AssertionError:
            self.assertEqual(self.bookings(), taken())

    def hold_still(self, cluster=None):
        """Returns once Weir has acted on all that came before, so that what it has not done
        shows."""
        cluster = cluster or self.east
        name = f"mark-{time.monotonic_ns()}"
        spec = {"schedulerName": "weir", "containers": [{"name": "main", "image": "none"}]}
        spec["nodeSelector"] = {"no-such": "label"}
        cluster.create(
            {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": spec}
        )
        cluster.waits(name, "NO_")
        cluster.delete("Pod", name)

    def decisions(self, kind):
        found = self.weir.get("/v1/decisions", kind=kind, limit=1000)["items"]
        return [one[kind] for one in found]

    def warnings(self):
        return json.dumps([one for one in self.weir.logged() if one["level"] != "info"])
