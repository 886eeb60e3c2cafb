"""The API and the dashboard on a large simulated shard, beside a Weir that serves neither.

docs/performance.md has the method. The only argument is the number of nodes.
"""

import contextlib
import json
import os
import random
import re
import socket
import statistics
import sys
import tempfile
import threading
import time
from pathlib import Path

import rig
from browser_test import start_browser

SECRET = "the-benchmarks-own-secret"
SETTINGS = {"placement": {"ack_timeout": "1h"}, "channel": {"stale_after": "1h"}}
SETTINGS |= {"journal": {"snapshot_interval": "24h"}, "preemption": {"enabled": False}}
ROUTES = [
    *(
        "/v1/jobs/big",
        "/v1/jobs/big/explanation",
        "/v1/jobs/gang/explanation",
        "/v1/jobs",
        "/v1/links",
        "/v1/pools",
    ),
    *("/v1/nodes", "/v1/cards", "/v1/matrix", "/v1/overview", "/v1/heatmap", "/metrics"),
]
ROUNDS = 5


def fleet(nodes):
    chance = random.Random(1)
    for rack in range(nodes // 32 + 1):
        yield {"link": {"name": f"rack{rack}", "bandwidth": "1600G"}}
    for index in range(nodes):
        yield {"node": rig.node(f"n{index}", 8, f"rack{index // 32}")}
    for index in range(nodes):
        link = {"name": "eth0", "used_bps": chance.uniform(5e9, 95e9)}
        yield {"sample": {"node": f"n{index}", "links": [link]}}


def jobs(prefix, count):
    for index in range(count):
        resources = {"gpu": 0.25, "cpu": 1 + index % 4}
        job = {"job": f"{prefix}{index}", "pool": f"/team{index % 50}", "tasks": 10}
        yield {"submit": job | {"resources": resources}}


class Shard:
    """Drives a standalone Weir through its files alone, so that it need serve nothing."""

    def __init__(self, folder, listen):
        http = {"listen": listen, "tokens": [{"name": "bench", "role": "admin", "secret": SECRET}]}
        self.weir = rig.Weir(folder, token=SECRET, http=http, **SETTINGS)
        self.state = Path(folder) / "state"
        rig.eventually((self.state / "decisions.jsonl").exists)
        self.decisions = (self.state / "decisions.jsonl").open()
        self.unfinished = ""

    def send(self, events, places=0):
        """Returns the seconds until all is decided, and the ids of the places."""
        text = "".join(json.dumps(event) + "\n" for event in [*events, {"ping": "end"}])
        began, ids, ponged = time.monotonic(), [], False
        with (self.state / "events.jsonl").open("a") as file:
            file.write(text)
        while not ponged or len(ids) < places:
            time.sleep(0.01)
            lines, _, self.unfinished = (self.unfinished + self.decisions.read()).rpartition("\n")
            assert '"reject"' not in lines, lines[:1000]
            ids += re.findall(r'^\{"id":"([\d-]+)"[^{]*"place"', lines, re.MULTILINE)
            ponged |= '"pong"' in lines
        return time.monotonic() - began, ids

    def fill(self, nodes):
        self.send(fleet(nodes))
        _, ids = self.send(jobs("job", 2 * nodes), 20 * nodes)
        self.send({"ack": {"decision": one}} for one in ids)
        self.send([{"submit": {"job": "big", "resources": {"gpu": 8, "bandwidth": "99G"}}}])
        gang = {"tasks": nodes // 5, "min_tasks": nodes // 5, "after": [{"job": "big"}]}
        self.send([{"submit": {"job": "gang", "resources": {"gpu": 1, "bandwidth": "1G"}, **gang}}])

    def mebibytes(self):
        status = Path(f"/proc/{self.weir.process.pid}/status").read_text()
        return int(re.search(r"VmRSS:\s*(\d+)", status)[1]) // 1024

    def batch(self, name, count):
        """Microseconds a task, from its submit to its place."""
        seconds, _ = self.send(jobs(name, count), 10 * count)
        return seconds / count * 1e5


def fetch(weir, path, token=None):
    began = time.monotonic()
    with contextlib.closing(weir.send("GET", path, token=token)) as connection:
        response = connection.getresponse()
        size = len(response.read())
    assert response.status == (401 if token else 200), path
    return 1000 * (time.monotonic() - began), size


def read_heavily(weir):
    for path in ROUTES:
        fetch(weir, path)


def misbehave(weir, held):
    """A wrong token, a client that stalls for as long as it is let, and a body too large."""
    fetch(weir, "/v1/jobs", "a-wrong-token")
    head = f"POST /v1/events HTTP/1.1\r\nAuthorization: Bearer {SECRET}\r\n"
    for request in (head, head + "Content-Length: 99999999\r\n\r\n"):
        held.append(socket.create_connection(("127.0.0.1", weir.port)))
        held[-1].sendall(request.encode())
    while len(held) > 800:
        held.pop(0).close()
    time.sleep(0.004)


@contextlib.contextmanager
def meanwhile(act):
    done = threading.Event()

    def repeat():
        while not done.is_set():
            act()

    thread = threading.Thread(target=repeat)
    thread.start()
    yield
    assert thread.is_alive()
    done.set()
    thread.join()


def time_dashboard(weir):
    browser = start_browser()
    try:
        browser.set_window_size(1280, 1100)
        browser.get(f"{weir.url}/healthz")
        browser.execute_script("sessionStorage.setItem('weir-token', arguments[0])", SECRET)
        for view in ("", "jobs", "jobs/big", "links", "matrix"):
            browser.get("about:blank")
            began = time.monotonic()
            browser.get(f"{weir.url}/#/{view}")
            rig.eventually(lambda: browser.execute_script("return !!document.querySelector('td')"))
            print(f"Dashboard #/{view:<20} {1000 * (time.monotonic() - began):7.0f} ms to load")
            if (folder := os.environ.get("WEIR_SCREENSHOTS")) and not view:
                browser.save_screenshot(f"{folder}/large.png")
    finally:
        browser.quit()


def main(nodes):
    with contextlib.ExitStack() as stack:
        shards = {}
        for listen in ("off", "127.0.0.1:0"):
            shards[listen] = Shard(stack.enter_context(tempfile.TemporaryDirectory()), listen)
            stack.callback(shards[listen].weir.process.kill)
            shards[listen].fill(nodes)
        bare, serving = shards.values()
        weir = serving.weir
        rig.eventually(lambda: weir.get("/v1/overview")["running_tasks"] == 20 * nodes)
        print(f"{nodes} nodes, {20 * nodes} tasks. Resident: {bare.mebibytes()} MiB with", end=" ")
        print(f"http.listen off, {serving.mebibytes()} MiB with the API")
        for path in ROUTES:
            times, sizes = zip(*(fetch(weir, path) for _ in range(ROUNDS)), strict=True)
            print(
                f"{path:<28} {statistics.median(times):7.1f} ms, at most {max(times):7.1f}", end=""
            )
            print(f", {sizes[0]:>9} bytes")
        assert weir.get("/v1/jobs/big/explanation")["choice"]["fitting"] == 0
        assert weir.get("/v1/jobs/gang/explanation")["choice"]["together"] == nodes // 5
        time_dashboard(weir)

        held = []
        trials = {
            "http.listen off": (bare, lambda: time.sleep(0.1)),
            "with the API": (serving, lambda: time.sleep(0.1)),
            "and bad clients": (serving, lambda: misbehave(weir, held)),
            # They cost the machine the same, while another process is timed.
            "off, beside those": (bare, lambda: misbehave(weir, held)),
            "and constant reads": (serving, lambda: read_heavily(weir)),
        }
        costs = {name: [] for name in trials}
        for turn in range(ROUNDS):
            for name, (shard, act) in trials.items():
                with meanwhile(act):
                    costs[name].append(shard.batch(f"{name} {turn} ", max(nodes // 25, 1)))
        base = statistics.median(costs["http.listen off"])
        for name, all_costs in costs.items():
            cost = statistics.median(all_costs)
            print(f"Placing, {name:<23} {cost:7.1f} us a task ({cost / base:.2f}x)")


if __name__ == "__main__":
    main(int(sys.argv[1]))
