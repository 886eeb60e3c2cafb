"""Moving a pod off a congested link."""

from cluster import Case
from objects import (
    budget,
    node,
    pod,
    replica_set,
)
from rig import eventually

LINK = {"links": "eth0=10G"}


class Migration(Case):
    def congest(self, name):
        self.east.kubectl("annotate", "--overwrite", "node", name, "weir.io/traffic=eth0=10G")

    def start_service(self, **more):
        east = self.east
        self.controllers("replicaset-controller", "disruption-controller")
        east.apply(node("n1", gpus=1, weir=LINK), node("n2", gpus=1, weir=LINK))
        self.start(migration={"interval": "200ms", "cooldown": "1s"})
        east.apply(replica_set("web", 1, pod("", gpus=1, weir={"bandwidth": "5G"}, **more)))
        name = eventually(lambda: east.all("Pod"))[0]["metadata"]["name"]
        self.assertEqual(east.bound(name), "n1")
        return name

    def test_the_target_is_held_for_the_replacement_also_across_a_restart(self):
        east = self.east
        old = self.start_service(terminationGracePeriodSeconds=30)
        template = {"template": {"spec": {"schedulingGates": [{"name": "test.io/slow"}]}}}
        east.patch("ReplicaSet", "web", spec=template)
        self.congest("n1")
        eventually(lambda: "deletionTimestamp" in east.get("Pod", old)["metadata"])
        new = eventually(lambda: {one["metadata"]["name"] for one in east.all("Pod")} - {old}).pop()
        east.apply(pod("rival", gpus=1))
        east.waits("rival", "NO_FIT")
        self.restart()
        east.patch("Pod", new, spec={"schedulingGates": None})
        self.assertEqual(east.bound(new), "n2")
        self.assertIn("Migration assigned", eventually(lambda: east.events(new, "Scheduled"))[0])
        self.settle()
        self.assertIsNone(east.node_of("rival"))
        east.delete("Pod", old)
        self.assertEqual(east.bound("rival"), "n1")
        self.settle()
        self.assertEqual(self.weir.get("/v1/migrations")["items"][0]["state"], "DONE")

    def test_the_old_pod_counts_again_when_its_node_comes_back(self):
        east = self.east
        self.start_service(terminationGracePeriodSeconds=30)
        self.congest("n1")
        eventually(lambda: "n2" in [one["spec"].get("nodeName") for one in east.all("Pod")])
        east.delete("Node", "n1")
        eventually(lambda: self.bookings() == {"n2": 1})
        east.create(node("n1", gpus=1))
        self.settle()

    def test_a_budget_stops_it_before_anything_is_evicted(self):
        east = self.east
        old = self.start_service()
        east.start_running(old)
        east.apply(budget("web", {"app": "web"}))
        self.congest("n1")
        aborts = eventually(
            lambda: [one for one in self.decisions("migrate") if one["step"] == "ABORT"]
        )
        self.assertIn("disruption budget", aborts[0]["message"])
        self.assertEqual([one["metadata"]["name"] for one in east.all("Pod")], [old])
        east.delete("PodDisruptionBudget", "web")
        east.gone(old)
        eventually(lambda: [one["spec"].get("nodeName") for one in east.all("Pod")] == ["n2"])
        self.settle()

    def test_a_pod_is_moved_to_make_room_in_the_tick_that_adopts_it(self):
        east = self.east
        owner = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "r", "uid": "1"}
        owned = {"ownerReferences": [{**owner, "controller": True}]}
        east.create(node("n1", gpus=2), node("n2", gpus=2), pod("wide", gpus=2))
        east.create(pod("a", gpus=1, metadata=owned, nodeName="n1"))
        east.create(pod("b", gpus=1, nodeName="n2"))
        self.start()
        east.gone("a")
        self.assertEqual(len(self.weir.get("/v1/migrations")["items"]), 1)
        east.create(pod("a2", gpus=1, metadata=owned))
        self.assertEqual([east.bound("a2"), east.bound("wide")], ["n2", "n1"])
        self.settle()
        self.weir.command("replay", "--journal", "--config", self.weir.config, "--verify")

    def test_a_pod_with_no_controller_stays(self):
        east = self.east
        east.apply(node("n1", weir=LINK), node("n2", weir=LINK))
        self.start()
        east.apply(pod("bare", weir={"bandwidth": "5G", "migratable": "true"}))
        self.congest(east.bound("bare"))
        eventually(lambda: self.weir.get("/v1/jobs/default%2Fbare").get("reason") == "CONGESTED")
        self.assertEqual(self.decisions("migrate") + self.decisions("release"), [])
