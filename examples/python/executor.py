#!/usr/bin/env python3
"""Runs the tasks that Weir places on one node. A job's `spec` is a command, as a JSON list.

    executor.py BROKERS NODE

For a Weir with `kafka.format: json` and the prefix `weir`. Needs the package confluent-kafka.
Whoever may submit a job may run any command here. It forgets its tasks when it ends, and limits
nothing: docs/protocol.md has the duties of a real executor.
"""

import json
import subprocess
import sys
from typing import Any

from confluent_kafka import Consumer, Producer

Attempt = tuple[str, str, int, int]  # Job, run, task and attempt.


class Executor:
    def __init__(self, brokers: str, node: str) -> None:
        self.node = node
        self.producer = Producer({"bootstrap.servers": brokers, "enable.idempotence": True})
        self.running: dict[Attempt, subprocess.Popen[bytes]] = {}
        self.seen: set[Attempt] = set()  # A command may come twice.

    def send(self, **event: dict[str, Any]) -> None:
        self.producer.produce("weir.events", key=self.node, value=json.dumps(event))
        self.producer.flush()

    def take(self, decision: dict[str, Any]) -> None:
        kind = next((one for one in ("place", "release", "migrate") if one in decision), None)
        if kind is None or decision[kind]["node"] != self.node:
            return
        command = decision[kind]
        attempt = (command["job"], command.get("run", ""), command["task"], command["attempt"])
        error = ""
        if kind == "place" and attempt not in self.seen:
            try:
                self.running[attempt] = subprocess.Popen(json.loads(command.get("spec", "")))
            except (OSError, ValueError, TypeError, IndexError) as failure:
                error = f"cannot start the spec: {failure}"
        elif kind == "release" and attempt in self.running:
            self.running[attempt].kill()
            self.running.pop(attempt).wait()
        elif kind == "migrate" and command["step"] == "PRECOPY":
            error = "this executor cannot migrate"
        self.seen.add(attempt)
        self.send(ack={"decision": decision["id"], "error": error})

    def report_ended(self) -> None:
        for key, process in list(self.running.items()):
            if (status := process.poll()) is not None:
                del self.running[key]
                finish = dict(zip(("job", "run", "task", "attempt"), key, strict=True))
                self.send(finish=finish | {"error": f"exit status {status}" if status else ""})


def main(brokers: str, node: str) -> None:
    executor = Executor(brokers, node)
    decisions = Consumer(
        {
            "bootstrap.servers": brokers,
            "group.id": f"executor-{node}",  # Every node reads all decisions.
            "auto.offset.reset": "earliest",
            "isolation.level": "read_committed",  # Or it obeys decisions that were never made.
        }
    )
    decisions.subscribe(["weir.decisions"])
    while True:
        record = decisions.poll(0.2)
        if record is not None and not record.error():
            executor.take(json.loads(record.value()))
        executor.report_ended()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
