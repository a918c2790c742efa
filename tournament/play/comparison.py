"""Plays two policies side by side, on one fresh seed after another, until a sequential test can choose."""

import asyncio
from collections import Counter
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Literal, get_args

from msgspec import Struct
from msgspec.structs import replace

from tournament.config.model import Config, Player
from tournament.config.stored import dump_config
from tournament.errors import LabError, unknown
from tournament.events import Emit, Event
from tournament.play.executor import Executor, usual_jobs
from tournament.play.runner import run_tournament
from tournament.play.seed_queue import SeedQueue, SeedResult
from tournament.records import PlannedMatch, SeatOutcome
from tournament.run_folder.writer import RunFolder
from tournament.statistics.sequential import BettingTest, Verdict, seeds_to_meet

Requirement = Literal["not-worse", "better"]

RAREST_FAILURE = 0.1  # with a requirement, enough seeds are played to meet a failure on this share of them
_MOST_AHEAD = 64  # pairs that are started before the ones that come first have ended
_TRIES = 3  # pairs in which a policy must get through a step, and the host through a match


class Comparison(Struct, frozen=True, kw_only=True):
    verdict: Verdict | Literal["failed"]
    problem: str  # why a policy failed, or else why the comparison did not pass though its verdict allows it
    passed: bool  # it meets the requirement, which by default is not to be worse
    new: str
    old: str
    task: str
    world: str
    alpha: float
    pairs: int
    wins: int
    ties: int
    losses: int
    new_mean: float | None
    old_mean: float | None
    progress: float  # towards a verdict, from 0 to 1
    faults: int  # pairs that the host or a partner's forfeit spoilt, which are left out
    folder: str
    unearned: dict[str, dict[str, int]]  # for each policy that got items from nothing, how many of each
    conditions: str = ""
    unplayed: int = 0  # pairs within its limit that have not been counted


def least_pairs(require: Requirement | None, alpha: float, max_pairs: int) -> int:
    """How many pairs come before any verdict. Raises LabError if the limit does not allow them."""
    if require is None:
        return 0
    if require not in get_args(Requirement):
        raise LabError(unknown("requirement", require, get_args(Requirement)))
    if (least := seeds_to_meet(RAREST_FAILURE, alpha)) > max_pairs:
        reason = f"it takes {least} seeds to meet a failure that comes on one seed in {1 / RAREST_FAILURE:.0f}"
        raise LabError(f"--require needs --max-pairs {least} or more, or a higher --alpha: {reason}.")
    return least


def one_side(config: Config, player: Player) -> Config:
    """What one of a comparison's two policies plays, with `player` in its place and without the other.

    In the built-in games seats do not meet, so a policy alone scores what it would beside its rival.
    """
    if game := config.game:
        players = (player, *config.players[game.compared :])
        return config.model_copy(update={"players": players, "game": game.model_copy(update={"compared": 1})})
    return config.model_copy(update={"players": (player,), "seats": 1})


async def run_comparison(
    config: Config,
    executor: Executor,
    folder: RunFolder,
    emit: Emit,
    on_pair: Callable[[Comparison], None] = lambda so_far: None,
    *,
    alpha: float,
    require: Requirement | None = None,
    jobs: int | None = None,
) -> Comparison:
    """`config` has one task and two players, the new one first, and then a hosted game's partners for both.

    Its rounds are the most pairs to play. Without `jobs`, a pair starts only once no verdict can come before it.
    """
    pairs = _Pairs(config, alpha, require, str(folder.path), on_pair)
    wait, jobs = None if jobs else pairs.wait_until_needed, jobs or usual_jobs(config, executor)

    def listen(event: Event) -> None:
        if not pairs.decided:
            emit(event)
            pairs.take(event)
            if pairs.decided:
                playing.cancel()

    playing = asyncio.create_task(run_tournament(config, executor, folder, listen, jobs=jobs, wait_until_needed=wait))
    try:
        await playing
    except asyncio.CancelledError:
        if not pairs.decided:
            raise
        _drop_unneeded_seeds(config, folder, pairs.last_seed)
    return pairs.comparison()


def _drop_unneeded_seeds(config: Config, folder: RunFolder, last_seed: int) -> None:
    """With them in its plan, the run would pass for an unfinished one."""
    plan = folder.plan()
    played = replace(plan, matches=tuple(match for match in plan.matches if match.seed <= last_seed))
    folder.start(played, dump_config(config.model_copy(update={"rounds": last_seed - config.seed + 1}), folder.path))


class _Pairs:
    """Counts each seed's pair of scores, until the test has a verdict."""

    def __init__(
        self,
        config: Config,
        alpha: float,
        require: Requirement | None,
        folder: str,
        on_pair: Callable[[Comparison], None],
    ) -> None:
        self._config, self._alpha, self._require, self._folder, self._on_pair = config, alpha, require, folder, on_pair
        self._new, self._old = (player.name for player in config.players[:2])
        self._least_pairs = least_pairs(require, alpha, config.rounds)
        self._test = BettingTest(alpha, self._least_pairs)
        # With too few pairs for any winner, the user is after an estimate, and gets them all.
        self._could_have_winner = self._test.could_differ_within(config.rounds)
        self._counted = asyncio.Event()
        self._due = SeedQueue()
        self._seats: dict[str, list[SeatOutcome]] = {self._new: [], self._old: []}
        self._unearned: dict[str, Counter[str]] = {name: Counter() for name in self._seats}
        self._faults = 0
        self.last_seed = config.seed - 1  # that has been counted

    @property
    def decided(self) -> bool:
        return self._test.verdict != "undecided" or bool(self._unmeasured()) or self._is_futile()

    async def wait_until_needed(self, planned: PlannedMatch) -> None:
        while self.decided or (ahead := planned.seed - self.last_seed) > self._test.pairs_needed(
            min(ahead, _MOST_AHEAD)
        ):
            self._counted.clear()
            await self._counted.wait()

    def take(self, event: Event) -> None:
        self._due.take(event)
        while not self.decided and (result := self._due.pop()):
            self._count(result)
            self._counted.set()

    def comparison(self) -> Comparison:
        test = self._test
        new_mean, old_mean = (fmean(seat.score for seat in seats) if seats else None for seats in self._seats.values())
        verdict = "same" if not self._due and 0 < test.ties == test.pairs else test.verdict
        failure = self._unmeasured() or ("" if verdict in ("better", "worse") else self._new_crashes())
        lower = verdict == "undecided" and test.differ and (new_mean or 0) < (old_mean or 0)
        problem = failure or f"{self._new} differs from {self._old}, and its mean is the lower." * lower
        allowed = verdict == "better" if self._require == "better" else verdict != "worse"
        return Comparison(
            verdict="failed" if failure else verdict,
            problem=problem,
            passed=allowed and not problem and not self._faults,
            new=self._new,
            old=self._old,
            task=self._config.tasks[0],
            world=self._config.world,
            conditions=self._config.conditions_name,
            alpha=self._alpha,
            pairs=test.pairs,
            wins=test.wins,
            ties=test.ties,
            losses=test.losses,
            new_mean=new_mean,
            old_mean=old_mean,
            progress=test.progress,
            faults=self._faults,
            unplayed=len(self._due),
            folder=self._folder,
            unearned={name: dict(items.most_common()) for name, items in self._unearned.items() if items},
        )

    def _count(self, result: SeedResult) -> None:
        self.last_seed = result.seed
        if not self._seats.keys() <= result.seats.keys():
            self._faults += 1
            return
        for name, seats in self._seats.items():
            seats.append(result.seats[name])
            self._unearned[name].update(seats[-1].unearned)
        self._test.add(self._seats[self._new][-1].score - self._seats[self._old][-1].score)
        self._on_pair(self.comparison())

    def _is_futile(self) -> bool:
        """Whether the pairs that are left can bring no verdict, whatever their scores."""
        test = self._test
        if not (self._due and self._could_have_winner) or test.ties == test.pairs or test.pairs < self._least_pairs:
            return False
        return not test.could_differ_within(len(self._due))

    def _unmeasured(self) -> str:
        """Why the scores are not those of the two policies, if they are not."""
        if self._faults >= _TRIES and not self._test.pairs:
            return f"The first {self._faults} pairs were all spoilt, so there is nothing to compare."
        tried_enough = self._test.pairs >= _TRIES or not self._due
        return next(
            filter(None, (why_unmeasured(name, seats, tried_enough) for name, seats in self._seats.items())), ""
        )

    def _new_crashes(self) -> str:
        """A policy that gains nothing and has begun to crash is not the same as it was."""
        new, old = (sum(seat.policy_failures > 0 for seat in seats) for seats in self._seats.values())
        if not new or old:
            return ""
        return f"{self._new} raised or exited in {new} of {self._test.pairs} pairs, and {self._old} in none."


def why_unmeasured(name: str, seats: Sequence[SeatOutcome], tried_enough: bool) -> str:
    """Why a policy's scores are not its own, if they are not."""
    if any(seat.cut_off for seat in seats):
        return f"{name} could no longer ask its model, so a stand-in played for it."
    if seats and tried_enough and not any(map(_played, seats)):
        cause = "got no program from a model" if seats[0].usage else "failed at every step"
        if all(seat.fallback_steps and not seat.steps for seat in seats):  # a hosted game reports no steps
            cause = "was played by a scripted fallback in every match, at least in part"
        elif all(seat.unreliable and not seat.steps for seat in seats):
            cause = f"has an unreliable score in every match ({seats[0].unreliable})"
        return f"{name} {cause}, so there is nothing to compare."
    return ""


def _played(seat: SeatOutcome) -> bool:
    """Whether the policy got anywhere by itself. A step that raised may have scored first."""
    failed_steps = seat.fallback_steps + (0 if seat.score else seat.error_steps)
    return seat.steps > failed_steps or not (failed_steps or seat.noop_steps or seat.policy_failures or seat.unreliable)
