"""Mistreats Weir on a real Kafka under load, and judges it by its topics. See docs/chaos.md."""

import argparse
import random
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import planted
import rules
import schema
import topics
from history import History, Violation, assemble
from rig import ABANDONED, Broker, Rig, ScenarioError, Setting
from scenarios import SCENARIOS, Scenario

MOST_SHOWN = 20


def undeserved(history: History, due_notices: list[str]) -> Iterator[Violation]:
    """This fleet answers every command and keeps reporting, so only a cancel releases."""
    causes = schema.decisions.ReleaseCause.Value
    for release in history.decisions("release"):
        if causes.Name(release.cause) != "CANCELLED":
            yield Violation("withdrawals", f"{release.job}: {causes.Name(release.cause)}")
    kinds = schema.decisions.NoticeKind.Value
    notices = [f"{kinds.Name(each.kind)} {each.node}" for each in history.decisions("notice")]
    if notices != due_notices:
        yield Violation("nodes", f"the notices are {notices}, and should be {due_notices}")
    if history.snapshots == 0:
        yield Violation("snapshots", "none was taken")


def judge(rig: Rig, scenario: Scenario) -> Iterator[str]:
    totals: Counter[str] = Counter()
    for name in rig.names:
        records = topics.read_shard(rig.broker.address, name)
        history = assemble(records)
        if violations := [*rules.check(history), *undeserved(history, rig.due_notices)]:
            lines = [f"{each.rule}: {each.message}" for each in violations[:MOST_SHOWN]]
            raise ScenarioError("\n  ".join([f"{len(violations)} violations in {name}", *lines]))
        totals["input records"] += len(records.inputs)
        totals["decisions"] += len(records.decisions)
        totals["places"] += sum(1 for _ in history.decisions("place"))
        totals["ticks"] += len(history.ticks)
        totals["epochs"] += history.ticks[-1].entry.epoch
        totals["snapshots"] += history.snapshots
        # These show that blows fell inside transactions.
        written = topics.read(rig.broker.address, f"{name}.journal", isolation="read_uncommitted")
        totals["aborted journal records"] += len(written) - len(records.journal)
        if scenario.plants_faults:
            if missed := planted.unnoticed_faults(records):
                raise ScenarioError(f"the checker missed {', '.join(missed)}")
            yield f"the checker caught all {len(planted.FAULTS)} planted faults"
    yield "no violation in " + ", ".join(f"{count:,} {what}" for what, count in totals.items())


def play(name: str, setting: Setting) -> bool:
    scenario = SCENARIOS[name]
    began = time.monotonic()
    rig = Rig(setting, name, scenario.shards)
    try:
        for line in scenario.play(rig):
            print(f"{name}: {line}", flush=True)
        rig.conclude()
        for line in judge(rig, scenario):
            print(f"{name}: {line}", flush=True)
        if rig.overruns:
            raise ScenarioError("; ".join(rig.overruns))
    except ScenarioError as error:
        print(f"FAILED {name}: {error}", flush=True)
        for log in sorted(rig.folder.glob("*.log"), key=lambda log: int(log.stem))[-3:]:
            print(f"==> {log} <==", *log.read_text().splitlines()[-MOST_SHOWN:], sep="\n")
        return False
    finally:
        rig.close()
    print(f"ok     {name} ({time.monotonic() - began:.0f} s)", flush=True)
    return True


def play_on_one_broker(names: list[str], options: argparse.Namespace, folder: Path) -> bool:
    broker = Broker(folder / f"kafka-{names[0]}")
    passed = True
    try:
        for name in names:
            broker.start()
            passed &= play(
                name, Setting(options.build, folder, broker, options.seed, options.short)
            )
    finally:
        broker.stop()
    return passed


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/chaos", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SCENARIO", help=", ".join(SCENARIOS))
    parser.add_argument("--short", action="store_true", help="a few rounds, and no long outage")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="of the blows")
    parser.add_argument("--build", type=Path, default=schema.ROOT / "build", help="its folder")
    options = parser.parse_args()
    if unknown := set(options.names) - SCENARIOS.keys():
        parser.error(f"no such scenario: {', '.join(sorted(unknown))}")
    options.names = list(dict.fromkeys(options.names)) or [
        name for name, each in SCENARIOS.items() if each.has_short_form or not options.short
    ]
    options.build = options.build.resolve()
    return options


def main() -> int:
    options = read_options()
    folder = Path(tempfile.mkdtemp(prefix="weir-chaos."))
    print(f"seed {options.seed}; logs and brokers in {folder}, which a failure leaves", flush=True)
    apart = [name for name in options.names if SCENARIOS[name].mostly_waits and not options.short]
    lanes = [[name] for name in apart]
    if busy := [name for name in options.names if name not in apart]:
        lanes.append(busy)
    with ThreadPoolExecutor(len(lanes)) as pool:
        try:
            results = list(pool.map(lambda lane: play_on_one_broker(lane, options, folder), lanes))
        finally:
            ABANDONED.set()
    if not all(results):
        return 1
    shutil.rmtree(folder)
    return 0


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(main())
