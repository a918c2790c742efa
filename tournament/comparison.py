"""Plays two policies side by side, on one fresh seed after another, until a sequential test can choose."""

import asyncio
from collections import deque
from collections.abc import Callable
from statistics import fmean

from msgspec import Struct

from tournament.config.model import Config
from tournament.events import Emit, Event, MatchFaulted, MatchFinished, TournamentStarted
from tournament.executor import Executor
from tournament.records import Fixture
from tournament.run_folder.writer import RunFolder
from tournament.runner import run_tournament
from tournament.statistics.sequential import BettingTest, Verdict


class Comparison(Struct, frozen=True, kw_only=True):
    verdict: Verdict  # does `new` score higher than `old` on more seeds than it scores lower?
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
    faults: int  # pairs that the host spoilt, which are left out
    folder: str


async def run_comparison(
    config: Config,
    executor: Executor,
    folder: RunFolder,
    emit: Emit,
    on_pair: Callable[[Comparison], None] = lambda so_far: None,
    *,
    alpha: float,
    jobs: int | None = None,
) -> Comparison:
    """`config` has one task and two players, the new one first. Its rounds are the most pairs to play."""
    referee = _Referee(config, alpha, str(folder.path), on_pair)

    def listen(event: Event) -> None:
        if not referee.decided:
            emit(event)
            referee.hear(event)
            if referee.decided:
                playing.cancel()

    playing = asyncio.create_task(run_tournament(config, executor, folder, listen, jobs=jobs))
    try:
        await playing
    except asyncio.CancelledError:
        if not referee.decided:
            raise
    return referee.comparison()


class _Referee:
    """Takes pairs in scheduled order. Matches with a crash finish first, and would otherwise decide the test."""

    def __init__(self, config: Config, alpha: float, folder: str, on_pair: Callable[[Comparison], None]) -> None:
        self._config, self._alpha, self._folder, self._on_pair = config, alpha, folder, on_pair
        self._new, self._old = (player.name for player in config.players)
        self._test = BettingTest(alpha)
        self._due: deque[Fixture] = deque()
        self._ended: dict[str, MatchFinished | MatchFaulted] = {}
        self._scores: dict[str, list[float]] = {self._new: [], self._old: []}
        self._faults = 0

    @property
    def decided(self) -> bool:
        return self._test.verdict != "undecided"

    def hear(self, event: Event) -> None:
        match event:
            case TournamentStarted():
                self._due.extend(event.plan.matches)
            case MatchFinished() | MatchFaulted(retrying=False):
                self._ended[event.match] = event
        while not self.decided and self._due and self._due[0].id in self._ended:
            fixture = self._due.popleft()
            self._count(fixture, self._ended.pop(fixture.id))

    def comparison(self) -> Comparison:
        test, means = self._test, {name: fmean(scores) for name, scores in self._scores.items() if scores}
        tied_to_the_end = not self._due and test.ties > 0 and test.wins == test.losses == 0
        return Comparison(
            verdict="same" if tied_to_the_end else test.verdict,
            new=self._new,
            old=self._old,
            task=self._config.tasks[0],
            world=self._config.world,
            alpha=self._alpha,
            pairs=len(self._scores[self._new]),
            wins=test.wins,
            ties=test.ties,
            losses=test.losses,
            new_mean=means.get(self._new),
            old_mean=means.get(self._old),
            progress=test.progress,
            faults=self._faults,
            folder=self._folder,
        )

    def _count(self, fixture: Fixture, ending: MatchFinished | MatchFaulted) -> None:
        if isinstance(ending, MatchFaulted):
            self._faults += 1
            return
        for entrant, seat in zip(fixture.players, ending.seats, strict=True):
            self._scores[entrant.name].append(seat.score)
        self._test.add(self._scores[self._new][-1] - self._scores[self._old][-1])
        self._on_pair(self.comparison())
