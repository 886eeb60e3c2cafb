#!/usr/bin/python3
"""The start, wait and stop hooks of weir-agent, for tasks that are plain programs.

    process.py USER FOLDER

A job's spec is {"command": [PROGRAM, ARGUMENT...]}, and its tasks run as USER. So whoever may
submit a job may run any program as that user. FOLDER keeps each task's process id and result.
"""

import fcntl
import json
import os
import pwd
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NoReturn

Task = dict[str, Any]


def launch(task: Task, user: str) -> subprocess.Popen[bytes]:
    account = pwd.getpwnam(user)
    spec = json.loads(task["spec"] or "{}")
    command = spec.get("command") if isinstance(spec, dict) else None
    if not command or not isinstance(command, list):
        raise ValueError('the spec must be like {"command": ["sleep", "60"]}')
    environment = {
        "PATH": os.defpath,
        "HOME": account.pw_dir,
        "CUDA_VISIBLE_DEVICES": ",".join(card["uuid"] for card in task["cards"] if card["uuid"]),
        "WEIR_INTERFACES": ",".join(task["interfaces"]),
        "WEIR_FLOW": task["flow"] or "",
    }
    environment |= {f"WEIR_{key.upper()}": str(task[key]) for key in ("id", "job", "task")}
    return subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        cwd="/",
        env=environment,
        user=account.pw_uid,
        group=account.pw_gid,
        extra_groups=[],
        process_group=0,
    )


def supervise(task: Task, user: str, record: IO[str], verdict: int) -> NoReturn:
    """Holds the record's lock until the task has ended. Closing `verdict` says that it began."""
    try:
        process = launch(task, user)
    except (KeyError, OSError, TypeError, ValueError) as error:
        os.write(verdict, f"{error}".encode())
        os._exit(1)
    signal.signal(signal.SIGTERM, lambda *_: os.killpg(process.pid, signal.SIGTERM))
    signal.signal(signal.SIGUSR1, lambda *_: os.killpg(process.pid, signal.SIGKILL))
    print(os.getpid(), file=record, flush=True)
    os.close(verdict)
    print(process.wait(), file=record, flush=True)
    os._exit(0)


def start(task: Task, user: str, path: Path) -> str | None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as record:
        fcntl.flock(record, fcntl.LOCK_EX)
        heard, verdict = os.pipe()
        if os.fork() == 0:
            supervise(task, user, record, verdict)
    os.close(verdict)
    return os.read(heard, 4096).decode() or None


def wait(path: Path) -> str | None:
    with path.open() as record:
        fcntl.flock(record, fcntl.LOCK_SH)
        status = record.read().split()[1:]
    if not status:
        return "the task was killed"
    return None if status == ["0"] else f"the task's exit status is {status[0]}"


def runs(record: IO[str]) -> bool:
    try:
        fcntl.flock(record, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    return False


def stop(path: Path, grace: float) -> str | None:
    with suppress(FileNotFoundError), path.open() as record:
        supervisor = record.readline()
        for order, patience in ((signal.SIGTERM, max(grace, 2)), (signal.SIGUSR1, 10)):
            with suppress(ProcessLookupError):
                if supervisor and runs(record):
                    os.kill(int(supervisor), order)
            end = time.monotonic() + patience
            while runs(record) and time.monotonic() < end:
                time.sleep(0.02)
        if runs(record):
            return "the task does not end"
        path.unlink()
    return None


def main() -> str | None:
    user, folder = sys.argv[1:]
    task = json.load(sys.stdin)
    path = Path(folder) / task["id"]
    if task["hook"] == "start":
        return start(task, user, path)
    if task["hook"] == "wait":
        return wait(path)
    return stop(path, task["grace_seconds"])


if __name__ == "__main__":
    sys.exit(main())
