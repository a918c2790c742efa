"""Points by item. The production score adds up each item's price times what was made less what was used."""

from typing import NamedTuple

from lab.replay.prices import price_of
from lab.replay.scene import Scene


class ItemFlow(NamedTuple):
    """The figures that may be None need a replay that records what was used."""

    name: str
    made: float  # in all
    step_made: float
    points: float | None = None  # in all; below 0 if more was used than made, as with the starting coal
    step_points: float | None = None
    made_per_minute: float | None = None  # of game time, in this step
    used_per_minute: float | None = None


def item_flows(scene: Scene, before: Scene) -> list[ItemFlow]:
    """The most points first, or else the greatest worth made."""
    made, made_before = scene.flows_output, before.flows_output
    if scene.details is None:
        flows = [ItemFlow(name, count, count - made_before.get(name, 0)) for name, count in made.items()]
        return sorted(flows, key=lambda flow: -flow.made * price_of(flow.name))
    used, used_before = scene.details.flows_input, before.details.flows_input if before.details else {}
    per_minute = 60 / scene.details.seconds if scene.details.seconds else 0
    flows = []
    for name in sorted(made.keys() | used.keys()):
        step_made, step_used = (
            made.get(name, 0) - made_before.get(name, 0),
            used.get(name, 0) - used_before.get(name, 0),
        )
        points = price_of(name) * (made.get(name, 0) - used.get(name, 0)), price_of(name) * (step_made - step_used)
        flows.append(
            ItemFlow(name, made.get(name, 0), step_made, *points, step_made * per_minute, step_used * per_minute)
        )
    return sorted(flows, key=lambda flow: (-(flow.points or 0), -flow.made))
