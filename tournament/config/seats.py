"""Settles how many seats a config's matches have, and who may fill them."""

from tournament.config.model import MAX_SEATS, Config, HostedGame
from tournament.errors import ConfigError, choose


def with_seats(config: Config) -> Config:
    if config.game:
        return _with_hosted_seats(config, config.game)
    seats, players = _asked_for(config), len(config.players)
    if seats > MAX_SEATS:
        raise ConfigError("seats", f"must be less than or equal to {MAX_SEATS}.")
    if config.format == "solo":
        seats = 1
    elif seats > players:
        raise ConfigError("seats", f"{seats} seats need {seats} players, and the config has {players}.")
    return _checked(config.model_copy(update={"seats": seats}))


def _with_hosted_seats(config: Config, game: HostedGame) -> Config:
    if game.seats and "seats" in config.model_fields_set and config.seats != game.seats:
        raise ConfigError(
            "game.seats", f"disagrees with `seats` at the top, as the game has {game.seats}. Remove that."
        )
    seats = game.seats or (1 if config.format == "solo" else _asked_for(config))
    if not game.seats and seats > MAX_SEATS:
        raise ConfigError("seats", f"must be less than or equal to {MAX_SEATS}. Set it in [game].")
    if game.teams and seats % game.teams:
        raise ConfigError("game.teams", f"{seats} seats do not make {game.teams} equal teams.")
    if config.format == "solo" and (game.teams or 1) > 1:
        raise ConfigError("game.teams", 'in the format "solo" one player holds every seat. Remove one of the two.')
    names = [player.name for player in config.players]
    fill = tuple(choose("game.fill", "player", name, names) for name in game.fill)
    config = config.model_copy(update={"seats": seats, "game": game.model_copy(update={"fill": fill})})
    if game.compared and len(names) < game.compared + (config.sides > 1):
        raise ConfigError("game.compared", "the config needs that many players, and a partner for them.")
    return config if game.compared else _checked(config)


def _asked_for(config: Config) -> int:
    return config.seats if "seats" in config.model_fields_set else min(config.seats, len(config.players))


def _checked(config: Config) -> Config:
    if config.format == "gauntlet" and config.group_size == 1:
        raise ConfigError("format", 'a gauntlet needs at least 2 players and 2 seats. Try "solo".')
    return config
