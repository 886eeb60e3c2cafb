"""What is done to Weir. Each scenario yields its figures, and the topics are judged afterwards."""

import os
import signal
import statistics
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import topics
from rig import Process, Rig, ScenarioError, pause

LONG_OUTAGE_S = 600
AFTER_KILL_S = 10
AFTER_STOP_S = 2


def _spread(what: str, seconds: list[float]) -> str:
    return (
        f"{what}: median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s, "
        f"of {len(seconds)}; load average {os.getloadavg()[1]:.1f}"
    )


def _timed(rig: Rig, what: str, seconds: list[float], limit: float) -> Iterator[str]:
    """Only the long form judges speed."""
    yield _spread(what, seconds)
    if not rig.setting.short and max(seconds) > limit:
        rig.overruns.append(f"a {what} took over {limit} s")


def _replace(rig: Rig, victim: Process, how: signal.Signals) -> float:
    """Seconds from the signal until an agent has a successor's decision from each of its shards."""
    shards = [rig.fleet.shards[name] for name in rig.names if rig.owner(name) is victim]
    epochs = {shard.name: victim.epoch(shard.name) for shard in shards}
    began = time.monotonic()
    rig.end(victim, how)
    rig.wait("a successor", lambda: all(shard.epoch > epochs[shard.name] for shard in shards))
    return max(shard.epoch_seen_at for shard in shards) - began


def _replace_owner(rig: Rig, how: signal.Signals) -> float:
    pause(rig.random.uniform(0.2, 2))
    seconds = _replace(rig, rig.owner(rig.names[0]), how)
    rig.launch()
    rig.wait_for_work()
    return seconds


def _kill_successor_too(rig: Rig) -> None:
    """The second blow falls about when the standby fences, claims and commits its first ticks."""
    rig.end(rig.owner(rig.names[0]), signal.SIGKILL)
    successor = rig.processes[0]
    rig.launch()
    pause(rig.random.uniform(5.9, 7.1))
    rig.end(successor, signal.SIGKILL)
    rig.launch()
    rig.wait_for_work()


def _restart_broker(rig: Rig, *, cleanly: bool) -> None:
    pause(rig.random.uniform(0, 2))
    if cleanly:
        rig.broker.stop()
    else:
        rig.broker.kill()
    rig.broker.start()
    # Members from before the restart linger in the group for a session.
    pause(0 if rig.setting.short else 10)
    rig.wait_for_work()


def crashes(rig: Rig) -> Iterator[str]:
    single, double, restarts = (2, 1, 1) if rig.setting.short else (36, 9, 3)
    blows = ["single"] * single + ["double"] * double + ["broker"] * restarts
    rig.random.shuffle(blows)
    rig.begin(processes=2, rate=100)
    seconds = []
    for index, blow in enumerate(blows):
        if blow == "single":
            seconds.append(_replace_owner(rig, signal.SIGKILL))
        elif blow == "double":
            _kill_successor_too(rig)
        else:
            _restart_broker(rig, cleanly=blows[:index].count("broker") % 2 == 1)
    yield f"{single + 2 * double} kills and {restarts} restarts of the broker"
    yield from _timed(rig, "take-over after kill -9", seconds, AFTER_KILL_S)


def handover(rig: Rig) -> Iterator[str]:
    rig.begin(processes=2, rate=100)
    rounds = 1 if rig.setting.short else 20
    seconds = [_replace_owner(rig, signal.SIGTERM) for _ in range(rounds)]
    yield from _timed(rig, "take-over after SIGTERM", seconds, AFTER_STOP_S)


def _freeze_owner(rig: Rig) -> None:
    name = rig.names[0]
    pause(rig.random.uniform(0.2, 2))
    frozen = rig.owner(name)
    epoch, stood_by = frozen.epoch(name), frozen.times_standing_by(name)
    frozen.child.send_signal(signal.SIGSTOP)
    rig.wait("a successor", lambda: rig.fleet.shards[name].epoch > epoch)
    frozen.child.send_signal(signal.SIGCONT)
    rig.wait("the woken owner to stand by", lambda: frozen.times_standing_by(name) > stood_by)
    # Time enough to join the group again, and to do harm.
    pause(3)
    rig.wait_for_work()
    # Every tick is of the latest claim's epoch, which the checker verifies.
    claims = [r.key for r in topics.read(rig.broker.address, f"{name}.journal") if not r.value]
    if f"process {frozen.child.pid} ".encode() in claims[-1] or rig.epoch(name) != epoch + 1:
        raise ScenarioError(f"{frozen.log}: the woken owner disturbed its successor")


def freeze(rig: Rig) -> Iterator[str]:
    rig.begin(processes=2, rate=100)
    rounds = 1 if rig.setting.short else 5
    for _ in range(rounds):
        _freeze_owner(rig)
    yield f"{rounds} owners frozen, replaced and woken; none published again"


def shards(rig: Rig) -> Iterator[str]:
    def evenly_shared() -> bool:
        return sorted(Counter(map(rig.owner, rig.names)).values()) == [2, 2, 2]

    rig.begin(processes=3, rate=10)
    seconds = []
    for victim in rig.processes[: 1 if rig.setting.short else 3]:
        rig.wait("two shards for each process", evenly_shared)
        rig.wait_for_work()
        seconds.append(_replace(rig, victim, signal.SIGKILL))
        rig.wait_for_work()
        rig.launch()
    rig.wait("two shards for each process", evenly_shared)
    yield from _timed(rig, "take-over of a killed process's shards", seconds, AFTER_KILL_S)


def kafka_outage(rig: Rig) -> Iterator[str]:
    rig.begin(processes=2, rate=10)
    pause(10)
    rig.broker.kill()
    pause(LONG_OUTAGE_S)
    rig.broker.start()
    yield _recover(rig, "Kafka")


def weir_outage(rig: Rig) -> Iterator[str]:
    rig.begin(processes=1, rate=10)
    pause(10)
    rig.end(rig.processes[0], signal.SIGKILL)
    pause(LONG_OUTAGE_S)
    rig.launch()
    yield _recover(rig, "Weir")


def _mute_a_node(rig: Rig) -> None:
    """The control: Weir is watching these nodes, and still notices one that does fall silent."""
    shard = rig.fleet.shards[rig.names[0]]
    rig.due_notices = ["NODE_SUSPECT n0", "NODE_BACK n0"]
    shard.muted = "n0"
    rig.wait("a silent node to be suspected", lambda: shard.notices > 0)
    shard.muted = ""
    rig.wait("the node to be taken back", lambda: shard.notices > 1)


def _recover(rig: Rig, what: str) -> str:
    began = time.monotonic()
    rig.wait_for_work()
    seconds = time.monotonic() - began
    # Longer than an ack may take, so that a time-out that the outage set going would show.
    pause(65)
    _mute_a_node(rig)
    return f"{what} away for {LONG_OUTAGE_S} s; placing again {seconds:.1f} s after its start"


def clock(rig: Rig) -> Iterator[str]:
    offset = rig.folder / "faketime"
    offset.write_text("+0")
    faketime = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"))
    rig.environment = {
        "LD_PRELOAD": f"{faketime} {rig.setting.build}/tests/chaos/libtimed_waits.so",
        "FAKETIME_TIMESTAMP_FILE": str(offset),
        "FAKETIME_CACHE_DURATION": "1",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
    }
    rig.begin(processes=1, rate=10)
    jumps = ["+30m", "-2d", "+0"]
    for jump in jumps:
        offset.with_suffix(".new").write_text(jump)
        offset.with_suffix(".new").replace(offset)
        pause(2 if rig.setting.short else 70)
        rig.wait_for_work()
    rig.wait("Weir to notice", lambda: "clock jumped" in rig.processes[0].log.read_text())
    if not rig.setting.short:
        _mute_a_node(rig)
    yield f"Weir's wall clock set to {', '.join(jumps)}"


@dataclass(frozen=True)
class Scenario:
    play: Callable[[Rig], Iterator[str]]
    shards: int = 0
    mostly_waits: bool = False  # Its long form runs beside the others, on a broker of its own.
    has_short_form: bool = True
    plants_faults: bool = False


SCENARIOS = {
    "freeze": Scenario(freeze, plants_faults=True),
    "handover": Scenario(handover),
    "shards": Scenario(shards, shards=6),
    "crashes": Scenario(crashes),
    "clock": Scenario(clock, mostly_waits=True),
    "kafka-outage": Scenario(kafka_outage, mostly_waits=True, has_short_form=False),
    "weir-outage": Scenario(weir_outage, mostly_waits=True, has_short_form=False),
}
