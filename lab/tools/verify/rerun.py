"""Plays the programs of a replay's seats again."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from lab.games.factorio.conditions import choose_conditions
from lab.games.factorio.config import Rules, parse_rules
from lab.games.factorio.game import Factorio
from lab.games.factorio.worlds import EMBEDDED, choose_world, unused_servers
from lab.games.registry import game_of_world
from lab.replay.schema import Replay
from lab.seat import TASK_KEYS, Conditions, Seat, SeatLost, SeatSpec
from lab.text import say
from lab.tools.verify.differences import Difference, number_difference
from lab.tools.verify.replaying import replay_steps
from lab.tools.verify.times import StepTimer, StepTimes, has_real_times
from tournament.concurrency import run_all
from tournament.errors import ConfigError, HostFault, LabError, choose


@dataclass(frozen=True)
class StepComparison:
    step: int | None  # None for the final score
    differences: list[Difference]
    refusals: list[str]  # what the world could not simulate
    times: StepTimes | None = None  # of a step from a real server, played again on the embedded engine

    @property
    def is_same(self) -> bool:
        return not (self.differences or self.refusals)


@dataclass(frozen=True)
class SeatComparison:
    steps: list[StepComparison]  # and last of all the final score
    recorded_score: float
    our_score: float

    @property
    def times(self) -> list[StepTimes]:
        return [step.times for step in self.steps if step.times]


def chosen_world(flag: str | None) -> str:
    try:
        return choose_world(flag)
    except ConfigError as error:
        raise LabError(f"--world: {error.problem}" if flag else str(error)) from None


def chosen_conditions(asked: str | None, replay: Replay, world: str) -> Conditions | None:
    if asked is None:
        return replay.lab.embedded_conditions if world == EMBEDDED else None
    try:
        return choose_conditions(asked, world)
    except ConfigError as error:
        raise LabError(f"--conditions: {error.problem}") from None


def is_from_another_engine(replay: Replay, world: str) -> bool:
    """Whether two versions of the embedded engine are being compared, which may be why they differ."""
    return replay.lab.world == world == EMBEDDED and replay.lab.code_version != Factorio().code_version()


async def rerun(
    replay: Replay, world: str, conditions: Conditions | None, confined: bool, on_step: Callable[[], None]
) -> list[SeatComparison]:
    """Under the replay's own conditions, unless others are given. Raises ConfigError if `world` lacks its rules."""
    spec = seat_spec(replay, world)
    spec = replace(
        spec, conditions=conditions or spec.conditions, confined=confined, as_league_server=replay.is_from_league
    )
    is_timed = world == EMBEDDED and has_real_times(replay)
    game = Factorio(unconfined=not confined)
    game.first_seed = spec.seed
    async with game:
        worlds, forks = game.worlds, await game.fork_server()
        for notice in unused_servers(world):
            say(notice)
        await worlds.prepare(world, 1)

        async def play(slot: int) -> SeatComparison:
            async with worlds.seats(world, 1) as (server,), await forks.open_seat(replace(spec, server=server)) as seat:
                return await _rerun_seat(replay, slot, seat, is_timed, on_step)

        try:
            return await run_all(map(play, range(len(replay.seats))))
        except (SeatLost, LabError) as lost:
            raise HostFault(f"a seat's world failed: {lost}") from None


def seat_spec(replay: Replay, world: str) -> SeatSpec:
    """The rules and the luck that the replay was played with."""
    if (game := game_of_world(replay.lab.world)) is not Factorio:
        raise ConfigError("lab.world", f"it was played on {game.name}, and only FLE's programs can be run again.")
    rules = parse_rules({key: value for key, value in replay.config.items() if key in Rules.model_fields}, world)
    return SeatSpec(
        task=choose("task.key", "task", replay.task.key, TASK_KEYS),
        seed=replay.lab.seed,
        clock=replay.lab.clock,
        game_speed=rules.game_speed,
        program_timeout_seconds=rules.program_timeout_seconds,
        conditions=replay.lab.embedded_conditions,
        fast=rules.fast,
    )


async def _rerun_seat(
    replay: Replay, slot: int, seat: Seat, is_timed: bool, on_step: Callable[[], None]
) -> SeatComparison:
    recorded, verdicts, timer = replay.seats[slot], [], StepTimer(replay)
    async for step in replay_steps(recorded.steps, seat):
        refusals = step.outcome.warnings if step.outcome.unreliable else []
        times = timer.times(step) if is_timed else None
        verdicts.append(StepComparison(step.recorded.step, step.differences, refusals, times))
        on_step()
    final = await seat.finish()
    differences = list(number_difference("score", recorded.final_score, final.score))
    verdicts.append(StepComparison(None, differences, final.warnings if final.unreliable else []))
    return SeatComparison(verdicts, recorded.final_score, final.score)
