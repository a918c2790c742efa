"""A run's steps as records for training: what the policy saw, what it sent, and what came of it."""

import json
from collections.abc import AsyncGenerator, Iterator
from contextlib import AsyncExitStack, closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from lab.games.factorio.game import Factorio
from lab.games.factorio.worlds import EMBEDDED
from lab.replay.reader import read_replay
from lab.replay.schema import RecordedSeat, Replay, Step
from lab.seat import SeatLost
from lab.tools.replay_files import replay_files
from lab.tools.verify.replaying import replay_steps
from lab.tools.workbench.opening import before_step
from tournament.errors import HostFault, LabError, choose
from tournament.events import StepPlayed
from tournament.records import Decision
from tournament.run_folder.reader import EVENTS, StoredRun


@dataclass(frozen=True)
class RecordedEpisode:
    """One seat of one match."""

    match: str
    replay: Replay
    slot: int
    decisions: dict[int, Decision]  # by step, with the exchanges that a replay leaves out

    @property
    def seat(self) -> RecordedSeat:
        return self.replay.seats[self.slot]


def episodes(path: Path, player: str | None) -> Iterator[RecordedEpisode]:
    """Of a run's finished matches, or of a match's folder or a replay. Each replay is read when its turn comes."""
    names: dict[str, None] = {}
    for match, file in replay_files(path):
        replay = read_replay(file)
        events = (
            StoredRun(file.parents[2]).steps(file.parent.name) if (file.parent / EVENTS).is_file() and match else []
        )
        for slot, seat in enumerate(replay.seats):
            names[seat.name] = None
            if player is None or seat.name.casefold() == player.strip().casefold():
                played = (event for event in events if isinstance(event, StepPlayed) and event.seat == slot)
                yield RecordedEpisode(
                    match, replay, slot, {step.step: step.decision for step in played if step.decision}
                )
    if player is not None:
        choose("--player", "player", player, names)


def only_episode(path: Path, player: str | None, why_one: str) -> RecordedEpisode:
    episode, *others = islice(episodes(path, player), 2)
    if others:
        names = ", ".join(seat.name for seat in episode.replay.seats)
        is_one_match = others[0].match == episode.match
        fix = f"Choose one with --player: {names}" if is_one_match else "Give the folder of one match"
        raise LabError(f"{path} has several episodes, and {why_one}. {fix}.")
    return episode


class Exporter:
    """A replay keeps no observations. Those of the embedded engine come from the cache, or are made again."""

    def __init__(self, confined: bool) -> None:
        self.inexact_steps = 0  # of the embedded engine, whose observation could not be made again
        self._game, self._is_entered = Factorio(unconfined=not confined), False
        self._running = AsyncExitStack()

    async def lines(self, episode: RecordedEpisode) -> AsyncGenerator[str, None]:
        replay, seat, before = episode.replay, episode.seat, None
        observations = self._observations(episode)
        try:
            for step in seat.steps:
                observation = await anext(observations, None)
                self.inexact_steps += observation is None and replay.lab.world == EMBEDDED
                fields = _fields(episode, step) | {"observation_is_exact": observation is not None}
                observation = observation or json.dumps(before and json.loads(before.scene_json()))
                yield f'{json.dumps(fields)[:-1]}, "observation": {observation}}}'
                before = step
        finally:
            await observations.aclose()

    async def aclose(self) -> None:
        await self._running.aclose()

    async def _observations(self, episode: RecordedEpisode) -> AsyncGenerator[str, None]:
        """The one before each step, for as long as the steps turn out as they were recorded."""
        if episode.replay.lab.world != EMBEDDED:
            return
        if not self._is_entered:
            await self._running.enter_async_context(self._game)
            self._is_entered = True
        opening = before_step(episode.replay, episode.slot, None).confined(self._game.confined)
        try:
            with closing(await self._game.resumable_seat(opening.spec, len(opening.moves))) as seat:
                yield seat.opening.observation_json
                async for step in replay_steps(episode.seat.steps, seat):
                    if step.differences:
                        return
                    yield step.outcome.observation_json
        except SeatLost as error:
            raise HostFault(f"The world that makes the observations failed: {error}") from None


def _fields(episode: RecordedEpisode, step: Step) -> dict[str, Any]:
    replay, seat = episode.replay, episode.seat
    decision = msgspec.to_builtins(episode.decisions.get(step.step, step.lab.decision))
    return {
        "match": episode.match,
        "task": replay.task.key,
        "seed": replay.lab.seed,
        "world": replay.lab.world,
        "conditions": replay.lab.embedded_conditions.name if replay.lab.world == EMBEDDED else None,
        "seat": episode.slot,
        "player": seat.name,
        "forks": seat.lab.forks,
        "final_score": seat.final_score,
        "step": step.step,
        "code": None if step.noop else step.code,
        "output": step.output,
        "error": step.error,
        "traceback": step.lab.traceback,
        "score": step.task_score,
        "fallback": step.lab.fallback,
        "exchanges": decision.pop("exchanges") if decision else [],
        "decision": decision,
    }
