"""Where a console starts: on a new world, or part-way through a replay."""

from dataclasses import dataclass, field

from lab.games.factorio.game import Factorio
from lab.games.factorio.worlds import EMBEDDED
from lab.games.registry import game_of_tasks
from lab.replay.schema import Replay
from lab.seat import SeatSpec
from lab.tools.verify.rerun import seat_spec
from tournament.errors import LabError


@dataclass(frozen=True)
class RecordedStep:
    code: str | None  # None is a step in which nothing ran
    think_seconds: int = 0


@dataclass(frozen=True)
class Opening:
    title: str = "a new world"
    spec: SeatSpec = field(default_factory=SeatSpec)
    moves: tuple[RecordedStep, ...] = ()
    score: float | None = None  # what the moves scored when they were recorded


def before_step(replay: Replay, seat: int, step: int) -> Opening:
    """The world that a replay's seat saw when it was asked for that step's program."""
    if (game := game_of_tasks([replay.task.key])) is not Factorio:
        raise LabError(f"The console runs FLE programs, and {replay.task.key} is played on {game.name}.")
    spec, recorded = seat_spec(replay, EMBEDDED), replay.seats[seat]
    steps = [each for each in recorded.steps if each.step < step]
    moves = tuple(RecordedStep(None if each.noop else each.code, each.lab.think_seconds) for each in steps)
    # In a throughput task the console shows the rate, which the league's steps do not hold.
    comparable = steps and not (replay.is_from_league and spec.task != SeatSpec.task)
    return Opening(f"{recorded.name}, before step {step}", spec, moves, steps[-1].task_score if comparable else None)
