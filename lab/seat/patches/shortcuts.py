"""Makes FLE's Lua quicker, with the same replies. Not for a real server, where that time is part of the game."""

from importlib.resources import files

from lab.engine import Engine


def install_shortcuts(engine: Engine) -> None:
    """Call once FLE has loaded its scripts."""
    engine.patch(files("lab.seat.patches").joinpath("shortcuts.lua").read_bytes())
