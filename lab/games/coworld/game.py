"""The game that a config's `[game]` table describes."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING, Self

from lab.containers.on_demand import DockerOnDemand
from lab.games.base import BaseGame
from tournament.errors import ConfigError

if TYPE_CHECKING:
    from tournament.config.model import Config, HostedGame, Player
    from tournament.events import EmitGameEvent
    from tournament.game import Match, Outcome


class Coworld(BaseGame):
    name = "hosted"
    has_lab_replays = False
    deciding_code = (
        "lab/games/coworld",
        "lab/policy/launcher.py",
        "lab/policy/llm_credentials.py",
        "lab/policy/sources.py",
        "lab/policy/start.py",
        "lab/containers/policy.py",
    )

    _table: HostedGame

    def __init__(self, unconfined: bool = False, fresh: bool = False) -> None:
        super().__init__(unconfined, fresh)
        self._docker = DockerOnDemand()

    async def __aexit__(self, *exception: object) -> None:
        await self._docker.close()

    def pick(self, subject: Config | Match) -> Self:
        """The other methods need the table, so they are called on the copy that this returns."""
        assert subject.game
        game = copy(self)
        game._table = subject.game
        return game

    def code_version(self) -> str:
        from lab.policy.llm_credentials import passed_variables
        from tournament.digest import digest

        settings = self._table.model_dump(mode="json", include={"config", "env", "seed_key", "send_players"})
        variables = sorted(passed_variables(self._table.process))
        return digest([super().code_version(), self._as_a_player(self.fingerprint), settings, variables])

    def resolve(self, config: Config) -> Config:
        from lab.policy.earlier.player import at_its_version
        from lab.policy.llm_credentials import asks_a_model
        from lab.policy.parameters import check_params
        from lab.policy.sources import check_player

        settled = {"tasks": (self._table.name,), "world": self.name, "clock": "", "rules": {}}
        for key, value in settled.items():
            if getattr(config, key) and getattr(config, key) != value:
                raise ConfigError(key, "this is a setting of Factorio's. A hosted game takes its own in [game.config].")
        if "tokens" in self._table.config:
            raise ConfigError("game.config.tokens", "the lab makes fresh tokens for each match. Remove this key.")
        self._as_a_player(check_player)
        players = tuple(check_params(check_player(at_its_version(player))) for player in config.players)
        for player in filter(asks_a_model, players):
            fix = 'Give the game\'s own player as a command or an image, with env = { PLAYER_PROMPT = "..." }.'
            raise ConfigError(f"players.{player.name}", f"the lab's prompt policy is not for hosted games. {fix}")
        return config.model_copy(update={**settled, "players": players})

    def notices(self, config: Config) -> list[str]:
        from lab.policy.llm_credentials import passed_variables

        notices = [
            f"{name} is not set, so {process.name} goes without it."
            for process in (self._table.process, *config.players)
            for name in process.pass_env
            if name not in passed_variables(process)
        ]
        if config.rounds % config.seats:
            notices.append(f"Players move one seat along each round. To even that out, play {config.seats} rounds.")
        return notices

    async def prepare(self, config: Config, emit: EmitGameEvent) -> None:
        from lab.games.coworld.addresses import find_addresses

        self.code_version()  # this and each fingerprint raise if an image is missing
        for player in config.players:
            self.fingerprint(player)
        await find_addresses(config.players, self._docker)

    async def play(self, match: Match, folder: Path, emit: EmitGameEvent) -> Outcome:
        from lab.games.coworld.match import CoworldMatch

        return await CoworldMatch(self._table, match, folder, emit, self._docker).play()

    def _as_a_player(self, check: Callable[[Player], object]) -> object:
        """Check the game's own process as a player's is checked, but report errors at the `[game]` table."""
        try:
            return check(self._table.process)
        except ConfigError as error:
            raise ConfigError("game" + error.key.removeprefix(f"players.{self._table.name}"), error.problem) from None
