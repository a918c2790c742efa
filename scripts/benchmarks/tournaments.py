"""Tournaments through the `lab` command: two jobs against one, the runner's memory, and reading standings."""

import json
import random
import subprocess
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import msgspec
import psutil

from lab.games.factorio.game import Factorio
from scripts.benchmarks.timing import LAB, seconds_of
from tournament.config.file import load_config
from tournament.config.stored import dump_config
from tournament.play.schedule import schedule
from tournament.records import MatchRecord, SeatOutcome
from tournament.run_folder.reader import EVENTS, RECORD, REPLAY, RESULTS
from tournament.run_folder.writer import claim


def write_config(folder: Path, players: int, settings: str) -> Path:
    tables = (f'[[players]]\nname = "p{n}"\nbaseline = "burner"' for n in range(players))
    (path := folder / "config.toml").write_text("\n".join([settings, *tables]))
    return path


def jobs(folder: Path) -> None:
    """One seat a match: a match of two seats already keeps two cores busy."""
    config = write_config(folder, 1, "rounds = 24")
    one, two = (seconds_of("run", config, "--jobs", count, "--out", folder / count) for count in "12")
    print(f"24 one-seat burner matches: {one:.1f} s with 1 job, {two:.1f} s with 2, {one / two:.2f} times as fast")


def memory(folder: Path) -> None:
    config = write_config(folder, 16, "rules.max_steps = 5")
    command = [*LAB, "run", str(config), "--out", str(folder / "run")]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as runner:
        assert runner.stderr
        process = psutil.Process(runner.pid)
        megabytes = [process.memory_info().rss / 1e6 for line in runner.stderr if line.startswith("[")]
    figures = ", ".join(f"{megabytes[played - 1]:.1f} MB after {played}" for played in (10, 40, 80, 118))
    print(f"The runner of a 16-player round robin of {len(megabytes)} five-step matches: {figures}")


def standings(folder: Path) -> None:
    """On stored matches with made-up scores, since playing so many would take hours."""
    game, rng = Factorio(), random.Random(0)
    config = load_config(write_config(folder, 16, "rounds = 84"), game)
    scheduled = schedule(config, game)
    seconds_of("match", "burner", "burner", "--steps", "1", "--out", folder / "sample")
    [sample] = (folder / "sample" / "matches").iterdir()
    with claim(folder / "run") as run:
        run.start(scheduled.plan, dump_config(config))
        for planned, match in zip(scheduled.plan.matches, scheduled.matches, strict=True):
            record = MatchRecord(
                planned=planned,
                engine=game.code_version(),
                aliases=match.aliases,
                clock=match.clock,
                rules=match.rules,
                seats=tuple(SeatOutcome(score=rng.gauss(90_000, 2_000), steps=30) for _ in match.players),
                finished_at=datetime.now(UTC),
            )
            path = run.start_match(planned.id)
            (path / RECORD).write_text(json.dumps(msgspec.to_builtins(record), indent=2))
            for name in (RESULTS, REPLAY, EVENTS):
                (path / name).hardlink_to(sample / name)
    seconds = min(seconds_of("standings", run.path) for _ in range(3))
    print(f"lab standings over {len(scheduled.matches):,} matches, intervals included: {seconds:.2f} s")


def small_standings(folder: Path) -> None:
    seconds_of("run", write_config(folder, 3, "rounds = 3\nrules.max_steps = 1"), "--out", folder / "run")
    seconds = min(seconds_of("standings", folder / "run") for _ in range(5))
    print(f"lab standings over a finished run of 9 matches on 3 seeds: {seconds:.2f} s")


def main() -> None:
    for benchmark in (jobs, memory, standings, small_standings):
        with tempfile.TemporaryDirectory() as folder:
            benchmark(Path(folder))
