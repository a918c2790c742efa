"""Where a world in hand starts: on a new map, or part-way through a replay."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self, cast, get_args

from lab.games.factorio.conditions import read_conditions
from lab.games.factorio.game import Factorio
from lab.games.factorio.worlds import EMBEDDED
from lab.games.registry import game_of_tasks
from lab.replay.reader import read_replay
from lab.replay.schema import Replay, Step
from lab.seat import OPEN_PLAY, TASK_KEYS, ClockMode, Move, SeatSpec
from lab.text import counted
from lab.tools.replay_files import only_replay_file
from lab.tools.verify.replaying import move_of
from lab.tools.verify.rerun import seat_spec
from lab.tools.workbench.sandbox import inventory_of
from tournament.errors import ConfigError, LabError, choose

MOST_THINK_SECONDS = 3600


@dataclass(frozen=True)
class Opening:
    title: str = "a new world"
    spec: SeatSpec = field(default_factory=SeatSpec)
    moves: tuple[Move, ...] = ()
    last_step: Step | None = None  # as it was recorded

    def confined(self, confined: bool) -> Self:
        return replace(self, spec=replace(self.spec, confined=confined))


def opening_of(
    replay: Path | None,
    *,
    task: str | None = None,
    seed: int | None = None,
    clock: str | None = None,
    conditions: object = None,
    seat: int | str | None = None,
    step: int | None = None,
    inventory: object = None,
) -> Opening:
    """From a user's arguments, of which None is the default."""
    if replay is None:
        if (seat, step) != (None, None):
            raise LabError("`seat` and `step` choose a place in a replay. Give the replay too.")
        task, seed = OPEN_PLAY if task is None else task, 0 if seed is None else seed
        return _new_world(task, seed, clock or "league", conditions, inventory)
    if any(each is not None for each in (task, seed, clock, conditions, inventory)):
        raise LabError("A replay has its own task, seed, clock, conditions and inventory. Leave those out.")
    if str(replay) in TASK_KEYS and not replay.exists():
        raise LabError(f"{replay} is a task, and no replay. Write task={str(replay)!r}.")
    recorded = read_replay(only_replay_file(replay))
    return before_step(recorded, _seat_number(recorded, seat or 0), step)


def _new_world(task: str, seed: int, clock: str, conditions: object, inventory: object) -> Opening:
    _check_game(str(task))
    if type(seed) is not int or not 0 <= seed < 2**32:
        raise ConfigError("seed", f"must be a whole number from 0 to {2**32 - 1:,}, not {seed!r}.")
    clock = cast(ClockMode, choose("clock", "clock", str(clock), get_args(ClockMode)))
    task = choose("task", "task", str(task), TASK_KEYS)
    items = None if inventory is None else inventory_of(inventory)
    return Opening(spec=SeatSpec(task, seed, clock, conditions=read_conditions(conditions), inventory=items))


def before_step(replay: Replay, seat: int, step: int | None) -> Opening:
    """The world that a replay's seat saw when it was asked for that step's program. None is after its last step."""
    _check_game(replay.task.key)
    spec, recorded = seat_spec(replay, EMBEDDED), replay.seats[seat]
    step = len(recorded.steps) if step is None else step
    if type(step) is not int or not 0 <= step <= len(recorded.steps):
        played = f"{recorded.name} played {counted(len(recorded.steps), 'step')}"
        raise ConfigError("step", f"{played}, so give a number from 0 to {len(recorded.steps)}, not {step!r}.")
    steps = recorded.steps[:step]
    moves = tuple(map(move_of, steps))
    # In a throughput task our score is the rate, which the league's steps do not hold.
    comparable = steps and not (replay.is_from_league and spec.task != SeatSpec.task)
    return Opening(f"{recorded.name}, before step {step}", spec, moves, steps[-1] if comparable else None)


def _seat_number(replay: Replay, seat: int | str) -> int:
    """`seat` is that number, or a player's name."""
    names = [each.name for each in replay.seats]
    if isinstance(seat, str):
        return names.index(seat if seat in names else choose("seat", "player", seat, names))
    if type(seat) is not int or not 0 <= seat < len(names):
        raise ConfigError("seat", f"the match has no seat {seat!r}. Its seats are {dict(enumerate(names))}.")
    return seat


def _check_game(task: str) -> None:
    if (game := game_of_tasks([task])) is not Factorio:
        raise LabError(f"A world in hand runs FLE programs, and {task} is played on {game.name}.")
