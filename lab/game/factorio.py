"""Factorio as the game that tournaments play. Importing this loads neither FLE nor aiohttp."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Self, get_args

from lab.game.config import EMBEDDED, parse_rules
from lab.game.policies.fingerprint import fingerprint
from lab.game.policies.sources import check_player
from lab.seat import OPEN_PLAY, TASK_KEYS, ClockMode, ForkServer
from tournament.config import Config, Player
from tournament.errors import ConfigError, choose
from tournament.events import GameEvent
from tournament.game import Match, Outcome

# The scale of a simple burner factory. Throughput tasks count against FLE's quota.
OPEN_PLAY_REFERENCE = 20_000.0
ITEM_QUOTA, FLUID_QUOTA = 16.0, 250.0
FLUID_TASKS = ("crude_oil_throughput", "petroleum_gas_throughput", "sufuric_acid_throughput")


class Factorio:
    """Implements `tournament.game.Game`."""

    async def __aenter__(self) -> Self:
        self._forks = await ForkServer().__aenter__()
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._forks.__aexit__(*exception)

    def resolve(self, config: Config) -> Config:
        settled = {
            "tasks": tuple(choose("tasks", "task", task, TASK_KEYS) for task in config.tasks or [OPEN_PLAY]),
            "world": _check_world(config.world or EMBEDDED),
            "clock": choose("clock", "clock", config.clock or "league", get_args(ClockMode)),
            "rules": parse_rules(config.rules).model_dump(),
            "players": tuple(check_player(player) for player in config.players),
        }
        return config.model_copy(update=settled)

    def fingerprint(self, player: Player) -> str:
        return fingerprint(player)

    def reference_score(self, task: str) -> float:
        if task == OPEN_PLAY:
            return OPEN_PLAY_REFERENCE
        return FLUID_QUOTA if task in FLUID_TASKS else ITEM_QUOTA

    async def play(self, match: Match, folder: Path, emit: Callable[[GameEvent], None]) -> Outcome:
        from lab.game.match import LocalMatch  # brings in aiohttp

        return await LocalMatch(match, folder, emit).play(self._forks)


def _check_world(world: str) -> str:
    if world.strip().casefold() == "docker" or re.search(r":\d+", world):
        raise ConfigError("world", f"{world!r} is not available in this version. Use {EMBEDDED!r}.")
    return choose("world", "world", world, [EMBEDDED])
