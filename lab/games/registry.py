"""The one place that decides which game a config or a match is for. As light to import as `lab.games.factorio.game`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self

from lab.games.factorio.game import Factorio
from lab.games.factory_sim.game import ToolPlay, is_tool_play

if TYPE_CHECKING:
    from tournament.config.model import Config
    from tournament.game import Game, Match


class Games:
    """Implements `tournament.game.Games`."""

    def __init__(self, unconfined: bool = False) -> None:
        self._factorio, self._tool_play = Factorio(unconfined), ToolPlay(unconfined)

    async def __aenter__(self) -> Self:
        await self._factorio.__aenter__()
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._factorio.__aexit__(*exception)

    async def prepare(self, config: Config) -> None:
        game = self.pick(config)
        if game is not self._factorio:
            await self._factorio.unload_if_unused()
        await game.prepare(config)

    def variants(self) -> dict[str, dict[str, object]]:
        return self._factorio.variants()

    def pick(self, subject: Config | Match) -> Game:
        from tournament.config.model import Config

        if subject.game:
            from lab.games.coworld.game import Hosted

            return Hosted(subject.game, lambda: self._factorio.worlds)
        tasks = subject.tasks if isinstance(subject, Config) else [subject.task]
        return self._tool_play if is_tool_play(tasks) else self._factorio
