"""One short match of a policy alone, played to see how it behaves."""

import asyncio
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lab.games.factorio.game import Factorio
from lab.games.factorio.match import FactorioMatch
from lab.games.factorio.records import SeatRecord
from lab.seat import ForkServer
from lab.seat.cache.seat import StepCache
from lab.tools.doctor import Finding
from lab.versions.earlier.refusal import refuse_if_not_as_it_was
from lab.versions.unseen import with_unseen
from tournament.events import GameEvent, PolicyFailed, StepPlayed, Waiting
from tournament.game import Match

RECONNECT_SECONDS = 10.0


@dataclass
class CheckedPlay:
    steps: list[StepPlayed] = field(default_factory=list)
    failures: list[PolicyFailed] = field(default_factory=list)  # during play
    late_failures: list[PolicyFailed] = field(default_factory=list)  # after `done`
    finished: bool = False  # the policy was there for `done`
    was_cut_short: bool = False  # by a slow reply, or a policy that did not reconnect
    seats: list[SeatRecord] = field(default_factory=list)


class Progress:
    """Hears how a check is getting on. This one does nothing with it."""

    def started(self, title: str, steps: int) -> None: ...

    def stepped(self, title: str, score: float) -> None: ...

    def ended(self, title: str) -> None: ...

    def estimated(self, findings: list[Finding]) -> None:
        """The forecast from the seeds that have ended, while others are still to come."""


class Trials:
    """Plays a check's matches in the order in which they are asked for, no more at once than `jobs`."""

    def __init__(self, game: Factorio, confined: bool, reply_seconds: float, jobs: int, progress: Progress) -> None:
        self.game, self.reply_seconds, self.progress = game, reply_seconds, progress
        self._confined, self._slots = confined, asyncio.Semaphore(jobs)

    async def play(self, title: str, match: Match, **options: Any) -> CheckedPlay:
        """`options` are those of `play_trial`."""

        def on_step(step: StepPlayed) -> None:
            self.progress.stepped(title, step.score)

        async with self._slots:
            self.progress.started(title, match.rules["max_steps"])
            try:
                return await play_trial(
                    self.game, match, self._confined, self.reply_seconds, on_step=on_step, **options
                )
            finally:
                self.progress.ended(title)


async def play_trial(
    game: Factorio,
    match: Match,
    confined: bool,
    reply_seconds: float,
    drop_after: int | None = None,
    as_league_server: bool = False,
    forks: ForkServer | None = None,
    cache: StepCache | None = None,
    on_step: Callable[[StepPlayed], None] = lambda step: None,
) -> CheckedPlay:
    """A reply that takes `reply_seconds` ends the trial. After step `drop_after` the server closes the socket."""
    trial, loop = CheckedPlay(), asyncio.get_running_loop()
    timers: list[asyncio.TimerHandle] = []

    def end_unless_reconnected() -> None:
        if connection.vacant.is_set():
            playing.cancel()

    def note(event: GameEvent | Waiting) -> None:
        if isinstance(event, PolicyFailed):
            (trial.failures if played.episode.result is None else trial.late_failures).append(event)
        if not isinstance(event, StepPlayed):
            return
        trial.steps.append(event)
        on_step(event)
        if event.think_seconds >= reply_seconds:
            playing.cancel()
        elif event.step == drop_after:
            connection.hang_up()
            timers.append(loop.call_later(RECONNECT_SECONDS, end_unless_reconnected))

    with tempfile.TemporaryDirectory(prefix="lab-check-") as folder:
        # With other `forks` the policy starts afresh too, so that its objects have other addresses.
        played = FactorioMatch(match, Path(folder), note, confined, None if forks else game.launchers)
        played.episode.as_league_server = as_league_server
        [connection] = played.episode.connections
        playing = asyncio.create_task(played.play(forks or game.forks, game.worlds, cache))
        try:
            await asyncio.wait([playing])
        finally:
            for timer in timers:
                timer.cancel()
            playing.cancel()
            await asyncio.wait([playing])
    trial.was_cut_short, trial.seats = playing.cancelled(), played.episode.seats
    if not playing.cancelled():
        inputs = playing.result().inputs  # which raises what spoilt the match
        if (player := match.players[0]).earlier_copy:
            refuse_if_not_as_it_was(player, with_unseen(inputs[player.name], player))
        trial.finished = not any(failure.fatal for failure in trial.failures)
    return trial
