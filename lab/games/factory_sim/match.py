"""One match: every seat plays its own copy of the same scenes."""

from collections.abc import Sequence
from pathlib import Path

from lab.games.factory_sim.record import SeatResult
from lab.games.factory_sim.replay import replay_of, results
from lab.games.factory_sim.rules import SimRules
from lab.games.factory_sim.seat import SimSeat
from lab.games.factory_sim.simulator import sample_scene
from tournament.concurrency import run_all
from tournament.events import EmitGameEvent
from tournament.game import Match, Outcome
from tournament.run_folder.files import writing
from tournament.run_folder.reader import REPLAY


class FactorySimMatch:
    def __init__(self, match: Match, folder: Path, emit: EmitGameEvent) -> None:
        self._match, self._folder = match, folder
        rules = SimRules(**match.rules)
        self._scenes = [sample_scene(match.task, rules.split, number) for number in rules.scene_numbers(match.seed)]
        self.seats = [SimSeat(match, slot, self._scenes, emit) for slot in range(len(match.players))]

    async def play(self, confined: bool) -> Outcome:
        return self.store(await run_all(seat.play(confined) for seat in self.seats))

    def store(self, played: Sequence[SeatResult]) -> Outcome:
        with writing(self._folder):
            (self._folder / REPLAY).write_bytes(replay_of(self._match, self._scenes, played))
        outcomes = tuple(seat.outcome(each) for seat, each in zip(self.seats, played, strict=True))
        return Outcome(outcomes, results(self._match, played))
