"""A pod means to Weir what it means to kube-scheduler: each case is put to both."""

import copy
import json

from cluster import Case
from objects import HOST, PREFERRED, REQUIRED, container, gang, make, node, others, pod
from rig import eventually

ZONE = "topology.kubernetes.io/zone"


def test(key, operator, *values):
    return {"key": key, "operator": operator, "values": list(values)}


def node_terms(*terms):
    return {"nodeSelectorTerms": list(terms)}


def node_affinity(*terms):
    return {"affinity": {"nodeAffinity": {REQUIRED: node_terms(*terms)}}}


def labelled(*tests):
    return {"matchExpressions": list(tests)}


def term(over=HOST, selector=None, **more):
    selector = selector or {"matchLabels": {"app": "db"}}
    return {"topologyKey": over, "labelSelector": selector, **more}


def near(*terms):
    return {"affinity": {"podAffinity": {REQUIRED: list(terms)}}}


def apart(*terms):
    return {"affinity": {"podAntiAffinity": {REQUIRED: list(terms)}}}


def spread(**more):
    rule = term(ZONE, maxSkew=1, whenUnsatisfiable="DoNotSchedule") | more
    return {"labels": {"app": "db"}, "topologySpreadConstraints": [rule]}


def listens(port, **more):
    return {"containers": [container(ports=[{"containerPort": 80, "hostPort": port, **more}])]}


def mounts(*names):
    return {
        "volumes": [{"name": one, "persistentVolumeClaim": {"claimName": one}} for one in names]
    }


def volume(name, mode="ReadWriteOnce", labels=None, **spec):
    size = {"storage": "1Gi"}
    spec |= {
        "accessModes": [mode],
        "capacity": size,
        "csi": {"driver": "a.io", "volumeHandle": name},
    }
    spec["claimRef"] = {"namespace": "default", "name": name}
    asks = {"accessModes": [mode], "resources": {"requests": size}, "volumeName": name}
    done = {"annotations": {"pv.kubernetes.io/bind-completed": "yes"}}
    return [
        make("PersistentVolume", name, labels, spec=spec),
        make("PersistentVolumeClaim", name, metadata=done, spec=asks),
    ]


def db(name, on, space="default", **more):
    return others(name, on, labels={"app": "db"}, metadata={"namespace": space}, **more)


SIDECAR = container("sidecar", cpu="2", restartPolicy="Always")
SPOT = {"key": "spot", "value": "yes", "effect": "NoSchedule"}

# The nodes are a1 and a2 in zone a, b1 in zone b and x in none, with 4, 5, 6 and 7 cores.
# Each case has what is there already, and pods with the nodes that may take each.
CASES = {
    "requests": (
        [make("RuntimeClass", "heavy", handler="vm", overhead={"podFixed": {"cpu": "2"}})],
        [
            ({"containers": [container(cpu="2"), container("b", cpu="3")]}, "a2 b1 x"),
            ({"cpu": "2", "initContainers": [container("i", cpu="6")]}, "b1 x"),
            ({"cpu": "3", "initContainers": [SIDECAR]}, "a2 b1 x"),
            ({"initContainers": [SIDECAR, container("i", cpu="5")]}, "x"),
            ({"initContainers": [container("i", cpu="5"), SIDECAR]}, "a2 b1 x"),
            ({"cpu": "4", "runtimeClassName": "heavy"}, "b1 x"),
            ({"resources": {"requests": {"cpu": "7"}}}, "x"),
            ({"containers": [container(asks={"memory": "1.2Gi", "a.io/dongle": "1"})]}, "a1"),
            ({"containers": [container(asks={"ephemeral-storage": "2Gi"})]}, ""),
        ],
    ),
    "node selectors": (
        [],
        [
            ({"nodeSelector": {ZONE: "a"}}, "a1 a2"),
            (node_affinity(labelled(test(ZONE, "NotIn", "a"))), "b1 x"),
            (node_affinity(labelled(test("cores", "Gt", "4"), test(ZONE, "Exists"))), "a2 b1"),
            (
                node_affinity(
                    labelled(test("cores", "Lt", "5")), labelled(test(ZONE, "DoesNotExist"))
                ),
                "a1 x",
            ),
            (node_affinity({"matchFields": [test("metadata.name", "In", "a2")]}), "a2"),
            (node_affinity({}), ""),
        ],
    ),
    "taints and cordons": (
        [
            ("a1", {"taints": [SPOT]}),
            ("a2", {"taints": [SPOT | {"effect": "NoExecute"}]}),
            ("b1", {"unschedulable": True}),
            ("x", {"taints": [SPOT | {"effect": "PreferNoSchedule"}]}),
        ],
        [
            ({}, "x"),
            ({"tolerations": [SPOT]}, "a1 x"),
            ({"tolerations": [{"key": "spot"}]}, "x"),
            ({"tolerations": [{"key": "spot", "operator": "Exists"}]}, "a1 a2 x"),
            ({"tolerations": [{"operator": "Exists"}]}, "a1 a2 b1 x"),
        ],
    ),
    "pod affinity": (
        [
            db("db", "a1"),
            db("far", "b1", "other"),
            others("shy", "x", **apart(term(selector={"matchLabels": {"loud": "yes"}}))),
        ],
        [
            (near(term()), "a1"),
            (near(term(ZONE)), "a1 a2"),
            (near(term(namespaces=["other"])), "b1"),
            (near(term(namespaceSelector={})), "a1 b1"),
            (near(term(namespaceSelector={"matchLabels": {"team": "other"}})), "b1"),
            (near(term(ZONE), term(selector={"matchLabels": {"app": "web"}})), ""),
            (apart(term(ZONE)), "b1 x"),
            (apart(term(selector=labelled(test("app", "NotIn", "db")))), "a1 a2 b1"),
            ({"labels": {"loud": "yes"}}, "a1 a2 b1"),
        ],
    ),
    "spread": (
        [db("db", "a1"), db("far", "b1", "other")],
        [
            (spread(), "b1"),
            (spread(maxSkew=2), "a1 a2 b1"),
            (spread() | {"labels": {}}, "a1 a2 b1"),
            (spread() | {"nodeSelector": {ZONE: "a"}}, "a1 a2"),
            (spread(nodeAffinityPolicy="Ignore") | {"nodeSelector": {ZONE: "a"}}, ""),
            (spread(minDomains=2) | {"nodeSelector": {ZONE: "a"}}, ""),
            (spread(whenUnsatisfiable="ScheduleAnyway"), "a1 a2 b1 x"),
        ],
    ),
    "host ports and the pod limit": (
        [
            others("any", "a1", **listens(80)),
            others("one", "a2", **listens(80, hostIP="10.0.0.1")),
            *(others(f"filler{index}", "x") for index in range(3)),
        ],
        [
            (listens(80), "b1"),
            (listens(80, hostIP="10.0.0.1"), "b1"),
            (listens(80, hostIP="10.0.0.2"), "a2 b1"),
            (listens(80, protocol="UDP"), "a1 a2 b1"),
        ],
    ),
    "volumes": (
        [
            *volume(
                "zonal",
                nodeAffinity={
                    "required": node_terms(
                        labelled(test(ZONE, "In", "a")), labelled(test("cores", "In", "7"))
                    )
                },
            ),
            *volume("old", labels={ZONE: "b"}),
            *volume("spare"),
            *volume("sole", "ReadWriteOncePod"),
            others("user", "a1", **mounts("sole")),
            make(
                "CSINode",
                "a1",
                spec={"drivers": [{"name": "a.io", "nodeID": "1", "allocatable": {"count": 2}}]},
            ),
        ],
        [
            (mounts("zonal"), "a1 a2 x"),
            (
                mounts("zonal")
                | node_affinity(
                    labelled(test("cores", "In", "4")), labelled(test(ZONE, "In", "b"))
                ),
                "a1",
            ),
            (mounts("old"), "b1 x"),
            (mounts("zonal", "spare"), "a2 x"),
            (mounts("sole"), ""),
            (mounts("missing"), ""),
        ],
    ),
}
NODES = {"a1": ("a", 4), "a2": ("a", 5), "b1": ("b", 6), "x": (None, 7)}


class Meaning(Case):
    def build(self, present):
        changes = dict(one for one in present if isinstance(one, tuple))
        for name, (zone, cores) in NODES.items():
            labels = {"cores": str(cores)} | ({ZONE: zone} if zone else {})
            has = {"pods": "3"} | ({"a.io/dongle": "1"} if name == "a1" else {})
            self.east.create(
                node(
                    name,
                    cpu=str(cores),
                    labels=labels,
                    has=has | {f"a.io/{name}": "1"},
                    **changes.get(name, {}),
                )
            )
        self.east.create(*(one for one in present if isinstance(one, dict)))

    def takes(self, given, scheduler, name):
        """The pod is kept to one node by a resource, which no rule on labels can see."""
        east = self.east
        probe = copy.deepcopy(pod("probe", schedulerName=scheduler, **given))
        probe["spec"]["containers"][0]["resources"]["limits"][f"a.io/{name}"] = "1"
        east.create(probe)

        def verdict():
            conditions = east.get("Pod", "probe")["status"].get("conditions", [])
            return "".join(one["status"] for one in conditions if one["type"] == "PodScheduled")

        bound = eventually(verdict) == "True"
        east.delete("Pod", "probe")
        if bound:
            self.settle()
        return bound

    def test_both_schedulers_give_each_pod_the_same_nodes(self):
        self.east.apply(make("Namespace", "other", {"team": "other"}))
        # Its usual 50 calls a second would be most of this test's time.
        self.component(self.east, "kube-scheduler", "--kube-api-qps=1000", "--kube-api-burst=1000")
        self.start()
        for title, (present, pods) in CASES.items():
            self.east.sweep()
            self.build(present)
            eventually(
                lambda: self.takes(
                    {"tolerations": [{"operator": "Exists"}]}, "default-scheduler", "b1"
                )
            )
            self.settle()
            self.hold_still()
            for given, expected in pods:
                for scheduler in "default-scheduler", "weir":
                    with self.subTest(title, given=given, scheduler=scheduler):
                        found = [name for name in NODES if self.takes(given, scheduler, name)]
                        self.assertEqual(found, expected.split())


class Course(Case):
    def resize(self, name, cpu):
        larger = container(cpu=cpu)
        larger["resources"]["requests"] = {"cpu": cpu}
        patch = json.dumps({"spec": {"containers": [larger]}})
        self.east.kubectl("patch", "pod", name, "--subresource=resize", "--patch", patch)

    def test_wishes_are_kept_where_they_can_be(self):
        east = self.east
        east.create(*(node(name, labels={ZONE: name[0]}) for name in ("a1", "a2", "b1")))
        self.start()
        shy = {"podAntiAffinity": {PREFERRED: [{"weight": 10, "podAffinityTerm": term()}]}}
        east.create(*(pod(f"db{index}", labels={"app": "db"}, affinity=shy) for index in range(4)))
        self.assertCountEqual([east.bound(f"db{index}") for index in range(3)], ["a1", "a2", "b1"])
        east.bound("db3")
        likes = [{"weight": 1, "preference": labelled(test(ZONE, "In", "b"))}]
        east.create(pod("fond", affinity={"nodeAffinity": {PREFERRED: likes}}))
        self.assertEqual(east.bound("fond"), "b1")

    def test_a_spread_does_not_count_a_pod_that_is_being_deleted(self):
        east = self.east
        east.create(node("a1", labels={ZONE: "a"}), node("b1", labels={ZONE: "b"}))
        east.create(db("stays", "a1"), db("goes", "b1", terminationGracePeriodSeconds=30))
        self.start()
        self.settle()
        east.delete("Pod", "goes", grace=30)
        east.create(pod("next", **spread()))
        self.assertEqual(east.bound("next"), "b1")

    def test_a_gate_holds_a_pod_and_an_unsupported_constraint_says_so(self):
        east = self.east
        east.create(node("n1"), pod("gated", schedulingGates=[{"name": "a.io/wait"}]))
        asks = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
        east.create(make("PersistentVolumeClaim", "new", spec=asks), pod("fresh", **mounts("new")))
        east.create(pod("disk", volumes=[{"name": "d", "gcePersistentDisk": {"pdName": "d"}}]))
        self.start()
        east.waits("fresh", "default/new is not bound to a volume")
        east.waits("disk", "whose conflicts Weir does not check")
        self.assertEqual(
            east.get("Pod", "gated")["status"]["conditions"][0]["reason"], "SchedulingGated"
        )
        east.patch("Pod", "gated", spec={"schedulingGates": None})
        east.bound("gated")

    def test_no_change_to_a_node_evicts_a_pod_that_runs(self):
        east = self.east
        east.create(node("n1", gpus=2), pod("a", gpus=1), pod("b", gpus=1))
        self.start()
        east.bound("b")
        self.settle()
        east.patch("Node", "n1", status={"allocatable": {"nvidia.com/gpu": "0", "cpu": "1"}})
        east.patch("Node", "n1", spec={"taints": [SPOT | {"effect": "NoExecute"}]})
        east.create(others("late", "n1", cpu="4"))
        self.settle()
        east.patch("Node", "n1", status={"allocatable": {"nvidia.com/gpu": "2", "cpu": "8"}})
        east.patch("Node", "n1", spec={"taints": None})
        east.create(pod("c", gpus=1))
        east.waits("c", "NO_FIT")
        self.assertEqual(self.decisions("release"), [])

    def test_a_pod_that_is_resized_or_relabelled_counts_as_it_is_now(self):
        east = self.east
        east.create(node("n1"), others("grows", "n1"), pod("mine"))
        self.start()
        east.bound("mine")
        self.resize("grows", "6")
        east.create(pod("two", cpu="2"), pod("friend", **near(term())))
        east.waits("two", "needs 2 cpu; the best of 1 node has 1 free")
        east.waits("friend", "CONSTRAINED")
        east.patch("Pod", "mine", metadata={"labels": {"app": "db"}})
        east.bound("friend")
        self.settle()

    def test_the_pods_of_a_gang_keep_their_own_labels_and_sizes(self):
        east = self.east
        east.create(node("n1", cpu="5"))
        self.start()
        east.create(pod("master", labels=gang("g", 3) | {"app": "db"}))
        east.create(*(pod(f"worker{index}", labels=gang("g", 3)) for index in range(2)))
        east.bound("worker1")
        self.settle()
        east.create(pod("shy", **apart(term())))
        east.waits("shy", "CONSTRAINED")
        self.resize("worker0", "3")
        east.create(pod("more"))
        east.waits("more", "has 0 free")

    def test_an_anti_affinity_reaches_a_namespace_that_comes_later(self):
        east = self.east
        east.create(
            node("n1"),
            others("shy", "n1", **apart(term(namespaceSelector={"matchLabels": {"age": "new"}}))),
        )
        self.start()
        self.settle()
        east.apply(make("Namespace", "later", {"age": "new"}))
        east.create(pod("db", labels={"app": "db"}, metadata={"namespace": "later"}))
        east.waits("db", "anti-affinity to it", "later")

    def test_room_that_another_scheduler_is_making_is_not_taken(self):
        east = self.east
        east.create(node("n1", gpus=2), others("urgent", gpus=2))
        east.patch("Pod", "urgent", status={"nominatedNodeName": "n1"})
        east.create(
            *(others(f"vast{index}", "n2", cpu="1e30") for index in range(3)), node("n2", gpus=1)
        )
        east.create(pod("small", gpus=1))
        self.start()
        east.waits("small", "NO_FIT")
        east.patch("Pod", "urgent", status={"nominatedNodeName": None})
        self.assertEqual(east.bound("small"), "n1")

    def test_a_drain_evicts_only_the_pods_of_weir(self):
        east = self.east
        east.create(node("n1"), others("theirs", "n1"), pod("mine"))
        self.start()
        east.bound("mine")
        self.settle()
        self.weir.command("drain", "n1")
        east.gone("mine")
        self.settle()
        self.assertEqual([one["job"] for one in self.decisions("release")], ["default/mine"])
