"""What the tools of both tasks share."""

import json
from typing import Any, ClassVar

from lab.games.factory_sim.simulator import ActionResult, BuildEnded, Measurement, SceneSimulation
from lab.games.factory_sim.tools.schema import Json

FAILED = "the game refused this action; it still cost a decision"
ORES = ("iron-ore", "copper-ore", "coal", "stone")
MOST_WAITS = 100

_LETTERS = {name: word[0].upper() for word in ("north", "east", "south", "west") for name in (word, word[0])}


class _ToolError(Exception):
    """Ends a call with `{"ok": false, "error": message}`."""


class Tools:
    """Each public method of a subclass is a tool: a model reads its docstring, and gets its result as JSON."""

    encoder: ClassVar[json.JSONEncoder]

    def __init__(self, simulation: SceneSimulation) -> None:
        self._simulation = simulation
        self.measurement: Measurement | None = None

    def __call__(self, tool: str, arguments: Json) -> Any:
        try:
            return getattr(self, tool)(**arguments)
        except _ToolError as error:
            return {"ok": False, "error": str(error)}
        except BuildEnded as cause:
            self.measurement = self._simulation.measure(finish_called=False)
            return {"ok": False, "error": f"episode ended ({cause}); it has been scored"}

    @property
    def _world(self) -> Any:
        self._require_unmeasured()
        return self._simulation.world

    def _attempt(self, action: str, *arguments: Any) -> ActionResult:
        self._require_unmeasured()
        return self._simulation.attempt(action, *arguments)

    def _finish(self) -> Json:
        """A second `finish` repeats the first one's reply."""
        self.measurement = self.measurement or self._simulation.measure(finish_called=True)
        return {"ok": True, "success": self.measurement.success, "verified_output": self.measurement.plates}

    def _require_unmeasured(self) -> None:
        require(self.measurement is None, "the episode is over; nothing more can be done")


def require(condition: bool, error: str) -> None:
    if not condition:
        raise _ToolError(error)


def compass_letter(direction: str) -> str:
    """Text that is no direction stays as it is, for the world to refuse."""
    return _LETTERS.get(direction.strip().lower(), direction)
