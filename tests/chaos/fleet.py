"""Simulated users and agents, who keep every shard's cards full and answer every command."""

import heapq
import itertools
import random
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from confluent_kafka import Producer

import schema
from bookings import Attempt
from schema import Message
from topics import assign_all, reader

PARTITIONS = 3
NODES = 20
CARDS = 4
OPEN_JOBS = 80  # They ask for about twice the cards that there are, so some always wait.
REPORT_INTERVAL_S = 2.0


@dataclass
class Shard:
    name: str
    tasks: dict[str, set[Attempt]] = field(default_factory=dict)  # By node.
    released: set[Attempt] = field(default_factory=set)
    open_jobs: set[str] = field(default_factory=set)
    open_pings: set[str] = field(default_factory=set)
    epoch: int = 0  # Of the latest decision,
    epoch_seen_at: float = 0  # and when the first of that epoch arrived.
    places: int = 0
    notices: int = 0
    muted: str = ""  # This node sends no reports.


class Fleet:
    """Runs on its own thread. Each shard gets `rate` pings and samples a second, and jobs."""

    def __init__(self, broker: str, names: list[str], rate: float, seed: int) -> None:
        self.shards = {name: Shard(name) for name in names}
        self.failure: Exception | None = None
        self._rate = rate
        self._random = random.Random(seed)
        self._serial = itertools.count()
        self._due: list[tuple[float, int, Callable[[], None]]] = []
        self._submitting = True
        self._talking = True
        self._last_words = threading.Event()
        self._stopping = False
        self._producer = Producer(
            {
                "bootstrap.servers": broker,
                # In order, at least once. An idempotent producer may die with its broker.
                "max.in.flight": 1,
                "message.timeout.ms": 0,
                "linger.ms": 5,
                "reconnect.backoff.max.ms": 1000,
                "log_level": 0,
            }
        )
        self._consumer = reader(broker)
        assign_all(self._consumer, [f"{name}.decisions" for name in names])
        for shard in self.shards.values():
            self._register(shard)
        self._producer.flush()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def stop_submitting(self) -> None:
        self._submitting = False

    def fall_silent(self) -> None:
        """Sends a last ping to each partition, whose pong shows that all before it was taken."""
        self._talking = False
        self._last_words.wait(60)

    def close(self) -> None:
        self._stopping = True
        self._thread.join()
        self._consumer.close()

    def _run(self) -> None:
        try:
            while not self._stopping:
                for message in self._consumer.consume(500, 0.01):
                    if message.error() is None:
                        self._hear(schema.decisions.Decision.FromString(message.value()))
                while self._talking and self._due and self._due[0][0] <= time.monotonic():
                    heapq.heappop(self._due)[2]()
                if not self._talking and not self._last_words.is_set():
                    self._ping_every_partition()
                    self._last_words.set()
                self._producer.poll(0)
        except Exception as error:
            self.failure = error

    def _after(self, seconds: float, action: Callable[[], None]) -> None:
        heapq.heappush(self._due, (time.monotonic() + seconds, next(self._serial), action))

    def _send(self, shard: Shard, key: str, topic: str = "events", **payload: object) -> None:
        event = schema.events.Event(**payload)
        if event.HasField("report"):
            event.time.GetCurrentTime()
        # Producers repeat themselves, and that must change nothing.
        repeats = event.WhichOneof("payload") in ("submit", "ack") and self._random.random() < 0.03
        for _ in range(2 if repeats else 1):
            self._producer.produce(f"{shard.name}.{topic}", event.SerializeToString(), key)

    def _register(self, shard: Shard) -> None:
        for index in range(NODES):
            node = f"n{index}"
            shard.tasks[node] = set()
            cards = [{"name": f"gpu{card}", "path": ["eth0"]} for card in range(CARDS)]
            links = [{"name": "eth0", "bandwidth": "100G"}]
            self._send(shard, node, node={"name": node, "links": links, "cards": cards})
            self._after(
                self._random.uniform(0, REPORT_INTERVAL_S), partial(self._report, shard, node)
            )
        self._after(0, partial(self._use, shard))

    def _cut_off(self) -> bool:
        return len(self._producer) > 1000

    def _report(self, shard: Shard, node: str) -> None:
        self._after(REPORT_INTERVAL_S, partial(self._report, shard, node))
        if not self._cut_off() and node != shard.muted:
            tasks = [
                {"job": j, "task": t, "attempt": a} for j, _, t, a in sorted(shard.tasks[node])
            ]
            topic = "events" if node.endswith("1") else "metrics"  # Either may carry them.
            self._send(shard, node, topic, report={"node": node, "tasks": tasks})

    def _use(self, shard: Shard) -> None:
        self._after(self._random.expovariate(self._rate), partial(self._use, shard))
        if self._cut_off():
            return
        name = str(next(self._serial))
        shard.open_pings.add(name)
        self._send(shard, name, ping=name)
        node = f"n{self._random.randrange(NODES)}"
        link = {"name": "eth0", "used_bps": self._random.uniform(1e9, 2e9)}
        self._send(shard, node, "metrics", sample={"node": node, "links": [link]})
        if self._random.random() < 0.01:
            self._producer.produce(f"{shard.name}.events", b"\xff not an event", name)
        if self._submitting and len(shard.open_jobs) < OPEN_JOBS:
            self._submit(shard, f"job{name}")

    def _submit(self, shard: Shard, job: str) -> None:
        shard.open_jobs.add(job)
        resources = {"gpu": self._random.choice(["0.25", "0.5", "1", "2"])}
        tasks = self._random.randint(1, 3)
        self._send(shard, job, submit={"job": job, "tasks": tasks, "resources": resources})
        if self._random.random() < 0.1:
            cancel = partial(self._send, shard, job, cancel={"job": job})
            self._after(self._random.uniform(0, 3), cancel)

    def _ping_every_partition(self) -> None:
        places = itertools.product(self.shards.values(), ("events", "metrics"), range(PARTITIONS))
        for shard, topic, partition in places:
            ping = schema.events.Event(ping=f"last of {topic} {partition}")
            shard.open_pings.add(ping.ping)
            self._producer.produce(
                f"{shard.name}.{topic}", ping.SerializeToString(), partition=partition
            )

    def _hear(self, decision: Message) -> None:
        shard = self.shards[decision.shard]
        if decision.epoch > shard.epoch:
            shard.epoch_seen_at = time.monotonic()
            shard.epoch = decision.epoch
        if decision.HasField("pong"):
            shard.open_pings.discard(decision.pong)
        elif decision.status.state in schema.FINAL_STATES:
            shard.open_jobs.discard(decision.status.job)
        elif decision.HasField("notice"):
            shard.notices += 1
        elif decision.HasField("place"):
            shard.places += 1
            self._after(self._random.uniform(0, 0.5), partial(self._start, shard, decision))
        elif decision.HasField("release"):
            release = decision.release
            attempt = release.job, release.run, release.task, release.attempt
            shard.released.add(attempt)
            shard.tasks[release.node].discard(attempt)
            self._send(shard, release.node, ack={"decision": decision.id})

    def _start(self, shard: Shard, decision: Message) -> None:
        place = decision.place
        attempt = place.job, place.run, place.task, place.attempt
        if attempt in shard.released:
            return
        if self._random.random() < 0.02:
            self._send(shard, place.node, ack={"decision": decision.id, "error": "out of luck"})
            return
        shard.tasks[place.node].add(attempt)
        self._send(shard, place.node, ack={"decision": decision.id})
        self._after(self._random.uniform(0.3, 2), partial(self._finish, shard, place.node, attempt))

    def _finish(self, shard: Shard, node: str, attempt: Attempt) -> None:
        if attempt in shard.tasks[node]:
            shard.tasks[node].remove(attempt)
            job, _, task, number = attempt
            self._send(shard, node, finish={"job": job, "task": task, "attempt": number})
