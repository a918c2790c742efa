"""Plays the matches that a run folder lacks, several at a time."""

import asyncio
import os
import traceback
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from msgspec.structs import replace

from tournament.config import Config
from tournament.config_file import dump_config
from tournament.errors import ConfigError, HostFault, LabError
from tournament.events import (
    Emit,
    GameEvent,
    MatchFaulted,
    MatchFinished,
    MatchStarted,
    PolicyFailed,
    StandingsChanged,
    TournamentEnded,
    TournamentStarted,
)
from tournament.game import Game, Match, Outcome
from tournament.records import Fault, Fixture, MatchRecord
from tournament.schedule import schedule, version_of
from tournament.standings import Tally, unmet
from tournament.store import RunFolder


async def run_tournament(
    config: Config, game: Game, folder: RunFolder, emit: Emit, *, jobs: int | None = None, resume: bool = True
) -> TournamentEnded:
    """Play a resolved config on a game that has been entered. Cancelling keeps the finished matches."""
    scheduled = schedule(config, game)
    plan, tally, faults = scheduled.plan, Tally(scheduled.plan), []
    stored = {fixture.id: folder.ending(fixture) for fixture in plan.matches if resume}
    folder.start(plan, dump_config(config))
    emit(TournamentStarted(plan=plan, folder=str(folder.path)))
    missing = []
    for fixture, match in zip(plan.matches, scheduled.matches, strict=True):
        if isinstance(ending := stored.get(fixture.id), MatchFinished):
            tally.count(fixture, ending)
            emit(ending)
        else:
            missing.append(_Job(fixture, match, game, folder, emit))
    emit(StandingsChanged(rows=tally.rows()))

    async def work(queue: Iterator[_Job]) -> None:
        for job in queue:
            ending = await job.run()
            if isinstance(ending, MatchFaulted):
                faults.append(ending)
            tally.count(job.fixture, ending)
            emit(ending)
            emit(StandingsChanged(rows=tally.rows()))

    queue = iter(missing)
    try:
        async with asyncio.TaskGroup() as workers:
            for _ in range(min(jobs or default_jobs(config.seats), len(missing))):
                workers.create_task(work(queue))
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    ended = TournamentEnded(faults=len(faults), unmet=tuple(unmet(config.expect, tally.rows())))
    emit(ended)
    return ended


def default_jobs(seats: int) -> int:
    """A match for each core, but at most two seats for each: seats spend some of their time waiting."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(cores, 2 * cores // seats))


class _PolicyEdited(HostFault):
    """Retrying cannot help: the version that the match was scheduled for is gone."""


@dataclass
class _Job:
    fixture: Fixture
    match: Match
    game: Game
    folder: RunFolder
    emit: Emit

    async def run(self) -> MatchFinished | MatchFaulted:
        ending = await self._attempt(may_retry=True)
        if isinstance(ending, MatchFaulted) and ending.retrying:
            self.emit(ending)
            return await self._attempt(may_retry=False)
        return ending

    async def _attempt(self, *, may_retry: bool) -> MatchFinished | MatchFaulted:
        events: list[GameEvent] = []

        def record(event: GameEvent) -> None:
            events.append(event)
            self.emit(event)

        path = self.folder.begin(self.match.id)
        self.emit(MatchStarted(match=self.match.id))
        try:
            self._check_versions()
            outcome = await self.game.play(self.match, path, record)
            self._check_versions()
        except HostFault as error:
            fault = Fault(str(error))
            may_retry &= not isinstance(error, _PolicyEdited)
        except LabError:
            raise
        except Exception as error:  # a bug that spoils one match should not cost the others
            fault = Fault(f"{type(error).__name__}: {error}", traceback.format_exc())
        else:
            return await self._finish(outcome, events)
        await asyncio.to_thread(self.folder.fault, self.match.id, fault, events)
        return MatchFaulted(match=self.match.id, message=fault.message, retrying=may_retry)

    async def _finish(self, outcome: Outcome, events: list[GameEvent]) -> MatchFinished:
        failures = Counter(event.seat for event in events if isinstance(event, PolicyFailed))
        seats = tuple(replace(seat, policy_failures=failures[n]) for n, seat in enumerate(outcome.seats))
        record = MatchRecord(
            fixture=self.fixture,
            clock=self.match.clock,
            rules=self.match.rules,
            seats=seats,
            finished_at=datetime.now(UTC),
        )
        # In a thread, because a slow disk would otherwise count as other matches' think time.
        await asyncio.to_thread(self.folder.finish, record, outcome.results, events)
        return MatchFinished(match=self.match.id, seats=seats)

    def _check_versions(self) -> None:
        for player, entrant in zip(self.match.players, self.fixture.players, strict=True):
            with suppress(ConfigError):  # its file is gone
                if version_of(player, self.game) == entrant.version:
                    continue
            raise _PolicyEdited(f"{player.name} was edited during the run. Resume to play the new version.")
