"""No fault loses a pod, binds one twice or leaks a booking."""

import os
import shutil
import socket
import threading
from pathlib import Path
from unittest import mock
from urllib.parse import urlsplit

import yaml

from cluster import Case, run
from objects import (
    budget,
    claim,
    device_class,
    devices,
    gang,
    make,
    node,
    on_host,
    others,
    path_of,
    pod,
    priority,
    using,
)
from relay import Relay
from rig import Weir, command, eventually
from spec import ROOT


class Faults(Case):
    def setUp(self):
        super().setUp()
        self.relay = Relay(self.east, self.folder)
        self.addCleanup(self.relay.close)
        self.east.create(node("n1", gpus=1), node("n2", gpus=1))

    def start(self, **settings):
        settings.setdefault(
            "kubernetes", [{"cluster": "east", "kubeconfig": self.relay.kubeconfig}]
        )
        return super().start(**settings)

    def bind(self, name, on):
        binding = {"metadata": {"name": name}, "target": {"name": on}}
        self.east.call("POST", path_of("Pod", name + "/binding"), binding)

    def check_whole(self):
        """Each GPU that no pod has can still be had, and none beyond them."""
        east = self.east
        self.settle()
        free = 2 - sum("nodeName" in one["spec"] for one in east.all("Pod"))
        east.create(*(pod(f"rest{index}", gpus=1) for index in range(free + 1)))
        east.waits(f"rest{free}", "NO_FIT")
        self.settle()
        eventually(lambda: self.bookings() == {"n1": 1, "n2": 1})
        self.assertEqual(self.relay.rules, [])
        self.weir.command("replay", "--journal", "--config", self.weir.config, "--verify")

    def test_a_restart_of_the_api_server_expires_the_watches(self):
        east = self.east
        east.create(pod("before", gpus=1), pod("doomed", gpus=1))
        self.start()
        east.bound("doomed")
        back = threading.Event()
        self.relay.once("GET /api/v1/pods", back.wait)
        self.relay.flowing.clear()
        east.delete("Pod", "doomed")
        east.create(pod("meanwhile", gpus=1))
        east.script("stop")
        self.relay.cut()
        east.script("start")
        self.relay.flowing.set()
        back.set()
        east.bound("meanwhile")
        self.assertGreater(self.relay.expired, 0)
        self.assertEqual(self.relay.statuses("/binding"), [201] * 3)
        self.check_whole()

    def test_a_list_has_pages_and_begins_again_if_one_fails(self):
        east = self.east
        east.patch("Node", "n1", status={"allocatable": {"pods": "2000"}})
        east.create(*(others(f"filler{index}", "n1", cpu="0") for index in range(1001)))
        east.create(others("z-last", "n1", gpus=1), pod("a-first", gpus=1))
        self.relay.once(r"GET /api/v1/pods\?limit=500&continue=.", lambda: "lose the answer")
        self.start()
        self.assertEqual(east.bound("a-first"), "n2")
        self.assertGreaterEqual(len(self.relay.statuses(r"pods\?limit=500&continue=.")), 2)
        self.settle()

    def test_a_conflict_leaves_the_pod_booked_where_it_is(self):
        self.start()
        self.relay.once("/binding", lambda: self.bind("a", "n2"))
        self.east.create(pod("a", gpus=1))
        eventually(lambda: self.relay.statuses("/binding") == [409])
        self.check_whole()
        self.assertEqual(self.east.node_of("a"), "n2")

    def test_a_conflict_on_a_claim_is_tried_again(self):
        east = self.east
        east.create(device_class(), devices("n1", only="16Gi"), claim("c"), pod("a", **using("c")))
        self.relay.once(
            "/c/status", lambda: east.patch("ResourceClaim", "c", metadata={"labels": {"a": "b"}})
        )
        self.start()
        self.assertEqual((east.bound("a"), east.allocated("c")), ("n1", ["n1/only"]))
        self.assertEqual(self.relay.statuses("/c/status"), [409, 200])

    def test_an_answer_that_is_lost_binds_no_pod_twice(self):
        self.start()
        self.hold_still()
        self.relay.once("/binding", lambda: (self.relay.flowing.clear(), "lose the answer")[1])
        self.east.create(pod("a", gpus=1))
        eventually(lambda: self.relay.statuses("/binding")[:2] == [201, 409])
        self.relay.flowing.set()
        self.check_whole()
        self.assertEqual([one["job"] for one in self.decisions("place")].count("default/a"), 1)

    def test_throttling_delays_and_loses_nothing(self):
        for pattern in "GET /api/v1/nodes", "watch=1", "/binding", "/binding", "/status", "/events":
            self.relay.once(pattern, lambda: "throttle")
        self.east.create(pod("a", gpus=1))
        self.start(placement={"ack_timeout": "1s"})
        self.east.bound("a")
        eventually(lambda: self.east.events("a", "Scheduled"))
        self.assertEqual(self.decisions("release"), [])
        self.check_whole()

    def start_preempting_a_protected_pod(self):
        east = self.east
        east.apply(priority("high", 100), others("theirs", "n2", gpus=1))
        east.create(pod("low", gpus=1, labels={"app": "low"}), budget("low", {"app": "low"}))
        self.controllers("disruption-controller")
        self.start()
        east.bound("low")
        east.start_running("low")
        east.create(pod("high", gpus=1, priorityClassName="high"))
        self.assertIn(
            "disruption budget", eventually(lambda: east.events("low", "FailedEviction"))[0]
        )
        self.assertEqual(set(self.relay.statuses("/eviction")), {429})
        east.waits("high", "PREEMPTING")

    def test_a_budget_holds_an_eviction_up_until_it_allows_it(self):
        self.start_preempting_a_protected_pod()
        self.east.delete("PodDisruptionBudget", "low")
        self.assertEqual(self.east.bound("high"), "n1")
        self.east.gone("low")
        self.check_whole()

    def test_an_eviction_that_a_budget_held_up_is_dropped_once_nobody_needs_it(self):
        self.start_preempting_a_protected_pod()
        self.east.delete("Pod", "theirs")
        self.assertEqual(self.east.bound("high"), "n2")
        eventually(lambda: self.weir.get("/v1/jobs/default%2Flow")["state"] == "RUNNING")
        self.east.delete("PodDisruptionBudget", "low")
        self.check_whole()
        self.assertNotIn(201, self.relay.statuses("/eviction"))

    def test_a_pod_that_is_deleted_while_it_is_bound_gives_its_room_and_its_device_back(self):
        east = self.east
        east.create(device_class(), devices("n1", only="16Gi"), claim("c"))
        self.relay.once("/a/binding", lambda: east.delete("Pod", "a"))
        self.start()
        east.create(pod("a", **using("c")))
        eventually(lambda: self.relay.statuses("/binding") == [404])
        eventually(lambda: east.allocated("c") == [])
        east.create(claim("d"), pod("b", **using("d")))
        east.bound("b")
        east.delete("Pod", "b")
        east.delete("ResourceSlice", "n1")
        self.check_whole()

    def test_the_rest_of_a_gang_that_loses_a_pod_while_it_is_bound_gives_its_place_up(self):
        east = self.east
        self.start()
        self.relay.once("/g1/binding", lambda: east.delete("Pod", "g1"))
        self.relay.once("/g2/binding", lambda: "throttle")
        east.create(*(pod(f"g{index}", labels=gang("g", 3)) for index in range(3)))
        east.waits("g2", "has 2 of the 3 pods that it needs")
        self.settle()
        east.create(pod("g3", labels=gang("g", 3)))
        east.bound("g2")
        east.bound("g3")
        self.settle()

    def test_a_pod_that_is_made_anew_while_it_is_bound_is_placed_for_what_it_is(self):
        east = self.east
        self.relay.once(
            "/a/binding",
            lambda: (east.delete("Pod", "a"), east.create(pod("a", gpus=1, **on_host("n2")))),
        )
        self.start()
        east.create(pod("a", gpus=1, **on_host("n1")))
        eventually(lambda: self.relay.statuses("/binding") == [409, 201])
        self.assertEqual(east.node_of("a"), "n2")
        self.check_whole()

    def test_a_node_that_is_made_anew_while_a_pod_is_bound_to_it_is_not_given_twice(self):
        east = self.east
        east.apply(priority("high", 100))

        def meanwhile():
            east.delete("Node", "n1")
            east.create(pod("b", gpus=1, priorityClassName="high", **on_host("n1")))
            eventually(lambda: len(self.weir.get("/v1/nodes")["items"]) == 1)
            east.create(node("n1", gpus=1), node("n3"), pod("after", **on_host("n3")))
            east.bound("after")

        self.relay.once("/a/binding", meanwhile)
        self.start()
        east.create(pod("a", gpus=1, **on_host("n1")))
        eventually(lambda: self.relay.statuses("/a/binding") == [201])
        self.assertEqual(east.bound("b"), "n1")
        self.assertNotIn("a", [one["metadata"]["name"] for one in east.all("Pod")])
        self.settle()

    def test_weir_is_killed_while_it_binds_and_the_binding_lands_or_not(self):
        east = self.east
        self.start()
        for name, lands in ("a", True), ("b", False):
            killed = threading.Event()

            def kill(lands=lands, killed=killed):
                self.kill()
                killed.set()
                return None if lands else "throttle"

            self.relay.once("/binding", kill)
            east.create(pod(name, gpus=1))
            self.assertTrue(killed.wait(60))
            self.start()
            east.bound(name)
            self.settle()
        self.assertEqual(self.relay.statuses("/binding").count(201), 2)
        self.check_whole()

    def test_what_changes_while_weir_is_away_counts_also_without_its_journal(self):
        east = self.east
        east.create(pod("stays", gpus=1), pod("goes", gpus=1), pod("waits", gpus=1))
        self.start()
        east.waits("waits", "NO_FIT")
        freed = east.bound("goes")
        self.kill()
        east.delete("Pod", "goes")
        east.create(others("came", freed, gpus=1))
        self.start()
        self.hold_still()
        self.settle()
        self.assertIsNone(east.node_of("waits"))

        self.kill()
        shutil.rmtree(self.folder / "state")
        east.delete("Pod", "came")
        self.start()
        self.assertEqual(east.bound("waits"), freed)
        self.check_whole()

    def test_a_rotated_token_of_a_service_account_is_read_again(self):
        east, account = self.east, self.folder / "account"
        account.mkdir()
        shutil.copy(east.authority, account / "ca.crt")

        def rotate(secret):
            east.create(make("Secret", secret, metadata={"namespace": "weir-system"}))
            bound = ["--bound-object-kind=Secret", f"--bound-object-name={secret}"]
            (account / "token").write_text(
                east.kubectl("-n=weir-system", "create", "token", "weir", *bound)
            )
            return (account / "token").read_text()

        old = {"Authorization": "Bearer " + rotate("first")}
        inside = {
            "KUBERNETES_SERVICE_HOST": "127.0.0.1",
            "KUBERNETES_SERVICE_PORT": str(urlsplit(east.url).port),
        }
        with mock.patch.dict(os.environ, inside):
            self.start(kubernetes=[{"cluster": "east", "service_account": str(account)}])
        self.hold_still()
        rotate("second")
        east.kubectl("-n=weir-system", "delete", "secret", "first")
        eventually(lambda: east.session.get(east.url + "/api", headers=old).status_code == 401)
        east.create(pod("a", gpus=1))
        east.bound("a")
        self.assertIn('code="401"', self.weir.get("/metrics"))
        self.check_whole()

    def test_an_unreachable_cluster_holds_up_no_other_and_keeps_its_lease(self):
        east, west = self.east, self.cluster("west")
        east.apply(make("WeirLease", "spare", spec={"max": {"gpu": 0}}))
        east.create(pod("waits", gpus=1))
        west.create(node("n1", gpus=1))
        reached = [{"cluster": "west", "kubeconfig": west.account}]
        self.start()
        east.waits("waits", "NOT_LENT")
        self.kill()

        with socket.create_server(("127.0.0.1", 0)) as mute:
            config = yaml.safe_load(Path(east.account).read_text())
            config["clusters"][0]["cluster"]["server"] = (
                f"https://127.0.0.1:{mute.getsockname()[1]}"
            )
            (self.folder / "mute").write_text(yaml.safe_dump(config))
            self.start(kubernetes=[{"cluster": "east", "kubeconfig": "mute"}, *reached])
            west.create(pod("a", gpus=1))
            self.assertEqual(west.bound("a"), "n1")
            eventually(lambda: self.bookings() == {"west/n1": 1})
            metrics = self.weir.get("/metrics")
            self.assertIn('weir_kubernetes_unreachable{cluster="east",shard="weir"} 1', metrics)
            self.assertEqual([one["job"] for one in self.decisions("place")], ["default/a"])
            self.weir.stop()

    def test_a_standby_on_kafka_takes_over_and_the_agent_adds_the_links(self):
        east, kafka = self.east, ROOT / "scripts/kafka"
        place = {"env": os.environ | {"WEIR_KAFKA_DIR": str(self.folder / "kafka")}}
        self.addCleanup(run, kafka, "stop", **place)
        brokers = run(kafka, "start", **place).split()[-1]
        owner = self.start(kafka={"brokers": brokers})
        east.create(pod("a", gpus=1))
        east.bound("a")
        standby = Weir(self.folder, "standby", **self.settings)
        self.addCleanup(standby.stop)
        eventually(lambda: "standby: shard" in standby.log.read_text())
        owner.stop()
        self.weir = standby
        east.create(pod("b", gpus=1, weir={"bandwidth": "1G"}))
        east.waits("b", "needs a link")

        manifest = ROOT / "deploy/agent.yaml"
        east.kubectl("apply", "--dry-run=server", "--filename", manifest)
        config = yaml.safe_load(
            next(yaml.safe_load_all(manifest.read_text()))["data"]["agent.yaml"]
        )
        config["kafka"]["brokers"], config["node"]["cluster"] = brokers, "east"
        config |= {"state": "agent", "links": [{"name": "lo", "bandwidth": "100G"}]}
        (self.folder / "agent.yaml").write_text(yaml.safe_dump(config))
        free = ({"n1", "n2"} - {east.node_of("a")}).pop()
        self.spawn(
            Path(standby.process.args[0]).with_name("weir-agent"),
            "--config",
            self.folder / "agent.yaml",
            "--node",
            free,
        )
        self.assertEqual(east.bound("b"), free)
        east.patch("Node", free, metadata={"labels": {"new": "label"}})
        described = eventually(
            lambda: (
                (found := standby.get(f"/v1/nodes/{free}")) and "new" in found["labels"] and found
            )
        )
        self.assertEqual([one["name"] for one in described["links"]], ["lo"])
        self.settle()


class Settings(Case):
    def test_the_manifest_s_own_settings_are_sound(self):
        text = self.east.get("ConfigMap", "weir", "weir-system")["data"]["weir.yaml"]
        (self.folder / "weir.yaml").write_text(text)
        self.assertIn("ok", command("check-config", self.folder / "weir.yaml"))

    def test_a_kubeconfig_that_cannot_be_used_is_refused_with_its_cause_and_no_secret(self):
        config = self.folder / "weir.yaml"
        config.write_text(
            "standalone: {directory: state}\nkubernetes: [{cluster: a, kubeconfig: k}]"
        )
        good = Path(self.east.account).read_text()
        for text, words in [
            (good.replace("current-context: local", ""), "has no current-context"),
            (good.replace("user: local", "user: ghost"), "has no user named 'ghost'"),
            (good.replace("{token:", "{exec: {command: aws}, token:"), "does not support 'exec'"),
            (good.replace("https://", ""), "must begin with https://"),
            (good.replace('"}}]', '" }]'), "is not the YAML of a kubeconfig"),
        ]:
            (self.folder / "k").write_text(text)
            error = command("run", "--config", config, status=2)
            self.assertIn(words, error)
            self.assertNotIn("eyJ", error)
