"""Checks a tournament's config against what this game offers, and fills in its defaults."""

import re
from typing import get_args

from lab.game.config import EMBEDDED, parse_rules
from lab.game.policies.sources import check_player
from lab.seat import OPEN_PLAY, TASK_KEYS, ClockMode
from tournament.config import Config
from tournament.errors import ConfigError, choose


def resolve(config: Config) -> Config:
    settled = {
        "tasks": tuple(choose("tasks", "task", task, TASK_KEYS) for task in config.tasks or [OPEN_PLAY]),
        "world": _check_world(config.world or EMBEDDED),
        "clock": choose("clock", "clock", config.clock or "league", get_args(ClockMode)),
        "rules": parse_rules(config.rules).model_dump(),
        "players": tuple(check_player(player) for player in config.players),
    }
    return config.model_copy(update=settled)


def _check_world(world: str) -> str:
    if world.strip().casefold() == "docker" or re.search(r":\d+", world):
        raise ConfigError("world", f"{world!r} is not available in this version. Use {EMBEDDED!r}.")
    return choose("world", "world", world, [EMBEDDED])
