"""Each step of a cutover on real packets, between two interfaces of one host."""

import subprocess

import lab
import traffic
from case import HostCase
from rig import eventually

FLOW = "10.9.0.5"


class Cutover(HostCase):
    def setUp(self):
        """The peer is the gateway, and also the sender."""
        super().setUp()
        lab.cable(self.peer, "port2", self.host, "up1", 2)
        lab.ip(self.host, "route add default via 10.1.1.1")
        self.before = self.network(), self.network(self.peer)
        flows = {"addresses": "10.9.0.0/24", "patience": "3s", "quiet": "200ms"}
        self.start(
            links=[{"name": name, "bandwidth": "1G"} for name in ("up0", "up1")], flows=flows
        )
        routes = [
            {"node": self.host, "link": f"up{one}", "via": f"10.1.{one + 1}.2"} for one in (0, 1)
        ]
        self.gateway = lab.Agent(
            self.folder,
            "gateway",
            self.peer,
            "--stdio",
            register=False,
            links=[],
            flows=flows | {"routes": routes},
        )
        self.addCleanup(self.gateway.stop)
        self.spec = {"flow": FLOW, "command": [*lab.TRAFFIC, "receive", str(self.folder)]}
        if "old_copy_listens" in self.id():
            self.spec["command"] = ["env", "WEIR_INTERFACES=", *self.spec["command"]]
        self.assertIsNone(self.both(self.command("place", links=["up0"], spec=self.spec)))
        eventually(lambda: self.route() and "7000" in lab.sh("ss", "-uln", host=self.host))
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.sender = subprocess.Popen(lab.on(self.peer, *lab.TRAFFIC, "send", 500, FLOW), **pipes)
        self.migration = None

    def both(self, command):
        self.gateway.tell(command)
        return self.answer(command)

    def step(self, name, **more):
        ends = {
            "from": {"node": self.host, "links": ["up0"]},
            "to": {"node": self.host, "links": ["up1"]},
        }
        command = self.command("migrate", step=name, **({"spec": self.spec} | ends | more))
        self.migration = command["migrate"]["migration"] = self.migration or command["id"]
        return command

    def steps(self, *names):
        for name in names:
            self.assertIsNone(self.both(self.step(name)))

    def route(self):
        return lab.sh("ip", "route", "show", FLOW, host=self.peer).split()[2:3]

    def end(self):
        """No packet is missing, and nothing is left. Returns the number of duplicates."""
        numbers = range(int(self.sender.communicate()[0]))
        self.assertIsNone(self.both(self.command("release")))
        self.gateway.tell({"id": "999-0", "status": {"job": "j", "state": "CANCELLED"}})
        eventually(lambda: (self.network(), self.network(self.peer)) == self.before)
        figures = traffic.account(self.folder, "j", numbers, 500)
        self.assertEqual(figures["lost"], 0, figures)
        return figures["duplicated"]

    def test_a_flow_moves_while_the_gateway_is_killed_in_between(self):
        self.steps("PRECOPY", "SYNC", "DUAL_WRITE")
        self.assertEqual(self.route(), ["10.1.1.2"])
        self.gateway.stop(kill=True)
        lab.sh("nft", "flush", "ruleset", host=self.peer)
        self.gateway.start()
        self.steps("CUTOVER")
        self.assertEqual(self.route(), ["10.1.2.2"])
        self.steps("RELEASE")
        self.assertGreater(self.end(), 0)

    def test_a_cutover_that_the_gateway_has_not_made_is_refused(self):
        self.steps("PRECOPY", "SYNC", "DUAL_WRITE")
        self.assertIn("the gateway has not switched", self.answer(self.step("CUTOVER")))
        self.steps("ABORT")
        self.end()

    def test_a_path_that_breaks_at_the_switch_loses_nothing(self):
        self.steps("PRECOPY", "SYNC", "DUAL_WRITE")
        lab.ip(
            self.peer, "neighbour replace 10.1.2.2 dev port2 lladdr 02:00:00:00:00:99 nud permanent"
        )
        self.assertIn("no beacon of flow 10.9.0.5 came in by up1", self.both(self.step("CUTOVER")))
        self.steps("ABORT")
        eventually(lambda: self.route() == ["10.1.1.2"])
        self.end()

    def test_packets_that_nothing_listens_for_are_no_proof(self):
        self.spec["command"] = ["sleep", "600"]
        self.steps("PRECOPY", "SYNC")
        self.assertIn("no packet of flow", self.both(self.step("DUAL_WRITE")))
        self.steps("ABORT")
        self.assertEqual(self.end(), 0)

    def test_nor_are_those_that_the_old_copy_listens_for(self):
        self.spec["command"] = ["sleep", "600"]
        self.steps("PRECOPY", "SYNC")
        self.assertIn("no packet of flow", self.both(self.step("DUAL_WRITE")))
        self.steps("ABORT")
        self.assertGreater(self.end(), 0)

    def test_the_old_copy_stays_for_as_long_as_it_is_fed(self):
        self.steps("PRECOPY", "SYNC", "DUAL_WRITE", "CUTOVER")
        release = self.step("RELEASE")
        self.assertIn("still arrives here", self.answer(release))
        self.assertIsNone(self.both(release))
        self.end()

    def test_traffic_that_nothing_can_move_is_refused(self):
        step = self.step("PRECOPY", job="k", spec="", resources={"bandwidth": "1M"})
        self.assertIn("nothing can move its traffic", self.answer(step))
        self.end()
