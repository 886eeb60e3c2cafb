"""Weir's public schemas, compiled with protoc on import. The checker knows nothing else of Weir."""

import importlib
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, TypeAlias

ROOT = Path(__file__).resolve().parents[2]

# Generated at run time, so their fields are unknown to the type checker.
Message: TypeAlias = Any


def _compile(*names: str) -> list[Any]:
    schemas = ROOT / "schemas"
    with tempfile.TemporaryDirectory() as folder:
        sources = sorted(schemas.glob("weir/v1/*.proto"))
        subprocess.run(["protoc", f"-I{schemas}", f"--python_out={folder}", *sources], check=True)
        sys.path.insert(0, folder)
        modules = [importlib.import_module(f"weir.v1.{name}_pb2") for name in names]
        sys.path.remove(folder)
    return modules


events, decisions, journal = _compile("events", "decisions", "journal")

FINAL_STATES = frozenset(
    decisions.JobState.Value.Value(name) for name in ("SUCCEEDED", "FAILED", "CANCELLED", "DROPPED")
)
