"""Factorio as the game that tournaments play.

The fork server should be launched first of all, since FLE takes longest to load. So each method imports
what it needs, and this module brings in neither pydantic nor aiohttp.
"""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from lab.seat import OPEN_PLAY, ForkServer, confinement_problem
from tournament.errors import LabError

if TYPE_CHECKING:
    from tournament.config.model import Config, Player
    from tournament.events import GameEvent
    from tournament.game import Match, Outcome

# Throughput tasks count against FLE's quota. Open play's scale is of a piece with those: the burner baseline
# scores about 23 times this, and 23 times the iron plate quota.
OPEN_PLAY_REFERENCE = 4_000.0
ITEM_QUOTA, FLUID_QUOTA = 16.0, 250.0
FLUID_TASKS = ("crude_oil_throughput", "petroleum_gas_throughput", "sufuric_acid_throughput")


class Factorio:
    """Implements `tournament.game.Game`, and `Games` for a caller that plays nothing else."""

    def __init__(self, unconfined: bool = False) -> None:
        self._confined = not unconfined

    async def __aenter__(self) -> Self:
        self.forks = await ForkServer().__aenter__()
        self._used = self._unloaded = False
        self._switching = asyncio.Lock()

        from lab.games.factorio.worlds import Worlds

        self.worlds = Worlds()
        return self

    async def __aexit__(self, *exception: object) -> None:
        try:
            if not self._unloaded:
                await self.forks.__aexit__(*exception)
        finally:
            await self.worlds.close()

    async def unload_if_unused(self) -> None:
        """End the fork server, which is launched before the game is known. A match of Factorio launches another."""
        async with self._switching:
            if not (self._used or self._unloaded):
                self._unloaded = True
                await self.forks.__aexit__()

    def pick(self, subject: Config | Match) -> Self:
        return self

    async def prepare(self, config: Config) -> None:
        """Raise LabError unless this machine can play the config. The first time, this may pull an image."""
        for player in config.players:
            if player.image:
                self.fingerprint(player)  # which needs the image
        await self._prepare(config.world, config.seats, config.players)

    def resolve(self, config: Config) -> Config:
        from lab.games.factorio.resolve import resolve

        return resolve(config)

    def notices(self, config: Config) -> list[str]:
        from lab.games.factorio.resolve import notices

        return notices(config)

    def fingerprint(self, player: Player) -> str:
        from lab.policy.version import fingerprint

        return fingerprint(player)

    def files(self, player: Player) -> list[Path]:
        from lab.policy.version import policy_files

        return policy_files(player)

    def engine(self) -> str:
        from lab.games.factorio.code_version import code_version

        return code_version()

    def variants(self) -> dict[str, dict[str, object]]:
        return {
            "open_play": {"tasks": [OPEN_PLAY], "seats": 2},
            "iron_plate_throughput": {"tasks": ["iron_plate_throughput"], "seats": 2},
            "solo": {"tasks": [OPEN_PLAY], "seats": 1},
        }

    def reference_score(self, task: str) -> float:
        if task == OPEN_PLAY:
            return OPEN_PLAY_REFERENCE
        return FLUID_QUOTA if task in FLUID_TASKS else ITEM_QUOTA

    async def play(self, match: Match, folder: Path, emit: Callable[[GameEvent], None]) -> Outcome:
        from lab.games.factorio.match import LocalMatch

        await self._prepare(match.world, len(match.players), match.players)
        return await LocalMatch(match, folder, emit, self._confined).play(self.forks, self.worlds)

    async def _prepare(self, world: str, seats: int, players: Sequence[Player]) -> None:
        if self._confined and (problem := confinement_problem()):
            raise LabError(problem)
        async with self._switching:
            self._used = True
            if self._unloaded:
                self.forks, self._unloaded = await ForkServer().__aenter__(), False
        if any(player.image for player in players):
            from lab.containers.policy import find_route

            await find_route(await self.worlds.docker())
        await self.worlds.prepare(world, seats)
