"""What happened at a seat. Events, results and the replay are built from these records."""

from dataclasses import dataclass, field

import msgspec

from lab.games.factory_sim.simulator import Measurement, SceneSimulation
from lab.replay.schema import Step, scene_fields

_LONGEST_CALL = 2000  # characters


@dataclass(frozen=True)
class SceneMetrics:
    """One player's result on one scene."""

    scene: int
    family: str
    score: float
    finished: bool
    success: bool
    verified_output: int
    decisions: int
    refusals: int
    rejections: int
    tool_calls: int

    @classmethod
    def of(cls, simulation: SceneSimulation, measurement: Measurement | None, tool_calls: int) -> "SceneMetrics":
        scene, world, found = simulation.scene, simulation.world, measurement or Measurement()
        measured = found.score, measurement is not None, found.success, found.plates
        spent = world.decisions, world.refusals, simulation.rejections, tool_calls
        return cls(scene.number, scene.family, *measured, *spent)


@dataclass
class SeatResult:
    """A seat's steps and score over a whole match."""

    score: float
    steps: list[Step]
    scenes: list[SceneMetrics] = field(default_factory=list)
    unreliable: str | None = None  # why the score should not be trusted
    failure: str | None = None  # what was wrong with the player's program


def make_step(sim: SceneSimulation, code: str, output: str, error: bool, score: float = 0.0, east: int = 0) -> Step:
    """A step that shows the world as it is now, shifted `east` tiles. The seat gives it a number later."""
    world = scene_fields(msgspec.json.encode(sim.snapshot(east)))
    return Step(step=0, code=code, output=output, error=error, score=score, **world)


def format_call(name: str, arguments: list[object], named: dict[str, object]) -> str:
    """A call as Python would write it."""
    parts = [*map(repr, arguments), *(f"{key}={value!r}" for key, value in named.items())]
    text = f"{name}({', '.join(parts)})"[:_LONGEST_CALL]
    return text.encode(errors="replace").decode()  # JSON can carry half a surrogate pair, which a replay cannot
