"""A broker, processes of Weir and a fleet, all on loopback, for a scenario to mistreat."""

import json
import os
import random
import re
import signal
import subprocess
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import schema
from fleet import PARTITIONS, Fleet

# It only ends a scenario that would otherwise hang.
PATIENCE_S = 180

# Set on an interrupt, so that every thread ends what it has started.
ABANDONED = threading.Event()


class ScenarioError(Exception):
    pass


def pause(seconds: float) -> None:
    if ABANDONED.wait(seconds):
        raise KeyboardInterrupt


class Broker:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.address = ""

    def start(self) -> None:
        self.address = self._script("start").split()[-1]

    def stop(self) -> None:
        self._script("stop")

    def kill(self) -> None:
        os.kill(int((self._folder / "pid").read_text()), signal.SIGKILL)
        self.stop()

    def _script(self, command: str) -> str:
        done = subprocess.run(
            [schema.ROOT / "scripts/kafka", command],
            env={**os.environ, "WEIR_KAFKA_DIR": str(self._folder)},
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode != 0:
            raise ScenarioError(f"scripts/kafka {command}: {done.stderr}")
        return done.stdout


class Process:
    def __init__(self, weir: Path, config: Path, log: Path, environment: dict[str, str]) -> None:
        self.log = log
        with log.open("w") as output:
            self.child = subprocess.Popen(
                [weir, "run", "--config", config], stderr=output, env={**os.environ, **environment}
            )

    def epoch(self, shard: str) -> int:
        """The latest in which it has owned the shard, or 0."""
        found = re.findall(rf"ready: shard '{shard}', epoch (\d+)", self.log.read_text())
        return int(found[-1]) if found else 0

    def times_standing_by(self, shard: str) -> int:
        return self.log.read_text().count(f"standby: shard '{shard}'")


@dataclass(frozen=True)
class Setting:
    build: Path
    folder: Path  # For the configuration and the logs.
    broker: Broker
    seed: int
    short: bool


class Rig:
    def __init__(self, setting: Setting, prefix: str, shards: int = 0) -> None:
        self.setting = setting
        self.broker = setting.broker
        self.random = random.Random(setting.seed)
        self.processes: list[Process] = []
        self.due_notices: list[str] = []
        self.overruns: list[str] = []  # They fail the scenario once its topics have been judged.
        self.environment: dict[str, str] = {}
        self.folder = setting.folder / prefix
        self.folder.mkdir()
        parts = [f"s{index}" for index in range(shards)]
        self.names = [f"{prefix}.{part}" for part in parts] or [prefix]
        self._fleet: Fleet | None = None
        self._launched = 0
        kafka = {"brokers": self.broker.address, "prefix": prefix, "partitions": PARTITIONS}
        settings = {
            "kafka": {**kafka, "shards": parts} if parts else kafka,
            "journal": {"snapshot_interval": "2s"},
        }
        (self.folder / "weir.yaml").write_text(json.dumps(settings))

    @property
    def fleet(self) -> Fleet:
        if self._fleet is None:
            raise ScenarioError("the load has not begun")
        return self._fleet

    def begin(self, processes: int, rate: float) -> None:
        for _ in range(processes):
            self.launch()
        self.wait("an owner of each shard", lambda: all(self.epoch(name) for name in self.names))
        self._fleet = Fleet(self.broker.address, self.names, rate, self.setting.seed)
        self.wait_for_work()

    def launch(self) -> Process:
        self._launched += 1
        log = self.folder / f"{self._launched}.log"
        weir = self.setting.build / "weir"
        process = Process(weir, self.folder / "weir.yaml", log, self.environment)
        self.processes.append(process)
        return process

    def end(self, process: Process, how: signal.Signals) -> None:
        self.processes.remove(process)
        process.child.send_signal(how)
        status = process.child.wait(PATIENCE_S)
        if how == signal.SIGTERM and (status != 0 or "stopped\n" not in process.log.read_text()):
            raise ScenarioError(f"{process.log}: no clean stop; the exit status is {status}")

    def epoch(self, shard: str) -> int:
        return max((process.epoch(shard) for process in self.processes), default=0)

    def owner(self, shard: str) -> Process:
        return max(self.processes, key=lambda process: process.epoch(shard))

    def wait(self, what: str, test: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while not test():
            for process in self.processes:
                if process.child.poll() is not None:
                    raise ScenarioError(f"{process.log}: ended with {process.child.returncode}")
            if self._fleet is not None and self._fleet.failure is not None:
                raise self._fleet.failure
            if time.monotonic() > deadline:
                raise ScenarioError(f"waited in vain for {what}")
            pause(0.05)

    def wait_for_work(self) -> None:
        """Until each process has caught up, and each shard's present owner has placed tasks."""
        self.wait(
            "every process to follow the journal",
            lambda: all(
                process.epoch(name) or process.times_standing_by(name)
                for process in self.processes
                for name in self.names
            ),
        )
        shards = self.fleet.shards.values()
        self.wait("decisions", lambda: all(each.epoch == self.epoch(each.name) for each in shards))
        before = {each.name: each.places for each in shards}
        self.wait("places", lambda: all(each.places > before[each.name] for each in shards))

    def conclude(self) -> None:
        """Lets every job end and every record be taken, and stops Weir."""
        shards = self.fleet.shards.values()
        self.fleet.stop_submitting()
        self.wait("every job to end", lambda: not any(each.open_jobs for each in shards))
        self.fleet.fall_silent()
        self.wait("every pong", lambda: not any(each.open_pings for each in shards))
        for process in reversed(self.processes[:]):
            self.end(process, signal.SIGTERM)

    def close(self) -> None:
        for process in self.processes[:]:
            self.end(process, signal.SIGKILL)
        if self._fleet is not None:
            self._fleet.close()
