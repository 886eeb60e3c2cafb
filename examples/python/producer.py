#!/usr/bin/env python3
"""Registers a node with one GPU, submits a job for it, and prints each status until the job ends.

    producer.py BROKERS NODE JOB COMMAND...

For a Weir with `kafka.format: json` and the prefix `weir`. Needs the package confluent-kafka.
"""

import json
import sys
import uuid

from confluent_kafka import Consumer, Producer


def main(brokers: str, node: str, job: str, *command: str) -> int:
    run = uuid.uuid4().hex  # A run that has ended cannot be submitted again.
    submit = {"job": job, "run": run, "resources": {"gpu": 1}, "spec": json.dumps(command)}
    producer = Producer({"bootstrap.servers": brokers, "enable.idempotence": True})
    for key, event in [
        (node, {"node": {"name": node, "cards": [{"name": "gpu0"}]}}),
        (job, {"submit": submit}),
    ]:
        producer.produce("weir.events", key=key, value=json.dumps(event))
    if producer.flush(30) > 0:
        sys.exit(f"Kafka at {brokers} does not answer")

    decisions = Consumer(
        {
            "bootstrap.servers": brokers,
            "group.id": f"producer-{run}",
            "auto.offset.reset": "earliest",
            "enable.auto.commit": False,
            "isolation.level": "read_committed",  # Or it sees decisions that were never made.
        }
    )
    decisions.subscribe(["weir.decisions"])
    while True:
        record = decisions.poll(1)
        if record is None or record.error():
            continue
        decision = json.loads(record.value())
        news = decision.get("status") or decision.get("reject") or {}
        if news.get("run") == run:
            state = news.get("state", "REJECTED")
            print(state, news.get("message", ""), flush=True)
            if state not in ("WAITING", "RUNNING"):
                return 0 if state == "SUCCEEDED" else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if sys.argv[4:] else __doc__)
