"""Fresh episodes through the real protocol, policy process included, once the fork server is up."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

HERE = Path(__file__).parent
Figures = dict[str, float]
TIMES = "seconds", "processor_seconds"


class Episode(NamedTuple):
    policy: str  # a baseline, or one of this folder's
    repeats: int = 1
    task: str = "open_play"
    steps: int = 30


EPISODES = {
    "handcraft": Episode("handcraft", 3),
    "burner": Episode("burner", 5),
    "burner-throughput": Episode("burner", 5, "iron_plate_throughput", 8),
    "engineer-throughput": Episode("engineer", 3, "iron_gear_wheel_throughput", 8),
    "engineer": Episode("engineer"),
    "sprawl": Episode("sprawl"),
    "touring": Episode("touring"),
    "belt-fed": Episode("belt_fed"),
    "building": Episode("building", 3, steps=12),
    "scanning": Episode("scanning", 3, steps=15),
    # Never profile these two. They show whether a gain holds for policies that it was not made for.
    "scripted-loops": Episode("scripted_loops", steps=15),
    "surveying": Episode("surveying", steps=15),
}
ON_BUILDING = "belt_fed", "building"


@contextmanager
def timer(python: Path, folder: Path, **options: str) -> Iterator[Callable[[Episode], Figures]]:
    """Plays episodes in the checkout of this Python, with the policies in `folder`. The options are `Lab.play`'s."""
    command = [str(python), "-P", str(HERE / "episode_timer.py")]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, cwd=folder) as process:

        def play(episode: Episode) -> Figures:
            assert process.stdin and process.stdout
            request = {"policy": f"{episode.policy}_player.py", "task": episode.task, "steps": episode.steps}
            print(json.dumps(request | options), file=process.stdin, flush=True)
            return dict(json.loads(process.stdout.readline() or sys.exit(f"{python} could not play {episode.policy}")))

        def play_with_start_up(episode: Episode) -> Figures:
            """A step of `idle` stands for what every match costs, such as starting the policy."""
            idle = Episode("idle", steps=1)
            _, start_up, figures = map(play, (idle, idle, episode))  # The first may start what the others then share.
            return figures | {f"net_{key}": figures[key] - start_up[key] for key in TIMES}

        yield play_with_start_up


def gather_policies(checkout: Path, folder: Path) -> None:
    """Copies this folder's policies and that checkout's baselines, so that every checkout plays the same code."""
    shutil.copytree(checkout / "players/engineer", folder / "engineer", ignore=shutil.ignore_patterns("__pycache__"))
    for policy in (*HERE.glob("*_player.py"), *checkout.glob("players/*_player.py")):
        shutil.copy(policy, folder)
    for source in folder.rglob("*.py"):
        source.write_text(source.read_text().replace("players.engineer", "engineer"))


def can_play(checkout: Path, episode: Episode) -> bool:
    return episode.policy not in ON_BUILDING or (checkout / "players/building").is_dir()


def summary(figures: Figures) -> str:
    return (
        "{seconds:.2f} s ({processor_seconds:.2f} s of processor; {net_seconds:.2f} s without the policy's start),"
        " {pace:.0f} times the pace of the league's"
        " {league_seconds:,.0f} s, {megabytes:.0f} MB a seat, score {score:,.0f}"
    ).format(**figures, pace=figures["league_seconds"] / figures["seconds"])


def main(arguments: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser("scripts/benchmark episodes", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="EPISODE", help=f"any of {', '.join(EPISODES)}; default: all")
    parser.add_argument("--against", type=Path, metavar="CHECKOUT", help="also time this checkout, by its own .venv")
    parser.add_argument("--conditions", default="league", help="for this checkout; the other plays under its default")
    parser.add_argument("--repeats", type=int, help="how often to play each; the median is shown")
    options = parser.parse_args(arguments)
    if unknown := sorted(set(options.names) - EPISODES.keys()):
        parser.error(f"there is no episode {unknown[0]}")
    other_python = options.against and options.against.absolute() / ".venv/bin/python"
    if other_python and not other_python.exists():
        parser.error(f"{other_python} is missing. Run scripts/lab in that checkout first.")

    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        gather_policies(options.against or HERE.parents[1], Path(folder))
        timers = [stack.enter_context(timer(Path(sys.executable), Path(folder), conditions=options.conditions))]
        if other_python:
            timers.append(stack.enter_context(timer(other_python, Path(folder))))
        for name in options.names or EPISODES:
            episode = EPISODES[name]
            if options.against and not can_play(options.against, episode):
                print(f"{name:>19}: left out, since the other checkout has no players.building")
                continue
            # The checkouts take turns, so that a change in the machine's load falls on both.
            rounds = [[play(episode) for play in timers] for _ in range(options.repeats or episode.repeats)]
            ours, *others = (
                {key: median(run[key] for run in runs) for key in runs[0]} for runs in zip(*rounds, strict=True)
            )
            print(f"{name:>19}: {summary(ours)}", flush=True)
            for theirs in others:
                print(f"{'against':>19}: {summary(theirs)}")
                for label, prefix in (("whole match", ""), ("without the start", "net_")):
                    wall, processor = (theirs[prefix + key] / ours[prefix + key] for key in TIMES)
                    print(f"{label:>19}: {wall:.2f} times as fast ({processor:.2f} by processor time)", flush=True)
