"""One scheduled match, from its first attempt to its files in the run folder."""

import dataclasses
import traceback
from collections import Counter
from datetime import UTC, datetime

from msgspec.structs import replace

from tournament.concurrency import write_in_thread
from tournament.errors import ConfigError, HostFault, LabError
from tournament.events import (
    Emit,
    GameEvent,
    MatchFaulted,
    MatchFinished,
    MatchStarted,
    Notice,
    PolicyFailed,
    StepPlayed,
    Waiting,
)
from tournament.game import GAME, Edited, Match, Outcome, Versions
from tournament.play.executor import Executor
from tournament.play.schedule import version_of
from tournament.records import Fault, MatchRecord, PlannedMatch
from tournament.run_folder.writer import RunFolder


@dataclasses.dataclass
class Job:
    planned: PlannedMatch
    match: Match
    executor: Executor
    folder: RunFolder
    versions: Versions
    emit: Emit

    async def run(self) -> MatchFinished | MatchFaulted:
        """Emits all of the match's events but the last, which it returns."""
        retried = 0
        while isinstance(ending := await self._attempt(retried), MatchFaulted) and ending.retrying:
            self.emit(ending)
            retried += 1
        return ending

    async def _attempt(self, retried: int) -> MatchFinished | MatchFaulted:
        events: list[GameEvent] = []
        # An earlier version may fail only for lack of a file. It is then refused, and its traceback would mislead.
        held_back: list[PolicyFailed] = []

        def record(event: GameEvent | Waiting) -> None:
            if not isinstance(event, Waiting):
                events.append(replace(event, scene="") if isinstance(event, StepPlayed) else event)
            if isinstance(event, PolicyFailed) and self.match.players[event.seat].version is not None:
                held_back.append(event)
            else:
                self.emit(event)

        match = dataclasses.replace(
            self.match, budget=self.folder.ledger(self.match.limits).enter, is_retry=retried > 0
        )
        path = self.folder.start_match(self.match.id)
        self.emit(MatchStarted(match=self.match.id))
        try:
            self._check_versions()
            outcome = await self.executor.play(match, path, record)
            self._check_versions()
            # Before the match is stored, so that no result is ever kept without what its processes read.
            notices = await write_in_thread(self.versions.add, self.executor.game.pick(match), match, outcome)
            for failure in held_back:
                self.emit(failure)
            for notice in notices:
                self.emit(Notice(message=notice))
        except HostFault as error:
            fault, retries = Fault(str(error)), error.retries
        except LabError:
            raise
        except Exception as error:  # a bug that spoils one match should not cost the others
            fault, retries = Fault(f"{type(error).__name__}: {error}", traceback.format_exc()), HostFault.retries
        else:
            return await self._finish(outcome, events)
        await write_in_thread(self.folder.record_fault, self.match.id, fault, events)
        return MatchFaulted(match=self.match.id, message=fault.message, retrying=retried < retries)

    async def _finish(self, outcome: Outcome, events: list[GameEvent]) -> MatchFinished:
        failures = Counter(event.seat for event in events if isinstance(event, PolicyFailed))
        cut_off = {
            event.seat: event.decision.cause
            for event in events
            if isinstance(event, StepPlayed) and event.decision and event.decision.lasting
        }
        seats = tuple(
            replace(seat, policy_failures=failures[n], cut_off=cut_off.get(n)) for n, seat in enumerate(outcome.seats)
        )
        record = MatchRecord(
            planned=self.planned,
            engine=self.match.engine,
            aliases=self.match.aliases,
            clock=self.match.clock,
            rules=self.match.rules,
            conditions=self.match.conditions,
            seats=seats,
            finished_at=datetime.now(UTC),
            limits=self.match.limits,
        )
        await write_in_thread(self.folder.finish, record, outcome.results, events)
        return MatchFinished(match=self.match.id, seats=seats, reused_steps=outcome.reused_steps)

    def _check_versions(self) -> None:
        game, name = self.executor.game.pick(self.match), "The game"
        try:
            if game.code_version() != self.match.engine:
                raise Edited(name)
            self.versions.check(GAME, self.match.engine)
            for player in self.match.players:
                self.versions.check(name := player.name, version_of(player, game))
        except ConfigError:  # its file is gone
            raise Edited(name) from None
