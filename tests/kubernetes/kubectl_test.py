"""What a user does with kubectl alone."""

from cluster import Case
from objects import (
    gang,
    make,
    node,
    others,
    pod,
    priority,
)
from rig import eventually

LINK = {"links": "eth0=10G"}


class Pods(Case):
    def test_a_pod_is_bound_where_it_fits_and_one_that_cannot_fit_says_why(self):
        east = self.east
        east.apply(node("small", gpus=1), node("large", gpus=4), others("busy", "large", gpus=2))
        self.start()
        east.apply(pod("two", gpus=2))
        self.assertEqual(east.bound("two"), "large")
        east.apply(pod("three", gpus=3))
        east.waits("three", "NO_FIT: needs 3 gpu on one node; the best of 1 node has 0 free")
        eventually(lambda: east.events("three", "FailedScheduling"))
        self.assertRegex(
            east.kubectl("describe", "pod", "three"),
            r"(?s)PodScheduled +False.*Warning +FailedScheduling .* weir +NO_FIT: needs 3 gpu",
        )
        self.assertRegex(east.kubectl("describe", "pod", "two"), "Assigned default/two to large")
        self.assertIn("needs 3 gpu", self.weir.command("explain", "default/three"))

        east.patch("Pod", "two", status={"phase": "Succeeded"})
        east.kubectl("delete", "pod", "busy")
        self.assertEqual(east.bound("three"), "large")
        self.settle()
        self.assertEqual(self.warnings(), "[]")
        self.weir.command("replay", "--journal", "--config", self.weir.config, "--verify")

    def test_a_higher_priority_preempts_and_waits_until_its_victim_has_gone(self):
        east = self.east
        east.apply(priority("high", 100), priority("meek", 200, preemptionPolicy="Never"))
        east.apply(node("n1", gpus=2), node("n2", gpus=2), others("theirs", "n2", gpus=2))
        east.apply(pod("low", gpus=2, terminationGracePeriodSeconds=30))
        self.start()
        self.assertEqual(east.bound("low"), "n1")
        east.apply(pod("meek", gpus=2, priorityClassName="meek"))
        east.waits("meek", "NO_FIT")
        self.assertEqual(self.decisions("release"), [])

        east.apply(pod("high", gpus=2, priorityClassName="high"))
        eventually(lambda: "deletionTimestamp" in east.get("Pod", "low")["metadata"])
        east.waits("high", "PREEMPTING")
        self.assertIn(
            "PREEMPTED: for default/high", eventually(lambda: east.events("low", "Evicted"))[0]
        )
        east.delete("Pod", "meek")
        east.delete("Pod", "low")
        self.assertEqual(east.bound("high"), "n1")
        self.settle()
        self.assertEqual([one["job"] for one in self.decisions("place")].count("default/low"), 1)

    def test_a_congested_node_is_avoided(self):
        east = self.east
        east.apply(node("n1", gpus=1, weir=LINK), node("n2", gpus=1, weir=LINK))
        east.kubectl("annotate", "node", "n1", "weir.io/traffic=eth0=9G")
        self.start()
        east.apply(pod("first", gpus=1, weir={"bandwidth": "5G"}))
        self.assertEqual(east.bound("first"), "n2")
        east.apply(pod("second", gpus=1, weir={"bandwidth": "5G"}))
        east.waits("second", "CONGESTED: needs 5G of bandwidth")
        east.kubectl("annotate", "--overwrite", "node", "n1", "weir.io/traffic=eth0=1G")
        self.assertEqual(east.bound("second"), "n1")

    def test_traffic_on_a_link_that_the_node_lacks_is_told(self):
        self.east.apply(node("n1", weir={**LINK, "traffic": "eth1=3G"}))
        self.start()
        self.assertIn("names eth1", eventually(lambda: self.east.events("n1", "UnusableByWeir"))[0])

    def test_annotations_give_the_pool_the_limits_and_the_class_and_a_bad_one_says_why(self):
        east = self.east
        east.apply(node("n1", weir=LINK), make("Namespace", "team", weir={"pool": "/ml"}))
        classes = [{"name": "gold", "max_delay": "5ms", "priority": 7}]
        self.start(pools=[{"path": "/ml/vision"}, {"path": "/ads"}], service_classes=classes)
        given = {"pool": "/ml/vision", "bandwidth": " 2G", "service-class": "gold"}
        east.apply(pod("good", weir=given | {"max-delay": "1ms"}, metadata={"namespace": "team"}))
        east.bound("good", "team")
        job = self.weir.get("/v1/jobs/team%2Fgood")
        self.assertEqual((job["pool"], job["priority"]), ("/ml/vision", 7))
        placed = self.weir.get("/v1/decisions", kind="place")["items"][0]["id"]
        told = self.weir.command("explain", placed, "--config", self.weir.config)
        self.assertIn("bandwidth 2G, max_delay 1ms", told)
        for index, (bad, words) in enumerate(
            [
                ({"bandwidth": "fast"}, "weir.io/bandwidth: 'fast' is not a quantity"),
                ({"bandwith": "1G"}, "did you mean 'bandwidth'"),
                ({"pool": "/ads"}, "/ads is outside pool /ml"),
                ({"pool": "/ml/speech"}, "there is no pool /ml/speech"),
                ({"service-class": "lead"}, "there is no service class 'lead'"),
            ]
        ):
            east.create(pod(f"bad{index}", weir=bad, metadata={"namespace": "team"}))
            east.waits(f"bad{index}", words, "team")
        east.kubectl("annotate", "--overwrite", "-n", "team", "pod", "bad0", "weir.io/bandwidth=1G")
        east.bound("bad0", "team")

    def test_a_job_that_is_no_pod_stays_off_the_nodes(self):
        self.east.apply(node("n1"))
        weir = self.start()
        eventually(lambda: weir.get("/v1/nodes")["items"])
        weir.post(submit={"job": "plain"})
        weir.post(submit={"job": "bold", "tolerations": [{}]})
        self.assertIn("weir.io/kubernetes", weir.get("/v1/jobs/plain")["message"])
        eventually(lambda: "runs only pods" in weir.get("/v1/jobs/bold").get("message", ""))


class Gangs(Case):
    def test_a_gang_of_either_convention_is_bound_whole_or_not_at_all(self):
        east = self.east
        east.apply(node("n1", gpus=2), node("n2", gpus=2), others("busy", "n2", gpus=2))
        self.start()
        east.apply(*(pod(f"a{index}", gpus=1, labels=gang("a", 3)) for index in range(2)))
        east.waits("a0", "gang default/a has 2 of the 3 pods that it needs")
        east.apply(pod("a2", gpus=1, labels=gang("a", 3)))
        for index in range(3):
            east.waits(f"a{index}", "NO_FIT")
        east.delete("Pod", "busy")
        nodes = sorted(east.bound(f"a{index}") for index in range(3))
        self.assertIn(nodes, (["n1", "n1", "n2"], ["n1", "n2", "n2"]))

        kueue = {
            "labels": {"kueue.x-k8s.io/pod-group-name": "b"},
            "annotations": {"kueue.x-k8s.io/pod-group-total-count": "2"},
        }
        east.apply(pod("b0", gpus=1, metadata=kueue), pod("b1", gpus=1, metadata=kueue))
        east.waits("b0", "NO_FIT")
        east.patch("Pod", "a0", status={"phase": "Succeeded"})
        east.bound("b0")
        east.bound("b1")
        self.settle()

    def test_pods_of_several_shapes_wait_for_each_other(self):
        east = self.east
        east.apply(node("n1", gpus=2), others("busy", "n1", gpus=1))
        self.start()
        east.apply(pod("launcher", labels=gang("g", 3)))
        east.apply(*(pod(f"worker{index}", gpus=1, labels=gang("g", 3)) for index in range(2)))
        east.waits("launcher", "waits until all the 3 pods of gang default/g have one")
        east.waits("worker0", "NO_FIT")
        east.delete("Pod", "busy")
        for name in "launcher", "worker0", "worker1":
            east.bound(name)
        self.settle()

    def test_further_pods_and_replacements_follow_singly_and_a_gang_is_preempted_whole(self):
        east = self.east
        east.apply(priority("high", 100), node("n1", gpus=2))
        east.create(*(pod(f"g{index}", gpus=1, labels=gang("g", 2)) for index in range(3)))
        self.start()
        self.assertEqual([east.bound("g0"), east.bound("g1")], ["n1", "n1"])
        east.waits("g2", "NO_FIT")
        east.patch("Pod", "g0", status={"phase": "Failed"})
        east.bound("g2")
        self.assertNotIn("deletionTimestamp", east.get("Pod", "g1")["metadata"])
        for index in range(3):
            east.delete("Pod", f"g{index}")

        east.create(*(pod(f"h{index}", gpus=1, labels=gang("h", 2)) for index in range(2)))
        east.bound("h1")
        self.settle()
        east.create(pod("high", gpus=1, priorityClassName="high"))
        east.bound("high")
        east.gone("h0")
        east.gone("h1")
        self.settle()

    def test_a_gang_of_several_shapes_evicts_only_if_it_can_run_and_is_evicted_whole(self):
        east = self.east
        east.apply(priority("high", 100), priority("top", 1000), node("n1", gpus=2))
        east.create(pod("low", gpus=2, cpu="8"))
        self.start()
        east.bound("low")
        member = {"labels": gang("g", 2), "priorityClassName": "high"}
        east.create(pod("launcher", **member), pod("worker", gpus=3, **member))
        east.waits("worker", "TOO_LARGE")
        self.hold_still()
        self.assertEqual(self.decisions("release"), [])
        east.delete("Pod", "worker")
        east.create(pod("worker", gpus=2, **member))
        east.bound("launcher")
        east.bound("worker")
        self.settle()
        east.create(pod("top", gpus=1, priorityClassName="top"))
        east.bound("top")
        east.gone("launcher")
        self.settle()

    def test_a_gang_whose_size_is_unclear_says_so(self):
        east = self.east
        east.apply(node("n1"))
        self.start()
        east.create(pod("a", labels=gang("g", 2)), pod("b", labels=gang("g", 3)))
        east.waits("a", "its pods a and b give the sizes 2 and 3")
        east.create(pod("c", labels=gang("h", "many")))
        east.waits("c", "gives the size 'many'")
        east.create(pod("d", labels={"scheduling.x-k8s.io/pod-group": "i"}))
        east.waits("d", "whose PodGroups Weir does not read")
