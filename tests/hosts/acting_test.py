"""The agent carries commands out on a real kernel."""

import json
import subprocess
import sys
from pathlib import Path

import lab
from case import LINK, HostCase
from rig import HOSTILE, eventually

# It sends as fast as it may, and tries to pick its own class.
GREEDY = """
import socket
out = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
out.setsockopt(socket.SOL_SOCKET, socket.SO_PRIORITY, 6)
while True:
    out.sendto(bytes(1400), ("10.1.1.1", 9))
"""
AS_NOBODY = ["setpriv", "--reuid=nobody", "--clear-groups", "--inh-caps=-all"]


def script(text):
    return ["/bin/sh", "-c", text]


class Limits(HostCase):
    def sent(self):
        """Each task's bytes, in the order in which they were placed."""
        words = lab.sh("tc", "-s", "class", "show", "dev", "up0", host=self.host).split("class htb")
        tasks = sorted(one for one in words if "parent" in one)
        return [int(one.partition("Sent ")[2].split()[0]) for one in tasks]

    def test_a_task_is_held_to_its_rate_and_that_is_no_congestion(self):
        before = self.network()
        self.start()
        greedy = (sys.executable, "-c", GREEDY)
        self.do(self.place(*greedy, links=["up0"], resources={"bandwidth": "2M"}, flow="10.9.0.5"))
        self.assertIn("10.9.0.5/32", self.network()[1])
        eventually(lambda: self.sent()[0] > 500_000)
        rates = sorted(one["links"][0].get("used_bps", 0) for one in self.agent.said("sample")[-9:])
        self.assertLess(rates[4], 3e6)
        self.assertEqual(
            [self.latest("links", "up0")[key] for key in ("queue_bytes", "loss")], [0, 0]
        )
        self.do(self.command("release"))
        self.assertEqual((self.network(), self.cgroups()), (before, []))

    def test_the_higher_priority_gets_the_link(self):
        self.start()
        for job, priority in (("low", -5), ("high", 100)):
            self.do(
                self.place(sys.executable, "-c", GREEDY, job=job, links=["up0"], priority=priority)
            )
        low, high = eventually(lambda: self.sent()[1] > 500_000 and self.sent())
        later = eventually(lambda: self.sent()[1] > high + 3_000_000 and self.sent())
        self.assertLess(later[0] - low, 1_000_000)
        self.do(self.command("release", job="high"))
        self.assertEqual(len(self.sent()), 1)
        self.do(self.command("release", job="low"))

    def test_the_cpu_is_limited_and_a_release_ends_all_that_the_task_has_forked(self):
        self.start()
        busy = "trap '' TERM; setsid sleep 600 & while :; do :; done"
        self.do(self.place(*script(busy), resources={"cpu": "50m"}))

        def read(name):
            return "".join(one.read_text() for group in self.cgroups() for one in group.glob(name))

        self.assertIn(read("cpu.cfs_quota_us") + read("cpu.max"), ("5000\n", "5000 100000\n"))
        eventually(lambda: int(read("cpu.stat").partition("nr_throttled ")[2].split()[0]) > 3)
        processes = read("cgroup.procs").split()
        self.do(self.command("release"))
        eventually(lambda: not any(Path("/proc", one).exists() for one in processes))

    def test_a_throttle_scales_the_limits_until_it_is_lifted(self):
        seen = self.folder / "seen"
        self.start(hooks={"throttle": script(f"cat >{seen}.new; mv {seen}.new {seen}")})
        self.do(self.place(links=["up0"], resources={"cpu": "400m", "bandwidth": "8M"}))

        def limits():
            names = ("cpu.cfs_quota_us", "cpu.max")
            files = (one for group in self.cgroups() for name in names for one in group.glob(name))
            classes = lab.sh("tc", "class", "show", "dev", "up0", host=self.host).splitlines()
            (task,) = (line for line in classes if "parent" in line)
            told = json.loads(seen.read_text())["throttle_percent"] if seen.exists() else None
            return next(files).read_text().split()[0], task.partition("ceil ")[2].split()[0], told

        for percent, wanted in ((25, ("10000", "2Mbit", 25)), (100, ("40000", "8Mbit", 100))):
            self.agent.tell(self.command("throttle", percent=percent))
            eventually(lambda wanted=wanted: limits() == wanted, wanted)
        self.do(self.command("release"))

    def test_a_queue_and_an_address_of_the_operators_stay(self):
        lab.shape(self.host, "up0", 10**7, 30_000)
        lab.ip(self.host, "address add 10.9.0.5/32 dev lo")
        before = self.network()
        self.start()
        error = self.answer(self.place(links=["up0"], resources={"bandwidth": "1M"}))
        self.assertIn("it has a tbf queue that the agent did not make", error)
        self.do(self.place(attempt=2, flow="10.9.0.5"))
        self.do(self.command("release", attempt=2))
        self.assertEqual((self.network(), self.cgroups()), (before, []))

    def test_limits_come_back_with_an_interface(self):
        self.start()
        self.do(self.place(links=["up0"], resources={"bandwidth": "1M"}))
        lab.ip(self.host, "link delete up0")
        self.logged("interface up0 has vanished")
        eventually(lambda: self.latest("links", "up0") == {"name": "up0", "healthy": False})
        self.assertIn("up0 has vanished", self.answer(self.place(job="k", links=["up0"])))
        lab.cable(self.peer, "port1", self.host, "up0", 1)
        eventually(lambda: self.sent() and self.latest("links", "up0")["healthy"])


class Hooks(HostCase):
    def test_a_jobs_text_reaches_a_hook_only_as_its_input(self):
        seen = self.folder / "seen"
        self.start(
            hooks={"start": script(f'cat >{seen}; echo "$0" $# $(ls /proc/self/fd) >{seen}.more')}
        )
        text = f"{HOSTILE}$(touch {self.folder}/hit)`touch {self.folder}/hit`"
        self.do(self.command("place", job=text, spec=text, cards=[{"name": "g", "uuid": "GPU-1"}]))
        given = json.loads(seen.read_text())
        self.assertEqual(
            (given["job"], given["spec"], given["cards"][0]["uuid"]), (text, text, "GPU-1")
        )
        self.assertEqual(seen.with_suffix(".more").read_text(), "/bin/sh 0 0 1 2 3\n")
        self.assertFalse((self.folder / "hit").exists())

    def test_one_that_fails_hangs_or_is_missing_is_named_and_leaves_nothing(self):
        hook = self.folder / "hook"
        self.start(hooks={"start": [str(hook)], "timeout": "2s"})
        self.assertRegex(self.answer(self.place()), "hook start: cannot run .*: No such file")
        for attempt, body, cause in (
            (2, "sleep 600 & echo one; echo no image >&2; exit 3", "exit status 3: no image"),
            (3, "echo pulling; sleep 600", "it did not end within 2s, and was killed: pulling"),
        ):
            hook.write_text(f"#!/bin/sh\n{body}\n")
            hook.chmod(0o755)
            self.assertEqual(self.answer(self.place(attempt=attempt)), f"hook start: {cause}")
            self.assertEqual(self.cgroups(), [])

    def test_a_slow_start_is_pending_and_holds_up_neither_others_nor_its_release(self):
        self.start(
            hooks={"start": script("! grep -q slow || sleep 600"), "wait": script("sleep 600")}
        )
        slow = self.place(job="slow")
        self.agent.tell(slow)
        self.do(self.place())
        eventually(lambda: {"decision": slow["id"], "pending": True} in self.agent.said("ack"))
        self.do(self.command("release", job="slow"))
        self.assertIn("withdrawn", self.answer(slow))

    def test_a_failed_stop_is_no_ack(self):
        self.start(hooks={"stop": script(f"test -e {self.folder}/mended")})
        self.do(self.place())
        release = self.command("release")
        self.assertEqual(self.answer(release), "hook stop: exit status 1")
        self.assertTrue(self.cgroups())
        (self.folder / "mended").touch()
        self.do(release)
        self.assertEqual(self.cgroups(), [])

    def test_a_task_gets_its_grace_as_its_own_user(self):
        self.start(hooks=lab.process_hooks(self.folder, "nobody"))
        saved = self.folder / "saved"
        task = f"trap 'sleep 3; id -un >{saved}; exit' TERM; touch {saved}; sleep 600 & wait"
        self.do(self.place(*script(task)))
        eventually(saved.exists)
        self.do(self.command("release", grace="1m"))
        self.assertEqual((saved.read_text(), self.agent.said("finish")), ("nobody\n", []))


class Life(HostCase):
    def test_a_killed_agent_takes_up_its_tasks_and_their_results(self):
        self.start()
        runs, gate = self.folder / "runs", self.folder / "gate"
        task = f"echo >>{runs}; until test -e {gate}; do sleep 0.1; done; exit 7"
        commands = [self.do(self.place(*script(task))), self.do(self.place(job="k", links=["up0"]))]
        self.agent.stop(kill=True)
        gate.touch()
        self.agent.start()
        finish = {"job": "j", "task": 0, "attempt": 1}
        finish["error"] = "hook wait: exit status 1: the task's exit status is 7"
        self.assertEqual(eventually(lambda: self.agent.said("finish")), [finish])
        for command in commands:
            self.do(command)
        self.assertEqual(runs.read_text(), "\n")
        self.do(self.command("release", job="k"))
        eventually(lambda: not self.cgroups())
        self.assertNotIn("htb", self.network()[0])

    def test_it_removes_what_it_made_under_other_settings_and_outlasts_a_broken_wait_hook(self):
        before = self.network()
        self.start()
        self.do(self.place(links=["up0"], resources={"bandwidth": "1M"}))
        self.agent.stop()
        self.start(cgroup="off", links=[LINK | {"shape": False}], hooks={"wait": ["/missing"]})
        self.logged("hook wait: cannot run /missing: No such file or directory; still trying")
        self.assertEqual(self.agent.said("finish"), [])
        self.do(self.command("release"))
        self.assertEqual((self.network(), self.cgroups()), (before, []))

    def test_with_no_cgroup_the_hook_ends_a_stubborn_task(self):
        self.start(cgroup="off")
        pid = self.folder / "pid"
        self.do(self.place(*script(f"trap '' TERM; echo $$ >{pid}; exec sleep 600")))
        process = Path("/proc", eventually(lambda: pid.exists() and pid.read_text().strip()))
        self.do(self.command("release"))
        self.assertFalse(process.exists())

    def test_a_second_agent_and_a_damaged_state_are_refused(self):
        self.start()
        self.do(self.place())

        def refusal():
            done = subprocess.run(
                self.agent.command, capture_output=True, text=True, input="", check=False
            )
            self.assertEqual(done.returncode, 2)
            return done.stderr

        self.assertIn("another agent is using it", refusal())
        self.agent.stop()
        state = self.folder / f"{self.host}.state/state.json"
        whole = state.read_text()
        state.write_text(whole[:50])
        self.assertIn("state.json: it is damaged", refusal())
        self.assertEqual(state.read_text(), whole[:50])
        state.write_text(whole)
        self.agent.start()
        self.do(self.command("release"))

    def test_a_dry_run_changes_nothing(self):
        before = self.network()
        self.start("--dry-run")
        asked = {"cpu": "2", "bandwidth": "1M"}
        self.do(
            self.place(
                "touch", self.folder / "ran", links=["up0"], resources=asked, flow="10.9.0.5"
            )
        )
        for words in ("a CPU limit of 2", "limit 1-0 to 1M on up0", "run hook start", "10.9.0.5"):
            self.logged(words)
        self.assertEqual((self.network(), self.cgroups()), (before, []))
        self.assertEqual({one.suffix for one in self.folder.iterdir()}, {".yaml", ".log"})

    def test_each_missing_privilege_is_named_and_it_measures_on(self):
        # The user may not be allowed into the checkout.
        copy = self.folder / "weir-agent"
        copy.write_bytes(Path(lab.AGENT).read_bytes())
        copy.chmod(0o755)
        hooks = {name: ["/bin/true"] for name in ("start", "wait", "stop")}
        for settings, cause in (
            (
                {"state": "/run/closed"},
                "cannot keep its state in /run/closed/inner: Permission denied",
            ),
            ({}, "cannot make cgroup .*: Permission denied .the agent needs root"),
            ({"cgroup": "off"}, "take the address 10.9.0.5: .*the agent needs CAP_NET_ADMIN"),
        ):
            if "state" in settings:
                Path(settings["state"]).mkdir(0o700)
                settings["state"] += "/inner"
            agent = self.start(hooks=hooks, wrapper=AS_NOBODY, program=copy, **settings)
            self.assertRegex(
                self.answer(self.place(flow="10.9.0.5", attempt=next(self.ticks))), cause
            )
            eventually(lambda: "used_bps" in self.latest("links", LINK["name"]))
            agent.stop()
