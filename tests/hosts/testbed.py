"""Congests the links under three flows, and reports what each way of moving them loses.

                       +-- port1 -- h1 \\
                       +-- port2 -- h2  > weir: the dual-queue cutover
    sender -- gateway -+-- port3 -- h3 /
                       +-- port4 to port6 -- h4 to h6: replace the route, and drain
                       +-- port7 -- h7: static placement
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import lab
import traffic
from rig import Weir, eventually

LINK, FLOW_PACKETS = 10_000_000, 1000
LANES = {"weir": [1, 2, 3], "replace": [4, 5, 6], "static": [7]}
FLOWS = {lane: f"10.9.0.{number}" for number, lane in enumerate(LANES, 1)}
MOVING = ["weir", "replace"]
HOSTS = [number for numbers in LANES.values() for number in numbers]
POLICY = {"migration": {"interval": "200ms", "cooldown": "500ms"}}
COLUMNS = {
    "moves": "Moves",
    "aborts": "Aborts",
    "sent": "Sent",
    "lost": "Lost",
    "duplicated": "Duplicated",
    "reordered": "Reordered",
    "longest_gap_ms": "Longest gap",
    "mean_delay_ms": "Mean delay",
    "p99_delay_ms": "P99 delay",
}


def say(text):
    print(text, file=sys.stderr, flush=True)


class Testbed:
    def __init__(self, folder, options):
        self.folder, self.options = folder, options
        self.lay_cables()
        self.kafka = {"brokers": lab.kafka(folder, "start")}
        self.weir = Weir(folder, kafka=self.kafka, **POLICY).ready()
        self.agents = self.start_agents()
        self.submit_jobs()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        # A sender that waits for a processor makes gaps of its own.
        urgent = lab.on("sender", "nice", "-n", "-20", *lab.TRAFFIC)
        self.sender = subprocess.Popen(
            [*urgent, "send", str(FLOW_PACKETS), *FLOWS.values()], **pipes
        )
        self.flooder = subprocess.Popen([*urgent, "flood"], **pipes)
        eventually(
            lambda: len([one for one in folder.glob("*.packets") if one.stat().st_size]) == 3
        )

    def lay_cables(self):
        lab.add_host("gateway", 100)
        lab.add_host("sender", 101)
        lab.cable("gateway", "port0", "sender", "up0", 0)
        lab.ip("sender", "route add default via 10.1.0.1")
        lab.sh("tee", "/proc/sys/net/ipv4/ip_forward", host="gateway", input="1")
        for number in HOSTS:
            lab.add_host(f"h{number}", number)
            lab.cable("gateway", f"port{number}", f"h{number}", "up0", number)
            lab.ip(f"h{number}", f"route add default via 10.1.{number}.1")
            lab.shape("gateway", f"port{number}", LINK, self.options.queue)

    def start_agents(self):
        flows = {"addresses": "10.9.0.0/24", "patience": self.options.patience}
        flows["quiet"] = self.options.quiet
        agents = {}
        agents["gateway"] = lab.Agent(
            self.folder,
            "gateway",
            "gateway",
            kafka=self.kafka,
            register=False,
            interval=self.options.interval,
            links=[{"name": f"port{one}", "bandwidth": LINK, "shared": True} for one in HOSTS],
            flows=flows
            | {"routes": [{"node": f"h{one}", "via": f"10.1.{one}.2"} for one in HOSTS]},
        )
        for lane, numbers in LANES.items():
            for number in numbers:
                agents[number] = lab.Agent(
                    self.folder,
                    f"h{number}",
                    f"h{number}",
                    kafka=self.kafka,
                    # All hosts see the load of this one machine.
                    node={"labels": {"lane": lane}, "resources": {"cpu": 1024}},
                    links=[{"name": "up0", "bandwidth": "1G", "path": [f"port{number}"]}],
                    hooks=lab.process_hooks(self.folder / f"h{number}"),
                    flows=flows,
                )
        eventually(lambda: self.weir.get("/v1/links")["total"] == 2 * len(HOSTS), "the agents")
        return agents

    def submit_jobs(self):
        for lane, flow in FLOWS.items():
            spec = {"flow": flow, "command": [*lab.TRAFFIC, "receive", str(self.folder)]}
            spec["cutover"] = "replace" if lane == "replace" else "mirror"
            resources = {"cpu": 1, "bandwidth": FLOW_PACKETS * traffic.FRAME * 8}
            job = {"job": lane, "kind": "service", "selector": {"lane": lane}, "max_delay": "20ms"}
            job |= {"resources": resources, "migratable": lane in MOVING, "spec": json.dumps(spec)}
            self.weir.post(submit=job)
        eventually(lambda: self.weir.get("/v1/jobs", state="RUNNING")["total"] == len(FLOWS))

    def next_number(self):
        print(file=self.sender.stdin, flush=True)
        return int(self.sender.stdout.readline())

    def hosts_in_use(self):
        routes = json.loads(lab.sh("ip", "-json", "route", "show", "proto", 87, host="gateway"))
        return {route["dst"]: int(route["gateway"].split(".")[2]) for route in routes}

    def congest(self, hosts):
        addresses = [f"10.1.{number}.2" for number in hosts]
        print(self.options.load * LINK, *addresses, file=self.flooder.stdin, flush=True)

    def sagas(self, lane, state):
        return self.weir.get("/v1/migrations", job=lane, state=state, limit=1)["total"]

    def counts(self):
        return {lane: (self.sagas(lane, "DONE"), self.sagas(lane, "ABORTED")) for lane in LANES}

    def settle(self):
        self.congest([])
        eventually(lambda: not any(self.sagas(lane, "MOVING") for lane in MOVING), "the sagas")
        eventually(lambda: not any(queue["backlog"] for queue in self.queues()), "empty queues")
        time.sleep(1)

    def queues(self):
        return json.loads(lab.sh("tc", "-json", "-s", "qdisc", host="gateway"))

    def move_once(self):
        """Each lane gets the same congestion, on whichever link its flow is."""
        before = self.hosts_in_use()
        self.congest(before.values())
        time.sleep(self.options.hold)
        left = {(FLOWS[lane], before[FLOWS[lane]]) for lane in MOVING}
        eventually(lambda: left.isdisjoint(self.hosts_in_use().items()), "a move")
        self.settle()

    def move_to_nowhere(self):
        """The other ports send to a wrong address. Nothing counts that as an error."""
        used = self.hosts_in_use().values()
        for number in set(HOSTS) - set(used):
            wrong = f"10.1.{number}.2 dev port{number} lladdr 02:00:00:00:00:99 nud permanent"
            lab.ip("gateway", f"neighbour replace {wrong}")
        before = self.counts()

        def tried():
            # A spell that the queue can hold, so that any loss is the cutover's.
            self.congest(used)
            time.sleep(self.options.spell)
            self.settle()
            return all(self.counts()[lane] != before[lane] for lane in MOVING)

        eventually(tried, "a saga in each lane")

    def phase(self, steps):
        first, before = self.next_number(), self.counts()
        for step in steps:
            step()
        after = self.counts()
        sagas = {
            lane: {"moves": after[lane][0] - done, "aborts": after[lane][1] - aborted}
            for lane, (done, aborted) in before.items()
        }
        return range(first, self.next_number()), sagas

    def run(self):
        began, costs = time.monotonic(), {key: one.cost() for key, one in self.agents.items()}
        say(f"Congesting each flow's link {self.options.cutovers} times")
        phases = {"congestion": self.phase([self.move_once] * self.options.cutovers)}
        say("Breaking every other path, and congesting once more")
        phases["broken_path"] = self.phase([self.move_to_nowhere])
        seconds = time.monotonic() - began
        self.sender.communicate()
        time.sleep(1)  # For the receivers to write their notes.
        results = {
            name: {
                lane: sagas[lane] | traffic.account(self.folder, lane, numbers, FLOW_PACKETS)
                for lane in LANES
            }
            for name, (numbers, sagas) in phases.items()
        }
        results["agents"] = {
            agent.name: {
                "cpu_percent": 100 * (agent.cost()[0] - costs[key][0]) / seconds,
                "peak_mb": agent.cost()[1] / 1e6,
            }
            for key, agent in self.agents.items()
        }
        return results


def failures(results, options):
    moved, broken = results["congestion"]["weir"], results["broken_path"]["weir"]
    checks = {
        "Weir moved the flow too rarely": moved["moves"] >= options.cutovers,
        "the longest gap is over --max-gap": moved["longest_gap_ms"] < options.max_gap,
        "Weir lost packets under congestion": moved["lost"] == 0,
        "the saga did not abort on a broken path": broken["aborts"] > 0 == broken["moves"],
        "Weir lost packets on a broken path": broken["lost"] == 0,
        "the broken path lost nothing of the baseline": results["broken_path"]["replace"]["lost"],
    }
    return [text for text, holds in checks.items() if not holds]


def show(results):
    for phase in ("congestion", "broken_path"):
        print(
            f"\n{phase.replace('_', ' ').capitalize():<12}",
            *(f"{one:>11}" for one in COLUMNS.values()),
        )
        for lane, figures in results[phase].items():
            cells = (
                f"{figures[key]:.1f} ms" if "_ms" in key else f"{figures[key]:,}" for key in COLUMNS
            )
            print(f"{lane:<12}", *(f"{cell:>11}" for cell in cells))
    print()
    for name, cost in results["agents"].items():
        print(f"Agent {name:<8}{cost['cpu_percent']:5.2f}% of a core, {cost['peak_mb']:.1f} MB")


def main():
    parser = argparse.ArgumentParser(
        "scripts/testbed",
        description=__doc__.splitlines()[0],
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    parser.add_argument("--cutovers", type=int, default=20, help="rounds of congestion")
    parser.add_argument("--load", type=float, default=0.95, help="other traffic, as part of a link")
    parser.add_argument("--hold", type=float, default=3, help="seconds that each round lasts")
    parser.add_argument("--spell", type=float, default=1.2, help="the same, with broken paths")
    parser.add_argument("--queue", type=int, default=300_000, help="bytes that a port can hold")
    parser.add_argument("--interval", default="100ms", help="between the gateway's samples")
    parser.add_argument("--patience", default="2s", help="the agents' flows.patience")
    parser.add_argument("--quiet", default="500ms", help="the agents' flows.quiet")
    parser.add_argument("--max-gap", type=float, default=50, help="milliseconds that may pass")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    options = parser.parse_args()
    folder = Path(tempfile.mkdtemp())
    try:
        results = Testbed(folder, options).run()
        failed = failures(results, options)
    except AssertionError as error:
        results, failed = None, [str(error)]
    if results:
        print(json.dumps(results)) if options.json else show(results)
    for log in sorted(folder.glob("*.log")) if failed else []:
        say(f"\n{log.stem}:\n" + "\n".join(log.read_text().splitlines()[-8:]))
    return "\n".join(failed) or None


if __name__ == "__main__":
    sys.exit(main())
