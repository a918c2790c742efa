"""Steps as the viewer takes them: text made readable, and each step's world as its change from the last.

Nothing here depends on wall time, so a policy that plays the same episode twice gives the same frames.
"""

from typing import Any

from lab.replay.output import beside, marked_lines, readable
from lab.replay.palette import GROUND, kind_of, stall_colour
from lab.replay.scene import Machine, Scene
from lab.replay.schema import Step
from lab.replay.stalls import stalls
from lab.replay.steps import as_event
from lab.text import plain

Json = dict[str, Any]

# Anything that was built: name, x, y, direction, footprint (two numbers), status, colour, and the colour of its stall.
Entity = tuple[str, float, float, int, int, int, str, str, str | None]


class FrameDiffer:
    """Turns one seat's steps into frames, in order. An entity is known by its index among all that were added."""

    def __init__(self, with_programs: bool = True) -> None:
        self._with_programs = with_programs
        self._indexes: dict[Entity, int] = {}
        self._added = 0

    def frame(self, step: Step) -> Json:
        scene = step.scene()
        entities = dict.fromkeys(_entities(scene))
        removed = [self._indexes.pop(entity) for entity in list(self._indexes) if entity not in entities]
        added = [entity for entity in entities if entity not in self._indexes]
        self._indexes.update((entity, index) for index, entity in enumerate(added, self._added))
        self._added += len(added)
        return {
            "score": step.task_score,
            "error": step.error,
            "noop": plain(step.lab.noop_cause or "no reply") if step.noop else None,
            "say": plain(step.lab.decision.say) if step.lab.decision else "",
            "added": added,
            "removed": removed,
            "character": scene.character and [scene.character.x, scene.character.y],
            "stalls": [[len(stall.machines), plain(stall.name), *stall.reason] for stall in stalls(scene)],
            "inventory": scene.inventory,
            "produced": scene.flows_output,
            **(_program(step) if self._with_programs else {}),
        }


def _program(step: Step) -> Json:
    decision = step.lab.decision
    fell_back = decision and decision.cause and f"The scripted fallback played ({decision.cause}). {decision.detail}"
    return {
        "code": plain(step.code),
        "output": readable(beside(step.lab.traceback, step.output)),
        "blamed": marked_lines(as_event(step, "", 0)),
        "traceback": plain(step.lab.traceback),
        "warnings": [plain(warning) for warning in (fell_back, *step.lab.warnings) if warning],
    }


def _entities(scene: Scene) -> list[Entity]:
    belt, pipe = GROUND["belt"][0], GROUND["pipe"][0]
    return [
        *[("transport-belt", x, y, direction, 1, 1, "", belt, None) for x, y, direction in scene.belts],
        *[("pipe", x, y, 0, 1, 1, "", pipe, None) for x, y in scene.pipes],
        *map(_machine, scene.entities),
    ]


def _machine(it: Machine) -> Entity:
    colour = kind_of(it.name).colour
    return it.name, it.x, it.y, it.direction or 0, *it.footprint, it.status or "", colour, stall_colour(it)
