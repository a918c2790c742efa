"""Times commands as a user runs them, start-up included."""

import resource
import subprocess
import sys
import time
from pathlib import Path

LAB = [sys.executable, "-m", "lab"]


def processor_seconds() -> float:
    """Of the commands that have ended."""
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def seconds_of(*arguments: str | Path, program: list[str] = LAB, cwd: Path | None = None) -> float:
    start = time.perf_counter()
    subprocess.run([*program, *arguments], check=True, capture_output=True, cwd=cwd)
    return time.perf_counter() - start
