"""The engine as its users see it: console commands, and a clock that only they move."""

from collections.abc import Callable, Mapping
from typing import Any

from lab.engine.lua_api import saving
from lab.engine.lua_api.game import Api
from lab.engine.sim.lab_map import RECORDED_AREA, lab_world
from lab.engine.sim.world import World

_LUA_COMMANDS = {"/c", "/command", "/sc", "/silent-command"}
# Measured on one core of an x86-64 virtual machine. They decide when a step times out, so they are part of the rules.
_INSTRUCTION_SECONDS, _SEARCH_SECONDS, _THING_SEARCHED_SECONDS, _PATH_TILE_SECONDS = 5e-8, 1e-5, 3e-7, 3e-5
UNKNOWN_GROUND = (
    "The character or a building is beyond the recorded map, which runs from ({}, {}) to ({}, {}). "
    "The embedded engine invents the ground there, flat and empty."
).format(*map(int, RECORDED_AREA.edges))


class Engine:
    """A fresh server on the lab map. It has no threads, so it is safe to fork."""

    def __init__(self) -> None:
        self.api = Api(lab_world())

    @property
    def world(self) -> World:
        return self.api.world

    @property
    def tick(self) -> int:
        return self.world.tick

    @property
    def speed(self) -> float:
        return self.api.game.speed

    @property
    def paused(self) -> bool:
        return self.api.game.tick_paused

    @property
    def path_shape(self) -> int:
        """0 for paths as in recordings of the real game. Any other number gives ones that bend elsewhere."""
        return self.api.script.path_shape

    @path_shape.setter
    def path_shape(self, number: int) -> None:
        self.api.script.path_shape = number

    @property
    def work_seconds(self) -> float:
        """What all commands so far would cost a typical core. It is counted, so it is the same on every machine."""
        surface = self.api.surface
        return (
            self.api.bridge.instructions * _INSTRUCTION_SECONDS
            + surface.searches * _SEARCH_SECONDS
            + surface.things_searched * _THING_SEARCHED_SECONDS
            + self.world.surface.path_tiles_searched * _PATH_TILE_SECONDS
        )

    def stop_command_when(self, condition: Callable[[], bool] | None) -> None:
        """A running script asks `condition` every few milliseconds, and fails once it holds."""
        self.api.bridge.must_stop = condition

    def command(self, text: str) -> str | None:
        """Answers as RCON would, with None for no output. A failure is text too. It takes no game time."""
        if not text.startswith("/"):
            return None  # chat
        name, *source = text.split(maxsplit=1)
        if name not in _LUA_COMMANDS:
            return f'Unknown command "{name[1:]}".'
        reply = self.api.bridge.run("".join(source))
        if self.world.on_unknown_ground:  # judged now, since a script may put something there only for a moment
            self.api.bridge.faults[UNKNOWN_GROUND] = None
            self.world.on_unknown_ground.clear()
        return reply.rstrip() or None

    def patch(self, source: bytes, *arguments: object) -> None:
        """Runs trusted Lua outside the sandbox. It is given the scripts' globals, and then these arguments."""
        self.api.bridge.execute(source, self.api.bridge.globals, *arguments)

    def advance(self, ticks: int) -> None:
        script = self.api.script
        if not (script.has_events or self.paused):
            return self.api.world.advance(ticks)
        while ticks > 0 and not self.paused:
            stride = script.ticks_to_next_event(ticks)
            self.world.advance(stride)
            script.raise_due_events()
            ticks -= stride
        return None

    def mark_start(self) -> None:
        """Call once the scripts are loaded. A save loads into any engine that was in the same state at this call."""
        saving.mark_start(self.api)

    def save(self, extra: object = None, shared: Mapping[str, object] = {}) -> bytes:
        """The whole world, with `extra`, which may refer into it. Raises `NotSaveable`.

        The `shared` objects are saved as their names, for which `load` is given its own.
        """
        return saving.save(self.api, extra, {"engine": self, **shared})

    def load(self, data: bytes, shared: Mapping[str, object] = {}) -> Any:
        """Become the world that was saved, and return its `extra`. `data` is a pickle, so it must be trusted."""
        return saving.load(self.api, data, {"engine": self, **shared})

    def take_faults(self) -> list[str]:
        """What the engine refused or lacked since the last call, whether or not a script swallowed the error."""
        faults = self.api.bridge.faults
        taken = list(faults)
        faults.clear()
        return taken
