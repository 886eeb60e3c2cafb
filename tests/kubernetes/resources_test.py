"""Pools and leases as custom resources."""

from cluster import Case
from objects import (
    make,
    node,
    others,
    pod,
)
from rig import eventually


class Resources(Case):
    def status(self, kind, name, **wanted):
        def holds():
            status = self.east.get(kind, name).get("status", {})
            status |= status.get("conditions", [{}])[0]
            return status if all(status.get(key) == wanted[key] for key in wanted) else None

        return eventually(holds, f"{wanted} in the status of {name}")

    def test_a_pool_applies_live_and_shows_its_usage_and_its_errors(self):
        east = self.east
        east.apply(node("n1", gpus=4))
        self.start()
        east.apply(make("WeirPool", "ml", spec={"reservation": {"gpu": 1}, "limit": {"gpu": 1}}))
        east.kubectl("wait", "--for=condition=Accepted", "weirpool/ml")
        east.create(*(pod(name, gpus=1, weir={"pool": "/ml"}) for name in "ab"))
        east.bound("a")
        east.waits("b", "OVER_LIMIT")
        self.assertEqual(self.status("WeirPool", "ml", running=1, waiting=1)["usage"]["gpu"], "1")
        self.assertRegex(east.kubectl("get", "weirpools"), r"ml +/ml +True +1 +1 +1")

        east.apply(make("WeirPool", "ml", spec={"limit": {"gpu": "many"}}))
        fault = self.status("WeirPool", "ml", status="False")["message"]
        self.assertRegex(fault, "^spec.limit.gpu: 'many' is not a quantity")
        self.restart()
        self.hold_still()
        east.waits("b", "OVER_LIMIT")

        east.apply(make("WeirPool", "ml", spec={"reservation": {"gpu": 1}, "limit": {"gpu": 2}}))
        east.bound("b")
        east.apply(make("WeirPool", "ml.vision", spec={"reservation": {"gpu": 3}}))
        self.assertIn("reserv", self.status("WeirPool", "ml.vision", status="False")["message"])
        self.status("WeirPool", "ml", status="True", running=2)

    def test_a_lease_caps_batch_pods_in_its_cluster_and_they_yield_to_the_owner(self):
        east, west = self.east, self.cluster("west")
        east.apply(node("e1", gpus=4), make("WeirLease", "spare", spec={"max": {"gpu": 2}}))
        west.apply(node("w1", gpus=4))
        for cluster in east, west:
            cluster.create(*(pod(f"batch{index}", gpus=1) for index in range(4)))
        self.start(
            kubernetes=[
                {"cluster": "east", "kubeconfig": east.account},
                {"cluster": "west", "kubeconfig": west.account},
            ],
            preemption={"interval": "200ms"},
        )
        self.assertEqual([west.bound(f"batch{index}") for index in range(4)], ["w1"] * 4)
        self.assertEqual([east.bound(f"batch{index}") for index in range(2)], ["e1"] * 2)
        east.waits("batch2", "NOT_LENT")
        east.waits("batch3", "lease 'east/spare'")
        self.assertEqual(self.status("WeirLease", "spare", running=2, nodes=1)["lent"]["gpu"], "2")
        east.delete("Pod", "batch2")
        east.delete("Pod", "batch3")

        # The owner's scheduler finds no room, and may not preempt for a pod of the same priority.
        self.component(east, "kube-scheduler")
        east.apply(others("web", gpus=3))
        self.assertEqual(east.bound("web"), "e1")
        # The two are of one age, so either may be the one that yields.
        [survivor] = {one["metadata"]["name"] for one in east.all("Pod")} - {"web"}
        self.settle(east, west)

        east.apply(others("direct", "e1", gpus=1))
        east.gone(survivor)
        self.assertIn("RECLAIMED", eventually(lambda: east.events(survivor, "Evicted"))[0])
        self.settle(east, west)
        self.assertEqual(len(west.all("Pod")), 4)
        self.weir.command("replay", "--journal", "--config", self.weir.config, "--verify")

    def test_a_lease_yields_to_an_owner_s_pod_whose_volume_is_not_yet_bound(self):
        east = self.east
        east.apply(node("n1", gpus=1), make("WeirLease", "spare"), pod("batch", gpus=1))
        self.start()
        east.bound("batch")
        asks = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
        volumes = [{"name": "data", "persistentVolumeClaim": {"claimName": "late"}}]
        east.create(make("PersistentVolumeClaim", "late", spec=asks))
        east.create(others("web", gpus=1, volumes=volumes))
        east.gone("batch")
        east.create(pod("next", gpus=1))
        east.waits("next", "NO_FIT")
        self.assertIsNone(east.node_of("web"))
        east.delete("Pod", "web")
        east.bound("next")

    def test_a_faulty_lease_says_why_and_the_last_good_one_holds(self):
        east = self.east
        east.apply(node("n1", gpus=4), make("WeirLease", "spare", spec={"maxPercent": {"gpu": 25}}))
        self.start()
        self.status("WeirLease", "spare", status="True")
        east.apply(make("WeirLease", "spare", spec={"maxPercent": {"gpu": 250}}))
        fault = self.status("WeirLease", "spare", status="False")["message"]
        self.assertRegex(fault, "^spec.maxPercent.gpu: '250'")
        east.apply(pod("two", gpus=2))
        east.waits("two", "NOT_LENT")
        east.kubectl("delete", "weirlease", "spare")
        east.bound("two")
