"""The engine as its users see it: console commands, and a clock that only they move."""

from lab.engine.lua_api.game import Api
from lab.engine.sim.lab_map import lab_world

_LUA_COMMANDS = {"/c", "/command", "/sc", "/silent-command"}


class Engine:
    """A fresh server on the lab map. It has no threads, so it is safe to fork.

    A `forgetful` one keeps no answer about the world, which is slower, and shows that keeping them changes nothing.
    """

    def __init__(self, forgetful: bool = False) -> None:
        self.world = lab_world()
        self._api = Api(self.world, forgetful)

    @property
    def tick(self) -> int:
        return self.world.tick

    @property
    def speed(self) -> float:
        return self._api.game.speed

    @property
    def paused(self) -> bool:
        return self._api.game.tick_paused

    def command(self, text: str) -> str | None:
        """Answers as RCON would, with None for no output. A failure is text too. It takes no game time."""
        if not text.startswith("/"):
            return None  # chat
        name, *source = text.split(maxsplit=1)
        if name not in _LUA_COMMANDS:
            return f'Unknown command "{name[1:]}".'
        if source and "get_alerts(" in source[0]:
            self._api.script.raise_alerts()
        return self._api.bridge.run("".join(source)).rstrip() or None

    def patch(self, source: bytes) -> None:
        """Runs trusted Lua outside the sandbox. Its arguments are the scripts' globals and `while_search_stands`."""
        self._api.bridge.execute(source, self._api.bridge.globals, self._api.while_search_stands)

    def advance(self, ticks: int) -> None:
        if self.paused:
            return
        if ticks > 0 and self._api.script.path_requests:
            self.world.advance(1)
            self._api.script.answer_path_requests()
            ticks -= 1
        self.world.advance(ticks)

    def take_faults(self) -> list[str]:
        """What the engine refused or lacked since the last call, whether or not a script swallowed the error."""
        faults = self._api.bridge.faults
        taken = list(faults)
        faults.clear()
        return taken
