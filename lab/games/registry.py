"""The list of games, and the choice among them. To add a game, subclass `BaseGame` and add it to `GAMES`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, cast

from lab.games.base import BaseGame
from lab.games.coworld.game import Coworld
from lab.games.factorio.game import Factorio
from lab.games.factory_sim.game import FactorySim
from lab.process.clock import use_for_event_loop
from tournament.errors import ConfigError

if TYPE_CHECKING:
    from tournament.config.model import Config
    from tournament.events import EmitGameEvent
    from tournament.game import Match

GAMES: list[type[BaseGame]] = [Factorio, FactorySim, Coworld]  # the first is the default


def all_tasks() -> list[str]:
    return [task for game in GAMES for task in game.tasks]


def all_baselines() -> list[str]:
    return list(dict.fromkeys(baseline for game in GAMES for baseline in game.baselines))


def game_of_tasks(tasks: Sequence[str], among: Iterable[type[BaseGame]] = GAMES) -> type[BaseGame]:
    """A misspelt task counts for the game with the nearest name, which can then say what was meant."""
    games = {task: game for game in among for task in game.tasks}
    nearest = (get_close_matches(task.strip().lower(), games, n=1, cutoff=0.8) for task in tasks)
    (game, task), *others = {games[task]: task for found in nearest for task in found}.items() or [(GAMES[0], "")]
    for other_game, other_task in others:
        problem = f"{task} is played on {game.name}, and {other_task} on {other_game.name}."
        raise ConfigError("tasks", f"{problem} Use two configs.")
    return game


def game_of_world(world: str) -> type[BaseGame]:
    """The game that played a stored result."""
    return next((game for game in GAMES if game.name == world), GAMES[0])


def hosted_viewer(match: Path) -> AbstractAsyncContextManager[str]:
    """Serves a stored match of a hosted game in that game's own viewer, and yields the address."""
    from lab.games.coworld.viewer import serve_viewer

    return serve_viewer(match)


class AllGames:
    """Implements `tournament.game.Games`. It keeps its own list, which goes with it to another process."""

    def __init__(self, unconfined: bool = False, fresh: bool = False, first_seed: int = 0) -> None:
        self._games = {game: game(unconfined, fresh) for game in GAMES}
        for game in self._games.values():
            game.first_seed = first_seed

    async def __aenter__(self) -> Self:
        use_for_event_loop()  # Suspending the lab then brings no deadline nearer.
        async with AsyncExitStack() as stack:
            for game in self._games.values():
                await stack.enter_async_context(game)
            self._entered = stack.pop_all()
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._entered.aclose()

    async def prepare(self, config: Config, emit: EmitGameEvent) -> None:
        chosen = self.pick(config)
        for kind, game in self._games.items():
            if kind is not type(chosen):
                await game.release_if_unused()
        await chosen.prepare(config, emit)

    @property
    def factorio(self) -> Factorio:
        return cast(Factorio, self._games[Factorio])

    def variants(self) -> dict[str, dict[str, Any]]:
        return {name: keys for game in self._games.values() for name, keys in game.variants().items()}

    def pick(self, subject: Config | Match) -> BaseGame:
        return self._games[Coworld if subject.game else game_of_tasks(subject.tasks, self._games)].pick(subject)
