"""The world on which `lab verify` plays."""

from lab.games.factorio.worlds import choose_world
from tournament.errors import ConfigError, LabError


def chosen_world(flag: str | None) -> str:
    try:
        return choose_world(flag)
    except ConfigError as error:
        raise LabError(f"--world: {error.problem}" if flag else str(error)) from None
