"""What feeds what in a scene. A node is a machine's index, or the negative number of joined belts or pipes."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from statistics import fmean
from typing import NamedTuple

from lab.replay.details import Activity, MachineDetails
from lab.replay.scene import Scene, SceneMachine

Nodes = Collection[int]


class Reach(NamedTuple):
    """What lies one way from some machines."""

    carriers: set[int]  # the inserters, chests, pumps, belts and pipes on the way
    ends: set[int]  # the first machines beyond them


class SupplyGraph:
    def __init__(self, scene: Scene):
        built = {(machine.x, machine.y): machine for machine in scene.entities}
        rows = enumerate(scene.details.machines if scene.details else ())
        self.details: dict[int, MachineDetails] = {node: row for node, row in rows if (row.x, row.y) in built}
        self.machines: dict[int, SceneMachine] = {node: built[row.x, row.y] for node, row in self.details.items()}
        self.power = {network.number: network for network in (scene.details.power if scene.details else ())}
        self.sources: dict[int, set[int]] = defaultdict(set)
        self.targets: dict[int, set[int]] = defaultdict(set)
        for node, row in self.details.items():
            for giver, taker in [*((each, node) for each in row.sources), *((node, each) for each in row.targets)]:
                if all(end < 0 or end in self.machines for end in (giver, taker)):
                    self.sources[taker].add(giver)
                    self.targets[giver].add(taker)

    def upstream(self, nodes: Nodes) -> Reach:
        return self._reach(nodes, self.sources)

    def downstream(self, nodes: Nodes) -> Reach:
        return self._reach(nodes, self.targets)

    def named(self, ending: str, nodes: Iterable[int]) -> set[int]:
        return {node for node in nodes if node >= 0 and self.machines[node].name.endswith(ending)}

    def making(self, item: str, nodes: Iterable[int]) -> set[int]:
        """With no item, those that make anything."""
        return {node for node in nodes if any(item in ("", product) for product, _ in self.details[node].makes)}

    def share(self, nodes: Nodes, activity: Activity) -> float:
        return fmean(self.details[node].share(activity) for node in nodes)

    def _reach(self, nodes: Nodes, links: Mapping[int, set[int]]) -> Reach:
        reach, unvisited = Reach(set(), set()), [other for node in nodes for other in links[node]]
        while unvisited:
            node = unvisited.pop()
            if node >= 0 and not self._carries(self.machines[node].name):
                reach.ends.add(node)
            elif node not in reach.carriers:
                reach.carriers.add(node)
                unvisited += links[node]
        return reach

    @staticmethod
    def _carries(name: str) -> bool:
        return name.endswith(("inserter", "chest")) or name == "pump"
