"""What happened at a seat: the facts that events, results and the replay are drawn from."""

from dataclasses import dataclass, field

import msgspec

from lab.games.factory_sim.simulator import Measurement, SceneSimulation
from lab.replay.schema import Step, scene_fields

_LONGEST_CALL = 2000  # characters


@dataclass(frozen=True)
class Metrics:
    """Of one player on one scene."""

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
    def of(cls, simulation: SceneSimulation, verdict: Measurement | None, tool_calls: int) -> "Metrics":
        scene, world, found = simulation.scene, simulation.world, verdict or Measurement()
        measured = found.score, verdict is not None, found.success, found.plates
        spent = world.decisions, world.refusals, simulation.rejections, tool_calls
        return cls(scene.number, scene.family, *measured, *spent)


@dataclass
class Played:
    """A seat's part in a match."""

    score: float
    steps: list[Step]
    scenes: list[Metrics] = field(default_factory=list)
    doubt: str | None = None  # why the score should not be trusted
    failure: str | None = None  # what was wrong with the player's program


def step_on(sim: SceneSimulation, code: str, output: str, error: bool, score: float = 0.0, east: int = 0) -> Step:
    """With the simulation's present world, moved `east`. The seat numbers its steps as it reports them."""
    world = scene_fields(msgspec.json.encode(sim.snapshot(east)))
    return Step(step=0, code=code, output=output, error=error, score=score, **world)


def spell_call(name: str, arguments: list[object], named: dict[str, object]) -> str:
    """A call as Python would write it."""
    parts = [*map(repr, arguments), *(f"{key}={value!r}" for key, value in named.items())]
    text = f"{name}({', '.join(parts)})"[:_LONGEST_CALL]
    return text.encode(errors="replace").decode()  # JSON can carry half a surrogate pair, which a replay cannot
