"""A host with one interface and a peer at its other end, and commands for its agent."""

import itertools
import json
import tempfile
import unittest
from pathlib import Path

import lab
from rig import eventually

NUMBERS = itertools.count(1)
LINK = {"name": "up0", "bandwidth": "20M"}


class HostCase(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.folder.chmod(0o777)
        self.ticks = itertools.count(1)
        self.host, self.peer = self.add_host(), self.add_host()
        lab.cable(self.peer, "port1", self.host, "up0", 1)

    def add_host(self):
        number = next(NUMBERS)
        lab.add_host(f"host{number}", number)
        return f"host{number}"

    def start(self, *flags, hooks=None, **settings):
        hooks = lab.process_hooks(self.folder) | (hooks or {})
        usual = {"links": [LINK], "interval": "100ms", "flows": {"addresses": "10.9.0.0/24"}}
        self.agent = lab.Agent(
            self.folder, self.host, self.host, "--stdio", *flags, hooks=hooks, **(usual | settings)
        )
        self.addCleanup(self.agent.stop)
        return self.agent

    def command(self, kind, job="j", attempt=1, **fields):
        if isinstance(fields.get("spec"), dict):
            fields["spec"] = json.dumps(fields["spec"])
        body = {"job": job, "attempt": attempt, "node": self.host, **fields}
        return {"id": f"{next(self.ticks)}-0", "epoch": 1, kind: body}

    def answer(self, command):
        """Returns the error, or None."""

        def acks():
            mine = (ack for ack in self.agent.said("ack") if ack["decision"] == command["id"])
            return [ack for ack in mine if not ack.get("pending")]

        before = len(acks())
        self.agent.tell(command)
        return eventually(lambda: acks()[before:], f"an ack of {command}")[0].get("error")

    def place(self, *words, flow=None, **fields):
        spec = {"command": [str(word) for word in words or ("sleep", 600)]}
        return self.command("place", spec=spec | ({"flow": flow} if flow else {}), **fields)

    def do(self, command):
        self.assertIsNone(self.answer(command))
        return command

    def logged(self, words):
        eventually(lambda: words in self.agent.log.read_text(), words)

    def cgroups(self, name="*"):
        tops = Path("/sys/fs/cgroup"), *Path("/sys/fs/cgroup").iterdir()
        found = (one for top in tops for one in top.glob(f"{lab.CGROUP}/{self.host}/{name}"))
        return sorted({one.resolve() for one in found if one.is_dir()})

    def network(self, host=None):
        """All that an agent may change."""
        views = ("tc qdisc", "ip -4 address", "ip route", "nft list ruleset")
        return [lab.sh(*view.split(), host=host or self.host) for view in views]

    def latest(self, part, name):
        samples = reversed(self.agent.said("sample"))
        return next(
            (one for sample in samples for one in sample.get(part, []) if one["name"] == name), {}
        )
