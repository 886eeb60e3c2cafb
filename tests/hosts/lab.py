"""Hosts in network namespaces, with real agents on them. It runs only under tests/hosts/run."""

import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import yaml

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
AGENT = os.environ["WEIR_AGENT"]
CGROUP = os.environ["WEIR_CGROUP"]
CONTROL = "10.200.0.1"  # Kafka's address, on a network that carries nothing else.
TRAFFIC = [sys.executable, str(HERE / "traffic.py")]


def sh(*words, host=None, **options):
    return subprocess.check_output(on(host, *words), text=True, **options)


def on(host, *words):
    enter = ["nsenter", f"--net=/run/netns/{host}"] if host else []
    return [*enter, *map(str, words)]


def ip(host, *lines):
    sh("ip", "-batch", "-", host=host, input="\n".join(lines))


def be_init():
    """Runs Python with this program's arguments, and reaps the orphans that tasks leave."""
    assert os.getpid() == 1
    sh("mount", "-t", "tmpfs", "lab", "/run")
    ip(None, "link set lo up", "link add control up type bridge")
    ip(None, f"address add {CONTROL}/16 dev control")
    child = os.spawnv(os.P_NOWAIT, sys.executable, [sys.executable, *sys.argv[1:]])
    while (ended := os.wait())[0] != child:
        pass
    sys.exit(os.waitstatus_to_exitcode(ended[1]))


def add_host(name, number):
    ip(None, f"netns add {name}")
    ip(None, f"link add c{number} up master control type veth peer name control netns {name}")
    address = f"address add 10.200.1.{number}/16 dev control"
    ip(name, "link set lo up", "link set control up", address)


def cable(one, port, other, interface, number):
    """`one` gets the address 10.1.NUMBER.1, and `other` 10.1.NUMBER.2."""
    ip(one, f"link add {port} up type veth peer name {interface} netns {other}")
    ip(one, f"address add 10.1.{number}.1/24 dev {port}")
    ip(other, f"link set {interface} up", f"address add 10.1.{number}.2/24 dev {interface}")


def shape(host, interface, rate, queue_bytes):
    limits = ["rate", f"{rate}bit", "burst", 5000, "limit", queue_bytes]
    sh("tc", "qdisc", "replace", "dev", interface, "root", "tbf", *limits, host=host)


def kafka(folder, action):
    settings = {"WEIR_KAFKA_DIR": str(Path(folder) / "kafka"), "WEIR_KAFKA_HOST": CONTROL}
    return sh(ROOT / "scripts/kafka", action, env=os.environ | settings).strip()


def process_hooks(folder, user="root"):
    hook = [str(ROOT / "examples/hooks/process.py"), user, str(folder / "tasks")]
    return {name: list(hook) for name in ("start", "wait", "stop")}


class Agent:
    """With `--stdio` among its flags, the test stands in for Weir."""

    def __init__(self, folder, name, host, *flags, wrapper=(), program=AGENT, **settings):
        self.name, self.events = name, []
        self.config, self.log = folder / f"{name}.yaml", folder / f"{name}.log"
        settings["node"] = {"name": name, **settings.get("node", {})}
        usual = {"state": f"{name}.state", "cgroup": f"{CGROUP}/{name}", "nvml": "off"}
        self.config.write_text(yaml.safe_dump(usual | settings))
        self.command = on(host, *wrapper, program, "--config", self.config, *flags)
        self.start()

    def start(self):
        with self.log.open("a") as log:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
            self.process = subprocess.Popen(self.command, text=True, **pipes)
        self.listener = threading.Thread(target=self.listen, daemon=True)
        self.listener.start()

    def listen(self):
        for line in self.process.stdout:
            self.events.append(json.loads(line))

    def stop(self, kill=False):
        self.process.kill() if kill else self.process.terminate()
        status = self.process.wait()
        self.listener.join()
        self.process.stdin.close()
        self.process.stdout.close()
        assert kill or status == 0, self.log.read_text()

    def tell(self, decision):
        print(json.dumps(decision), file=self.process.stdin, flush=True)

    def said(self, kind):
        assert self.process.poll() is None, self.log.read_text()
        return [event[kind] for event in list(self.events) if kind in event]

    def cost(self):
        """Seconds of CPU, and the most memory that it has had resident."""
        process = Path(f"/proc/{self.process.pid}")
        ticks = (process / "stat").read_text().rpartition(")")[2].split()[11:13]
        peak = (process / "status").read_text().partition("VmHWM:")[2].split()[0]
        return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK"), int(peak) * 1024
