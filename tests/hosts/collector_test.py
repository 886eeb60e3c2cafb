"""Real collectors and a real agent, with Weir on a real Apache Kafka."""

import json
import subprocess
import tempfile
from pathlib import Path

import lab
from case import LINK, HostCase
from rig import Weir, command, eventually

TELEGRAF = """
[agent]
  interval = "1s"
  flush_interval = "200ms"
  hostname = "{name}.example.org"
[[inputs.net]]
[[inputs.cpu]]
[[inputs.mem]]
[[outputs.kafka]]
  brokers = ["{brokers}"]
  version = "3.0.0"
  topic = "{topic}"
  data_format = "{format}"
"""


class OnKafka(HostCase):
    @classmethod
    def setUpClass(cls):
        cls.work = Path(tempfile.mkdtemp())
        cls.brokers = lab.kafka(cls.work, "start")

    def serve(self, **settings):
        self.kafka = {"brokers": self.brokers, "prefix": self.host}
        self.weir = Weir(self.folder, kafka=self.kafka, **settings).ready()
        self.addCleanup(self.weir.stop)

    def spawn(self, *words, **options):
        process = subprocess.Popen(lab.on(self.host, *words), stderr=subprocess.DEVNULL, **options)
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def congest(self, *nodes):
        """Twice what the link can carry."""
        for name in nodes:
            link = {"name": "up0", "bandwidth": "5M"}
            self.weir.post(node={"name": name, "resources": {"cpu": 1024}, "links": [link]})
        lab.shape(self.host, "up0", 5_000_000, 100_000)
        self.spawn(*lab.TRAFFIC, "flood", stdin=subprocess.PIPE, bufsize=0).stdin.write(
            b"10e6 10.1.1.1\n"
        )

    def await_full_link(self, node):
        def full():
            link = self.weir.get(f"/v1/nodes/{node}")["links"][0]
            return abs((link["used_bps"] or 0) - 5e6) < 3e5 and link

        return eventually(full, f"a full link on {node}")

    def test_node_exporter_is_scraped(self):
        address = f"10.200.1.{self.host.removeprefix('host')}:9100"
        self.spawn(
            "prometheus-node-exporter", "--collector.qdisc", f"--web.listen-address={address}"
        )
        self.serve(telemetry=[{"url": f"http://{address}", "node": "n1", "interval": "1s"}])
        self.congest("n1")
        self.await_full_link("n1")
        eventually(lambda: abs(self.await_full_link("n1")["loss"] - 0.5) < 0.05)
        eventually(lambda: 140 < self.await_full_link("n1")["delay_ms"] < 170)
        self.weir.post(submit={"job": "j", "resources": {"bandwidth": "1M"}})
        self.assertEqual(self.weir.get("/v1/jobs/j")["reason"], "CONGESTED")

        found = json.loads(
            command("check-telemetry", "--config", self.weir.config, "--fleet", "--json")
        )
        sample = found["readings"][0]["sample"]
        self.assertEqual((set(sample["usage"]), len(sample["links"])), ({"cpu", "memory"}, 1))
        self.assertIn("control of n1", found["outcomes"]["unknown_link"]["examples"])
        self.assertNotIn("unreadable", found["outcomes"])

    def test_telegraf_feeds_weir_in_both_its_formats(self):
        formats = {"influx": "influx", "telegraf_json": "json"}
        # The topics come into being only after Weir has started.
        self.serve(telemetry=[{"topic": name, "format": name} for name in formats])
        self.congest(*formats.values())
        for topic, name in formats.items():
            config = self.folder / f"{name}.conf"
            config.write_text(
                TELEGRAF.format(name=name, brokers=self.brokers, topic=topic, format=name)
            )
            self.spawn("telegraf", "--config", config)
        for name in formats.values():
            self.await_full_link(name)
        arguments = ("--topic", "influx", "--brokers", self.brokers, "--duration", "3s")
        self.assertRegex(
            command("check-telemetry", *arguments, "--format", "influx"),
            r"influx.example.org +host +cores",
        )

        subprocess.run(
            ["kcat", "-b", self.brokers, "-P", "-t", "influx"],
            input=b'{"name":"a","fields":{"b":1}}',
            check=True,
        )
        reject = eventually(lambda: self.weir.get("/v1/decisions", kind="reject")["items"])[0][
            "reject"
        ]
        self.assertRegex(
            reject["origin"] + reject["message"], "topic influx.*it reads as telegraf_json"
        )
        self.weir.stop()
        self.assertIn("every effect is as recorded", self.verify())

    def verify(self):
        words = [
            lab.AGENT.removesuffix("-agent"),
            "replay",
            "--journal",
            "--config",
            self.weir.config,
            "--verify",
        ]
        return lab.sh(*words, stderr=subprocess.STDOUT)

    def test_work_runs_on_while_kafka_is_away_and_its_end_is_told_afterwards(self):
        self.serve()
        self.agent = lab.Agent(
            self.folder,
            self.host,
            self.host,
            kafka=self.kafka,
            links=[LINK],
            hooks=lab.process_hooks(self.folder),
        )
        self.addCleanup(self.agent.stop)
        gate = self.folder / "gate"
        for job, body in (
            ("long", "sleep 600"),
            ("short", f"until test -e {gate}; do sleep 0.1; done"),
        ):
            spec = json.dumps({"command": ["sh", "-c", body]})
            self.weir.post(submit={"job": job, "spec": spec, "resources": {"bandwidth": "1M"}})
        eventually(lambda: self.weir.get("/v1/jobs", state="RUNNING")["total"] == 2)

        lab.kafka(self.work, "stop")
        self.logged("is unreachable")
        gate.touch()
        self.logged("has ended")
        self.agent.stop(kill=True)
        self.agent.start()
        lab.kafka(self.work, "start")
        eventually(lambda: self.weir.call("GET", "/v1/jobs/short").body.get("state") == "SUCCEEDED")
        self.assertEqual(self.weir.get("/v1/jobs/long")["state"], "RUNNING")
        self.assertEqual(self.agent.log.read_text().count(": start: done"), 2)
        self.assertIn("htb", self.network()[0])
        self.assertTrue(all((one / "cgroup.procs").read_text() for one in self.cgroups()))

        self.weir.post(cancel={"job": "long"})
        eventually(lambda: self.weir.get("/v1/jobs/long")["state"] == "CANCELLED")
        self.assertEqual(self.cgroups(), [])
