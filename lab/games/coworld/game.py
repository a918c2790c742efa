"""A `[game]` table as the game that a tournament plays."""

from collections.abc import Callable
from pathlib import Path

from lab.games.coworld.match import HostedMatch
from lab.games.coworld.processes import find_addresses
from lab.games.factorio.worlds import Worlds
from lab.policy.llm_credentials import asks_a_model, passed_variables
from lab.policy.sources import check_player
from lab.policy.version import fingerprint, policy_files
from tournament.config.model import Config, HostedGame, Player
from tournament.digest import digest
from tournament.errors import ConfigError
from tournament.events import GameEvent
from tournament.game import Match, Outcome

WORLD = "hosted"


class Hosted:
    """Implements `tournament.game.Game`."""

    def __init__(self, table: HostedGame, worlds: Callable[[], Worlds]) -> None:
        self._table, self._worlds = table, worlds

    def engine(self) -> str:
        table = self._table
        settings = table.model_dump(mode="json", include={"config", "env", "seed_key", "send_players"})
        return digest([_about_the_game(fingerprint, table), settings, sorted(passed_variables(table.process))])

    def resolve(self, config: Config) -> Config:
        settled = {"tasks": (self._table.name,), "world": WORLD, "clock": "", "rules": {}}
        for key, value in settled.items():
            if getattr(config, key) and getattr(config, key) != value:
                raise ConfigError(key, "this is a setting of Factorio's. A hosted game takes its own in [game.config].")
        if "tokens" in self._table.config:
            raise ConfigError("game.config.tokens", "the lab makes fresh tokens for each match. Remove this key.")
        _about_the_game(check_player, self._table)
        players = tuple(check_player(player) for player in config.players)
        for player in filter(asks_a_model, players):
            fix = 'Give the game\'s own player as a command or an image, with env = { PLAYER_PROMPT = "..." }.'
            raise ConfigError(f"players.{player.name}", f"the lab's prompt policy is not for hosted games. {fix}")
        return config.model_copy(update={**settled, "players": players})

    def notices(self, config: Config) -> list[str]:
        notices = [
            f"{name} is not set, so {process.name} goes without it."
            for process in (self._table.process, *config.players)
            for name in process.pass_env
            if name not in passed_variables(process)
        ]
        if config.rounds % config.seats:
            notices.append(f"Players move one seat along each round. To even that out, play {config.seats} rounds.")
        return notices

    def fingerprint(self, player: Player) -> str:
        return fingerprint(player)

    def files(self, player: Player) -> list[Path]:
        return policy_files(player)

    def reference_score(self, task: str) -> float:
        return 1.0  # there is no other task to rank it with

    async def prepare(self, config: Config) -> None:
        self.engine()  # which needs the image, as each fingerprint does
        for player in config.players:
            fingerprint(player)
        await find_addresses(config.players, self._worlds())

    async def play(self, match: Match, folder: Path, emit: Callable[[GameEvent], None]) -> Outcome:
        return await HostedMatch(self._table, match, folder, emit, self._worlds()).play()


def _about_the_game(check: Callable[[Player], object], table: HostedGame) -> object:
    """The game's process is found and checked as a player's is, but its errors belong to its own table."""
    try:
        return check(table.process)
    except ConfigError as error:
        raise ConfigError("game" + error.key.removeprefix(f"players.{table.name}"), error.problem) from None
