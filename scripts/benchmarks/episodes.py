"""Whole 30-step episodes through the real protocol, policy process included, once the fork server is up."""

import asyncio
import json
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil

from lab.games.factorio.game import Factorio
from tournament.config.model import Config, Player
from tournament.events import GameEvent, StepPlayed
from tournament.game import Match

SPRAWL = Player(name="sprawl", file=Path(__file__).with_name("sprawl_player.py"))
BASELINES = {name: Player(name=name, baseline=name) for name in ("idle", "handcraft", "burner", "engineer")}
EPISODES = (BASELINES["handcraft"], 3), (BASELINES["burner"], 5), (BASELINES["engineer"], 1), (SPRAWL, 1)  # how often


class Episode:
    """One player alone in open play."""

    def __init__(self, game: Factorio, player: Player, steps: int = 30) -> None:
        config = game.resolve(Config(players=(player,), rules={"max_steps": steps}))
        self._game = game
        self._match = Match("benchmark", config.tasks[0], 0, config.world, config.clock, config.rules, config.players)
        self._last_step = steps - 1
        self.megabytes = 0.0

    async def play(self) -> tuple[float, float]:
        """The seconds that it took, and that the league would have."""
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            await self._game.play(self._match, Path(folder), self._weigh)
            seconds = time.perf_counter() - start
            replay = json.loads(Path(folder, "replay.json").read_bytes())
        return seconds, replay["seats"][0]["lab"]["league_seconds"]

    def _weigh(self, event: GameEvent) -> None:
        """The private memory of the host, the program process and the policy, near the end."""
        if isinstance(event, StepPlayed) and event.step == self._last_step - 1:
            private = 0
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    private += process.memory_full_info().uss if process.pid != self._game.forks.pid else 0
            self.megabytes = max(self.megabytes, private / 1e6)


async def measure() -> None:
    async with Factorio() as game:
        await Episode(game, BASELINES["idle"], steps=1).play()
        for player, repeats in EPISODES:
            episode = Episode(game, player)
            timings = [await episode.play() for _ in range(repeats)]
            seconds, league_seconds = median(ours for ours, _ in timings), timings[0][1]
            print(
                f"{player.name:>10}: {seconds:.2f} s for the league's {league_seconds:,.0f} s,"
                f" {league_seconds / seconds:.0f} times its pace, {episode.megabytes:.0f} MB a seat"
            )


def main() -> None:
    asyncio.run(measure())
