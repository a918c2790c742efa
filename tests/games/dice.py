"""A whole game, written against `BaseGame` alone: each player throws a die three times."""

import random

from lab.games.base import BaseGame
from lab.replay.schema import RecordedSeat, Setting, Step, Task
from lab.replay.steps import as_event
from lab.replay.writer import encode_replay
from tournament.errors import choose
from tournament.game import Outcome
from tournament.records import SeatOutcome

LEAST_THROW = {"fair": 1, "loaded": 6}


class Dice(BaseGame):
    name = "dice"
    tasks = ("three_throws",)
    baselines = tuple(LEAST_THROW)
    deciding_code = ("tests/games/dice.py",)

    def resolve(self, config):
        for player in config.players:
            choose(f"players.{player.name}", "baseline", player.baseline or player.name, self.baselines)
        tasks = tuple(choose("tasks", "task", task, self.tasks) for task in config.tasks)
        return config.model_copy(update={"tasks": tasks, "world": self.name, "clock": "paused"})

    def fingerprint(self, player):
        return player.baseline

    async def play(self, match, folder, emit):
        luck, seats = random.Random(match.seed), []
        for slot, player in enumerate(match.players):
            steps, score = [], 0
            for number in range(3):
                score += (throw := luck.randint(LEAST_THROW[player.baseline], 6))
                steps.append(Step(step=number, code="throw()", output=f"threw a {throw}", score=score))
                emit(as_event(steps[-1], match.id, slot))
            seats.append(RecordedSeat(slot=slot, name=player.name, final_score=score, steps=steps))
        results = {"scores": [seat.final_score for seat in seats]}
        setting = Setting(match.world, match.seed, match.clock)
        (folder / "replay.json").write_bytes(encode_replay({}, setting, Task(match.task), {}, seats, results))
        return Outcome(tuple(SeatOutcome(score=seat.final_score, steps=3) for seat in seats), results)
