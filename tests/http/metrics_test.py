"""The metrics and the alert rules, before promtool; and the log in JSON."""

import re
import socket
import subprocess

import sample_fleet
from rig import HOSTILE, Case, eventually, node
from spec import ROOT

RULES = ROOT / "examples/alerts.yaml"
KUBECONFIG = """
current-context: a
contexts: [{name: a, context: {cluster: a}}]
clusters: [{name: a, cluster: {server: "https://127.0.0.1:%d"}}]
"""


def samples(text):
    pairs = (line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#"))
    return {series: float(value) for series, value in pairs}


class Metrics(Case):
    def promtool(self, *arguments, **options):
        done = subprocess.run(
            ["promtool", *arguments], capture_output=True, text=True, check=False, **options
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_promtool_accepts_the_metrics_and_they_are_those_of_the_rules_and_the_manual(self):
        mute = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        (self.folder / "kubeconfig").write_text(KUBECONFIG % mute.getsockname()[1])
        clusters = [{"cluster": "mute", "kubeconfig": "kubeconfig"}]
        weir = self.start(kubernetes=clusters, **sample_fleet.SETTINGS).ready()
        sample_fleet.build(weir)
        weir.offer(cancel={"job": "ghost"})
        text = weir.get("/metrics")
        self.promtool("check", "metrics", input=text)
        found = samples(text)
        for series, value in {
            'weir_owner{shard="weir"}': 1,
            'weir_nodes{shard="weir",state="READY"}': 50,
            'weir_waiting_jobs{reason="TOO_LARGE",shard="weir"}': 1,
            'weir_events_total{kind="submit",shard="weir"}': 8,
            'weir_decisions_total{kind="place",shard="weir"}': 69,
            'weir_rejected_records_total{shard="weir"}': 1,
            'weir_pool_used{pool="/research",resource="gpu",shard="weir"}': 200,
            'weir_pool_limit{pool="/sandbox",resource="gpu",shard="weir"}': 16,
        }.items():
            self.assertEqual(found[series], value, series)
        names = set(re.findall(r"# TYPE (\w+)", text))
        self.assertLessEqual(set(re.findall(r"\bweir_\w+", RULES.read_text())), names)
        manual = (ROOT / "docs/monitoring.md").read_text()
        self.assertEqual(set(re.findall(r"`((?:weir|process)_\w+)`", manual)), names)

    def test_promtool_accepts_the_rules_and_they_fire(self):
        self.promtool("check", "rules", RULES)
        self.promtool("test", "rules", ROOT / "tests/http/alerts_test.yaml")

    def test_no_name_from_an_event_or_a_request_becomes_a_label(self):
        weir = self.start().ready()

        def series(name):
            resources = {re.sub(r"\W", "", name): 1}
            weir.post(node=node(name, cluster=name, resources=resources))
            weir.run_job(
                job=name, pool="/" + re.sub(r"\W", "", name), resources=resources | {"gpu": 1}
            )
            weir.call("GET", "/v1/" + re.sub(r"\W", "", name))
            weir.get("/metrics")
            return set(samples(weir.get("/metrics")))

        self.assertEqual(series("plain"), series(HOSTILE))

    def test_a_standby_counts_nothing_twice(self):
        owner = self.start().ready()
        standby = self.start(name="standby")
        tick = owner.post(submit={"job": "a"})["tick"]
        eventually(lambda: samples(standby.get("/metrics"))['weir_tick{shard="weir"}'] == tick)
        text = standby.get("/metrics")
        self.promtool("check", "metrics", input=text)
        self.assertEqual(samples(text)['weir_owner{shard="weir"}'], 0)
        self.assertEqual(samples(text)['weir_decisions_total{kind="status",shard="weir"}'], 0)
        self.assertNotIn("weir_waiting_jobs", text)

    def test_each_line_of_the_log_is_an_object(self):
        weir = self.start().ready()
        weir.offer(cancel={"job": HOSTILE})
        line = eventually(lambda: [one for one in weir.logged() if one["level"] == "warning"])[0]
        self.assertEqual(list(line), ["time", "level", "shard", "message"])
        self.assertIn(HOSTILE, line["message"])
