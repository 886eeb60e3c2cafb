"""What a user does with kubectl alone."""

from cluster import Case
from objects import (
    DRIVER,
    at_least,
    budget,
    claim,
    device_class,
    devices,
    gang,
    make,
    node,
    others,
    pod,
    priority,
    replica_set,
    using,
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


class Devices(Case):
    def setUp(self):
        super().setUp()
        config = [{"opaque": {"driver": DRIVER, "parameters": {"from": "class"}}}]
        self.east.apply(node("n1"), node("n2"), device_class(config=config))
        self.east.apply(devices("n1", small="16Gi"), devices("n2", small="16Gi", large="80Gi"))

    def test_a_claim_gets_the_device_that_its_selector_names(self):
        east = self.east
        self.start()
        config = [{"opaque": {"driver": DRIVER, "parameters": {"from": "claim"}}}]
        east.apply(claim("big", at_least("40Gi"), config=config), pod("a", **using("big")))
        self.assertEqual(east.bound("a"), "n2")
        self.assertEqual(east.allocated("big"), ["n2/large"])
        written = east.get("ResourceClaim", "big")
        status = written["status"]
        self.assertEqual(status["reservedFor"][0]["uid"], east.get("Pod", "a")["metadata"]["uid"])
        self.assertEqual(
            written["metadata"]["finalizers"], ["resource.kubernetes.io/delete-protection"]
        )
        settings = status["allocation"]["devices"]["config"]
        self.assertEqual([one["source"] for one in settings], ["FromClass", "FromClaim"])

        east.apply(claim("next", at_least("40Gi")), pod("b", **using("next")))
        east.waits("b", "NO_FIT")
        east.apply(pod("sharer", **using("big")))
        self.assertEqual(east.bound("sharer"), "n2")
        self.assertEqual(len(east.get("ResourceClaim", "big")["status"]["reservedFor"]), 2)
        east.delete("Pod", "a")
        self.settle()
        self.hold_still()
        self.assertIsNone(east.node_of("b"))

        self.controllers("resourceclaim-controller")
        east.delete("Pod", "sharer")
        self.assertEqual(east.bound("b"), "n2")
        self.assertEqual((east.allocated("big"), east.allocated("next")), ([], ["n2/large"]))
        self.assertEqual(self.warnings(), "[]")

    def test_claims_from_a_template_never_share_a_device_and_a_higher_priority_takes_one(self):
        east = self.east
        self.controllers("resourceclaim-controller")
        self.start()
        east.apply(
            priority("high", 100),
            make("ResourceClaimTemplate", "one", spec={"spec": claim("")["spec"]}),
        )
        claims = {"resourceClaims": [{"name": "gpu", "resourceClaimTemplateName": "one"}]}
        east.create(*(pod(f"p{index}", **claims) for index in range(3)))
        for index in range(3):
            east.bound(f"p{index}")
        names = [one["metadata"]["name"] for one in east.all("ResourceClaim")]
        self.assertCountEqual(
            [east.allocated(name)[0] for name in names], ["n1/small", "n2/small", "n2/large"]
        )
        east.apply(
            claim("big", at_least("40Gi")), pod("high", priorityClassName="high", **using("big"))
        )
        self.assertEqual(east.bound("high"), "n2")
        self.assertEqual(east.allocated("big"), ["n2/large"])
        self.assertEqual(len(east.all("Pod")), 3)
        self.settle()

    def test_a_device_is_booked_again_when_its_claim_is_no_longer_shared(self):
        east = self.east
        self.start()
        east.create(*(claim(f"idle{index}", f"{index} == {index}") for index in range(300)))
        east.create(claim("big", at_least("40Gi")), pod("a", **using("big")))
        east.bound("a")
        east.create(pod("sharer", **using("big")))
        east.bound("sharer")
        east.patch("Pod", "a", metadata={"labels": {"new": "label"}})
        self.hold_still()
        east.delete("Pod", "sharer")
        users = east.get("ResourceClaim", "big")["status"]["reservedFor"]
        east.patch("ResourceClaim", "big", status={"reservedFor": users[:1]})
        east.create(claim("next", at_least("40Gi")), pod("b", **using("next")))
        east.waits("b", "NO_FIT")

    def test_the_device_of_another_scheduler_is_taken(self):
        east = self.east
        self.component(east, "kube-scheduler")
        east.apply(claim("theirs", at_least("40Gi")), others("theirs", **using("theirs")))
        east.bound("theirs")
        self.start()
        east.apply(claim("two", count=2), pod("two", **using("two")))
        east.waits("two", "needs 2 gpu on one node")

    def test_what_weir_cannot_evaluate_makes_the_pod_wait(self):
        east = self.east
        self.start()
        same = [{"matchAttribute": f"{DRIVER}/model"}]
        for one, words in [
            (claim("sum", "1 + 1 == 2"), "cannot evaluate the selector '1 + 1 == 2': it uses '+'"),
            (claim("lacks", f"device.attributes['{DRIVER}'].speed > 1"), 'there is no key "speed"'),
            (claim("huge", at_least("1Ti")), "none of the 3 devices"),
            (claim("tied", count=2, constraints=same), "does not support constraints"),
        ]:
            name = one["metadata"]["name"]
            east.create(one, pod(name, **using(name)))
            east.waits(name, words)
        east.create(pod("early", **using("late")))
        east.waits("early", "ResourceClaim default/late does not exist")
        east.create(claim("late"))
        east.bound("early")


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

    def test_a_pod_with_no_controller_stays(self):
        east = self.east
        east.apply(node("n1", weir=LINK), node("n2", weir=LINK))
        self.start()
        east.apply(pod("bare", weir={"bandwidth": "5G", "migratable": "true"}))
        self.congest(east.bound("bare"))
        eventually(lambda: self.weir.get("/v1/jobs/default%2Fbare").get("reason") == "CONGESTED")
        self.assertEqual(self.decisions("migrate") + self.decisions("release"), [])
