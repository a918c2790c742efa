"""Finds the machines whose idle time costs most, and has the cause of each traced."""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from lab.replay.analysis.supply_graph import SupplyGraph
from lab.replay.analysis.tracing import BUSY, Cause, Tracer, main_loss
from lab.replay.analysis.words import machines_phrase
from lab.replay.details import Activity
from lab.replay.scene import Scene, SceneMachine
from lab.replay.stalls import left_idle, worth
from lab.text import percent

SHORTEST_SECONDS = 10  # of game time: the shares of a shorter step are mostly chance
_MOST_TRACED = 12
_MOST_SHOWN = 5


class Bottleneck(NamedTuple):
    cause: Cause
    sentence: str  # from the machines that wait to the cause
    advice: str
    machines: list[SceneMachine]  # where the cause lies


@lru_cache(maxsize=4)
def bottlenecks(scene: Scene) -> list[Bottleneck]:
    """The costliest first. Empty only if the step was very short, or its machines' time is not recorded."""
    if scene.details is None or scene.details.seconds < SHORTEST_SECONDS:
        return []
    graph, target = SupplyGraph(scene), scene.details.target
    if any(map(_is_producer, scene.entities)) and not any(row.percents for row in graph.details.values()):
        return []
    idle = set() if target else left_idle(scene)  # A target counts whatever its price.
    producers = [
        node
        for node, row in graph.details.items()
        if row.percents and _is_producer(graph.machines[node]) and (row.x, row.y) not in idle
    ]
    found = []
    if target and (makers := graph.making(target, producers)):
        producers = sorted(makers)  # the rest matter only as far as these wait for them
    elif target or not producers:
        advice = "Only what machines make counts." if target else "Drills, furnaces and assemblers earn while you wait."
        found.append(Bottleneck("machines", f"No machine makes {target or 'anything'}.", advice, []))
    if producers and not found and (working := _working_share(graph, producers)) >= BUSY:
        machines = [graph.machines[node] for node in producers]
        subject, verb = machines_phrase(machines).removeprefix("1 "), "work" if machines[1:] else "works"
        sentence = f"The {subject} {verb} {percent(working)} of the time."
        found.append(Bottleneck("machines", sentence, "Build more, and what feeds them.", machines))
    explained: set[int] = set()
    for (activity, lacks, *_), group in _idle_groups(graph, producers)[:_MOST_TRACED]:
        if not group <= explained:
            tracer = Tracer(graph)
            busy_users = tracer.find_busy_users(group) if activity == "no input" and not target else None
            root = busy_users or tracer.trace(group, activity, lacks)
            if not root.nodes <= explained:
                machines = [graph.machines[node] for node in sorted(root.nodes)]
                found.append(Bottleneck(root.cause, f"{'; '.join(tracer.clauses)}.", root.advice, machines))
            explained |= tracer.visited | root.nodes
    return found[:_MOST_SHOWN]


def _is_producer(machine: SceneMachine) -> bool:
    """Boilers and labs earn nothing. A machine with no recipe yet could."""
    can_make = any(word in machine.name for word in ("drill", "furnace", "assembling", "chemical", "refinery"))
    return can_make or machine.product not in ("", "steam", "water")


def _worth(graph: SupplyGraph, node: int) -> float:
    """At least 1, so that any machine counts."""
    return max(1, worth(graph.machines[node]))


def _working_share(graph: SupplyGraph, nodes: list[int]) -> float:
    worked = sum(_worth(graph, node) * graph.details[node].share("working") for node in nodes)
    return worked / sum(_worth(graph, node) for node in nodes)


def _idle_groups(graph: SupplyGraph, nodes: list[int]) -> list[tuple[tuple[Activity, str, str, bool], set[int]]]:
    """Machines with the same product and trouble, those that leave the greatest worth unmade first."""
    groups: dict[tuple[Activity, str, str, bool], set[int]] = defaultdict(set)
    for node in nodes:
        if graph.details[node].share("working") < BUSY:
            activity, lacks = main_loss(graph, [node])
            is_linked = bool((graph.targets if activity == "output full" else graph.sources)[node])
            kind = graph.machines[node].product or graph.machines[node].name
            groups[activity, lacks, kind, is_linked and activity in ("no input", "output full")].add(node)

    def unmade(group: set[int]) -> float:
        return sum(_worth(graph, node) * (1 - graph.details[node].share("working")) for node in group)

    return sorted(groups.items(), key=lambda entry: -unmade(entry[1]))
