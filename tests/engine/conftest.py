import pytest

from lab.engine import Engine


@pytest.fixture
def engine():
    return Engine()


@pytest.fixture
def lua(engine):
    """Runs Lua with `surface` in scope, and returns what it returns, as text."""

    def run(source):
        return engine.command(
            f"/sc local surface = game.surfaces[1] local value = (function() {source} end)() "
            "rcon.print(type(value) == 'table' and serpent.line(value) or value)"
        )

    return run
