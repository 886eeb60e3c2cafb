"""Pods with DRA claims."""

from cluster import Case
from objects import (
    DRIVER,
    at_least,
    claim,
    device_class,
    devices,
    make,
    node,
    others,
    pod,
    priority,
    using,
)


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
