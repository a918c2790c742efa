"""Replays as the viewer takes them: text made readable, and each step's world as its change from the last.

Nothing here depends on wall time, so a policy that plays the same episode twice gives the same frames.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from lab.replay.output import blamed_lines, readable
from lab.replay.recording import Replay, Step, read_replay
from lab.replay.scene import Machine, Scene, Terrain, decode_scene, read_scenes
from lab.replay.stalls import stalls, why_stalled
from lab.text import plain

Json = dict[str, Any]

# Anything that was built: name, x, y, direction, width, height, status, and whether it has stalled.
Entity = tuple[str, float, float, int, float, float, str, bool]


class Camera:
    """Turns one seat's steps into frames, in order. A thing is known by its place among all that were added."""

    def __init__(self, private: bool = True) -> None:
        self._private = private  # whether frames hold the seat's programs and their output
        self._standing: dict[Entity, int] = {}
        self._added = 0

    def frame(self, step: Step, scene: Scene) -> Json:
        things = dict.fromkeys(_things(scene))
        removed = [self._standing.pop(thing) for thing in list(self._standing) if thing not in things]
        added = [thing for thing in things if thing not in self._standing]
        self._standing.update((thing, number) for number, thing in enumerate(added, self._added))
        self._added += len(added)
        return {
            "score": step.score,
            "error": step.error,
            "noop": plain(step.lab.noop_cause or "no reply") if step.noop else None,
            "say": plain(step.lab.decision.say) if step.lab.decision else "",
            "added": added,
            "removed": removed,
            "character": scene.character and [scene.character.x, scene.character.y],
            "stalls": [[len(stall.machines), plain(stall.name), *stall.reason] for stall in stalls(scene)],
            "inventory": scene.inventory,
            "produced": scene.flows_output,
            **(_program(step) if self._private else {}),
        }


class Film(NamedTuple):
    replay: Replay
    terrain: Json
    reels: list[list[Json]]  # each seat's frames


def read_film(path: Path) -> Film:
    replay = read_replay(path)
    terrain, scenes = read_scenes(path)
    return _film(replay, terrain, [map(decode_scene, map(bytes, seat)) for seat in scenes])


def film_of(document: Json) -> Film:
    """Of a replay that has been parsed. Raises ValueError for one that is malformed."""
    replay = msgspec.convert(document, Replay)
    scenes = [msgspec.convert(seat["steps"], list[Scene]) for seat in document["seats"]]
    return _film(replay, msgspec.convert(document.get("map") or {}, Terrain), scenes)


def _film(replay: Replay, terrain: Terrain | None, scenes: Sequence[Iterable[Scene]]) -> Film:
    reels = [list(map(Camera().frame, seat.steps, theirs)) for seat, theirs in zip(replay.seats, scenes, strict=True)]
    return Film(replay, msgspec.structs.asdict(terrain or Terrain()), reels)


def _program(step: Step) -> Json:
    output, decision = step.output or "", step.lab.decision
    fell_back = decision and decision.cause and f"The scripted fallback played ({decision.cause}). {decision.detail}"
    return {
        "code": plain(step.code or ""),
        "output": readable(output),
        "blamed": sorted(blamed_lines(output)) if step.error else [],
        "warnings": [plain(warning) for warning in (fell_back, *step.lab.warnings) if warning],
    }


def _things(scene: Scene) -> list[Entity]:
    return [
        *[("transport-belt", x, y, direction, 1, 1, "", False) for x, y, direction in scene.belts],
        *[("pipe", x, y, 0, 1, 1, "", False) for x, y in scene.pipes],
        *map(_machine, scene.entities),
    ]


def _machine(it: Machine) -> Entity:
    stalled = why_stalled(it) is not None
    return it.name, it.x, it.y, it.direction or 0, it.width or 1, it.height or 1, it.status or "", stalled
