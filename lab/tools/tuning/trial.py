"""Plays one set of values on the search's seeds, until it has played them all or is hopeless."""

import asyncio
from collections.abc import Callable, Sequence
from math import sqrt
from pathlib import Path
from statistics import fmean, stdev

from msgspec.structs import replace

from lab.tools.tuning.record import Trial, trial_folder
from tournament.budget import Ledger
from tournament.config.model import Config
from tournament.errors import LabError
from tournament.events import Emit, Event
from tournament.play.comparison import why_unmeasured
from tournament.play.executor import Executor
from tournament.play.runner import run_tournament
from tournament.play.seed_queue import SeedQueue, SeedResult
from tournament.records import Limits, SeatOutcome
from tournament.run_folder.files import writing
from tournament.run_folder.writer import RunFolder

_STANDARD_ERRORS = 2


def is_hopeless(scores: Sequence[float], best: Sequence[float]) -> bool:
    """Whether they trail the best trial's on the same seeds by more than the seeds' own spread explains."""
    return len(best) > 1 and gain_over(scores, best) < -_STANDARD_ERRORS * stdev(best) / sqrt(len(scores))


def gain_over(scores: Sequence[float], best: Sequence[float]) -> float:
    return fmean(scores) - fmean(best[: len(scores)])


class TrialRun:
    """`config` has the trial's player first, and a round for each seed."""

    def __init__(self, earlier: Trial, config: Config, best: Callable[[], Trial | None]) -> None:
        """`earlier` is the trial as the run folder has it. Its scores count only if its matches are still valid."""
        self.trial = Trial(number=earlier.number, params=earlier.params)
        self._dropped_after = len(earlier.scores) if earlier.state == "dropped" else None
        self._config, self._best = config, best
        self._name = config.players[0].name
        self._due = SeedQueue()
        self._seats: list[SeatOutcome] = []

    async def play(self, executor: Executor, run: RunFolder, emit: Emit, jobs: int) -> Trial:
        """Raises LabError if a stand-in played for the policy, or if the defaults fail at every step."""
        go = asyncio.Event()
        go.set()

        def listen(event: Event) -> None:
            if go.is_set():
                emit(event)
                self._take(event)
                if self.trial.state in ("dropped", "spoilt"):
                    go.clear()
                    playing.cancel()

        folder = _TrialFolder(trial_folder(run.path, self.trial.number), run)
        playing = asyncio.create_task(run_tournament(self._config, executor, folder, listen, jobs=jobs, go=go))
        try:
            await playing
        except asyncio.CancelledError:
            if go.is_set() or (task := asyncio.current_task()) is None or task.cancelling():
                raise
        if problem := why_unmeasured(self._name, self._seats, tried_enough=self.trial.number == 1):
            raise LabError(f"{problem} See why with `lab match`.")
        return self.trial

    def _take(self, event: Event) -> None:
        self._due.take(event)
        while self.trial.state == "playing" and (result := self._due.pop()):
            self._count(result)

    def _count(self, result: SeedResult) -> None:
        if (seat := result.seats.get(self._name)) is None:
            self.trial = replace(self.trial, state="spoilt")
            return
        self._seats.append(seat)
        scores = (*self.trial.scores, float(seat.score))
        self.trial = replace(self.trial, scores=scores, crashes=sum(seat.policy_failures > 0 for seat in self._seats))
        if self.trial.number > 1 and seat.forfeited:
            self.trial = replace(self.trial, state="dropped")
        elif not self._due:
            self.trial = replace(self.trial, state="finished")
        elif len(scores) == self._dropped_after if result.stored else self._is_hopeless():
            self.trial = replace(self.trial, state="dropped")

    def _is_hopeless(self) -> bool:
        """The defaults never are: every gain is measured from them."""
        best = self._best()
        return self.trial.number > 1 and best is not None and is_hopeless(self.trial.scores, best.scores)


class _TrialFolder(RunFolder):
    """Spends from the tuning's cap on models, and not from one of its own."""

    def __init__(self, path: Path, tuning: RunFolder) -> None:
        super().__init__(path)
        self._tuning = tuning
        with writing(path):
            path.mkdir(parents=True, exist_ok=True)

    def ledger(self, limits: Limits) -> Ledger:
        return self._tuning.ledger(limits)
