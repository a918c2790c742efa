"""`lab tui` in a 200x50 pseudo-terminal: its first frame, and the time from a key to the answer on the screen."""

import json
import os
import pty
import select
import subprocess
import tempfile
import termios
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import psutil

from scripts.benchmarks.timing import LAB, seconds_of
from scripts.benchmarks.tournaments import write_config

STEPS, MACHINES, BELTS = 128, 1_000, 1_000
PATIENCE_SECONDS = 120


class Terminal:
    def __init__(self, descriptor: int, pid: int) -> None:
        self._descriptor, self._process = descriptor, psutil.Process(pid)

    def cpu_seconds(self) -> float:
        times = self._process.cpu_times()
        return times.user + times.system

    def seconds_until(self, text: str, keys: str = "") -> float:
        start, seen = time.perf_counter(), b""
        os.write(self._descriptor, keys.encode())
        while text.encode() not in seen:
            if time.perf_counter() - start > PATIENCE_SECONDS:
                raise SystemExit(f"The app never showed {text!r}.")
            seen = seen[-len(text.encode()) :] + self._read(0.1)
        return time.perf_counter() - start

    def watch(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            self._read(left)

    def report(self, what: str, presses: Sequence[tuple[str, str]]) -> None:
        """Each press is a key, and text that only its answer draws."""
        times = []
        for key, text in presses:
            self.watch(0.15)
            times.append(self.seconds_until(text, key) * 1000)
        times.sort()
        print(f"{what}: median {median(times):.0f} ms, 9 in 10 within {times[len(times) * 9 // 10]:.0f} ms")

    def _read(self, seconds: float) -> bytes:
        return os.read(self._descriptor, 1 << 20) if select.select([self._descriptor], [], [], seconds)[0] else b""


@contextmanager
def app(folder: Path, *files: str | Path, lab: Sequence[str] = LAB) -> Iterator[Terminal]:
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (50, 200))
    with subprocess.Popen([*lab, "tui", *files], cwd=folder, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        terminal = Terminal(ours, process.pid)
        try:
            yield terminal
        finally:
            os.write(ours, b"q")
            while process.poll() is None:
                terminal.watch(0.1)
            os.close(ours)
            os.close(theirs)


def large_replay(path: Path) -> Path:
    """Made up, for its many steps and machines. A different tenth of its machines stalls at each step."""

    def step(number: int) -> dict[str, object]:
        statuses = ["no_fuel" if (n + number) % 10 == 0 else "working" for n in range(MACHINES)]
        machines = [["stone-furnace", n % 40 * 3, n // 40 * 3, 0, status, 2, 2] for n, status in enumerate(statuses)]
        belts = [[n % 120 + 0.5, n // 120 * 3 + 1.5, 2] for n in range(BELTS)]
        code = f"place_entity(Prototype.StoneFurnace, position=Position(x={number}, y=0))\n" * 200
        return {"step": number, "score": number * 1e3, "code": code, "entities": machines, "belts": belts}

    seats = [{"name": "big", "final_score": 0, "steps": [step(number) for number in range(STEPS)]}]
    replay = {"format": "cogame-factorio-replay", "version": 1, "task": {"key": "open_play"}, "seats": seats}
    path.write_text(json.dumps(replay))
    return path


def played(folder: Path, policy: str) -> None:
    seconds_of("match", policy, "--out", policy, cwd=folder)
    with app(folder, folder / policy) as terminal:
        print(f"opening a match of {policy}: {terminal.seconds_until('Standings'):.2f} s")
        terminal.seconds_until("Step 29 of", "3}")
        terminal.report(
            "its step before, in Factory", [("4", "Stalled"), *(("[", f"step {n} ") for n in range(28, 9, -1))]
        )
        terminal.seconds_until("Step 29 of", "3}")
        terminal.watch(2)  # as someone reads the step
        print(f"the console at step 29 of {policy}: {terminal.seconds_until(' ready ', 'c'):.2f} s")
        terminal.seconds_until("", "\x1b")  # out of the editor, which would swallow the key that quits
        terminal.watch(0.5)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, starts = Path(name), []
        for _ in range(5):
            with app(folder) as terminal:
                starts.append((terminal.seconds_until("Press s"), terminal.cpu_seconds()))
        seconds, cpu = map(median, zip(*starts, strict=True))
        print(f"first frame: {seconds:.2f} s, {cpu:.2f} s of CPU")

        with app(folder, write_config(folder, 16, "")) as terminal:
            terminal.seconds_until("Press s")
            terminal.seconds_until(" left", "s")
            terminal.report("the pause key during a 120-match tournament", [("p", "PAUSED"), ("p", "PLAYING")] * 15)
            views = [("3", "Seats"), ("4", "Stalled"), ("2", "Standings")]
            terminal.report("changing view during it", views * 15)

        with app(folder, large_replay(folder / "replay.json")) as terminal:
            print(f"opening a {STEPS}-step replay of 2,000 entities: {terminal.seconds_until('Step 0 of'):.2f} s")
            terminal.report("its next step, in Steps", [("]", f"Step {n} of") for n in range(1, 41)])
            terminal.report(
                "its next step, in Factory", [("4", "Stalled"), *(("]", f"step {n} ") for n in range(41, 80))]
            )
            terminal.report("zooming its map", [("-", "Press 0 to see it all"), ("0", "─" * 24)] * 20)

        played(folder, "burner")
        played(folder, "engineer")
