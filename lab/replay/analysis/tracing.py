"""Follows idle machines to the cause: upstream from those that lack something, downstream from those that are full."""

from collections import Counter
from typing import Literal, NamedTuple

from lab.replay.analysis.supply_graph import Nodes, SupplyGraph
from lab.replay.analysis.words import loss_phrase, machines_phrase, watts
from lab.replay.details import ACTIVITIES, Activity

BUSY = 0.9  # a machine that works this share of the time has nothing more to give
_FLUIDS = {"water", "steam", "crude-oil", "heavy-oil", "light-oil", "petroleum-gas", "sulfuric-acid", "lubricant"}

Cause = Literal["ore", "fuel", "power", "inserter", "full output", "machines", "input", "transport", "recipe"]


class Root(NamedTuple):
    cause: Cause
    advice: str
    nodes: set[int]


def main_loss(graph: SupplyGraph, nodes: Nodes) -> tuple[Activity, str]:
    """What takes most of the time that they do not work, and for "no input" the ingredient."""
    activity = max(ACTIVITIES[1:], key=lambda each: graph.share(nodes, each))
    lacked: Counter[str] = Counter()
    for node in sorted(nodes):
        lacked[graph.details[node].lacks] += round(100 * graph.details[node].share("no input"))
    return activity, lacked.most_common(1)[0][0] if activity == "no input" else ""


class Tracer:
    """For one trace. Each link of it adds a clause."""

    def __init__(self, graph: SupplyGraph):
        self._graph = graph
        self.clauses: list[str] = []
        self.visited: set[int] = set()

    def trace(self, nodes: set[int], activity: Activity, lacks: str) -> Root:
        self.visited |= nodes
        loss = loss_phrase(activity, lacks, self._graph.share(nodes, activity), len(nodes))
        self.clauses.append(f"{self._named(nodes)} {loss}")
        match activity:
            case "no input":
                return self._trace_input(nodes, lacks)
            case "output full":
                return self._trace_output(nodes)
            case "no fuel":
                return self._trace_fuel(nodes)
            case "no power":
                return self._trace_power(nodes)
            case "no ore":
                return Root("ore", "Move the drills to fresh ore.", nodes)
        return Root("recipe", "Set a recipe.", nodes)

    def find_busy_users(self, nodes: set[int]) -> Root | None:
        """Machines further down the chain that are always busy. With those, more input would gain nothing."""
        graph = self._graph
        users, passed = nodes, set[int]()
        while users is nodes or graph.share(users, "working") < BUSY:
            passed |= users
            ends = graph.downstream(users).ends - passed
            if not (users := graph.making("", ends) - graph.named("boiler", ends)):
                return None
        self.visited |= nodes
        clause = self._always_busy(users)
        self.clauses.append(f"further downstream, {clause}" if self.clauses else f"T{clause[1:]}")
        return Root("machines", "Build more, and what feeds them.", users)

    def _trace_input(self, nodes: set[int], item: str) -> Root:
        graph, wanted = self._graph, item or "input"
        if root := self._check_inserters(nodes, graph.sources, item):
            return root
        way = graph.upstream(nodes)
        suppliers = graph.making(item, way.ends) - nodes
        if not suppliers:
            return self._blame_missing_supplier(nodes, way.carriers, item)
        if not graph.details[min(suppliers)].percents or graph.share(suppliers, "working") >= BUSY:
            self.clauses.append(self._always_busy(suppliers))
            if graph.named("drill", suppliers):
                return Root("ore", f"Build more drills on {wanted}.", suppliers)
            return Root("machines", f"Build more machines that make {wanted}.", suppliers)
        if main_loss(graph, suppliers)[0] == "output full" and len(graph.details[min(suppliers)].makes) == 1:
            self.clauses.append(f"{self._the(suppliers)} cannot pass it on")
            self.visited |= suppliers
            return self._check_inserters(suppliers, graph.targets, item) or self._blame_transport(
                nodes, way.carriers & graph.downstream(suppliers).carriers, wanted
            )
        return self._follow(suppliers)

    def _blame_missing_supplier(self, nodes: set[int], carriers: set[int], item: str) -> Root:
        graph, wanted = self._graph, item or "input"
        if item in _FLUIDS:
            self.clauses.append("no pipe brings it")
            return Root("transport", f"Pipe {item} to the inlet, and look for a gap.", nodes)
        # An inserter that last moved something else serves another ingredient.
        inserters = [node for node in graph.named("inserter", carriers) if graph.details[node].moves in (item, "")]
        sources = {source for node in inserters for source in graph.sources[node]}
        if chests := graph.named("chest", sources):
            if any(held == item for node in chests for held, _ in graph.details[node].contents):
                return self._blame_transport(nodes, carriers, wanted)
            self.clauses.append(f"{self._the(chests)} upstream ran out")
            return Root("input", f"Refill with {wanted}, or bring it from a machine.", chests)
        if any(source < 0 for source in sources):
            self.clauses.append(f"no machine puts {wanted} on the belt upstream")
            return Root("transport", "Look for a gap in the belt, or a missing inserter.", nodes)
        self.clauses.append(f"no machine delivers {'it' if item else 'any'}")
        return Root("input", f"Insert more {wanted} at each visit, or bring it by inserter.", nodes)

    def _trace_output(self, nodes: set[int]) -> Root:
        graph = self._graph
        product, way = graph.machines[min(nodes)].product, graph.downstream(nodes)
        if root := self._check_inserters(nodes, graph.targets, product):
            return root
        boilers = graph.named("boiler", way.ends)  # they rest whenever the network needs no more steam
        if (users := {node for node in way.ends - nodes - boilers if graph.details[node].percents}) - self.visited:
            if graph.share(users, "working") >= BUSY:
                self.clauses.append(f"downstream, {self._always_busy(users)}")
                return Root("machines", f"Build more machines that use {product}, or store the surplus.", users)
            if main_loss(graph, users) == ("no input", product):
                return self._check_inserters(users, graph.sources, product) or self._blame_transport(
                    users, way.carriers, product
                )
            return self.find_busy_users(users) or self._follow(users)
        if full := {node for node in graph.named("chest", way.carriers) if graph.details[node].is_full}:
            self.clauses.append(f"{self._the(full)} downstream {'are' if len(full) > 1 else 'is'} full")
            return Root("full output", "Empty the chests, or add more.", full)
        if boilers:
            self.clauses.append(f"that is more than {self._the(boilers)} can burn")
            return Root("full output", "Store the surplus in a chest.", nodes)
        if any(node < 0 for node in way.carriers):
            self.clauses.append("nothing empties the belt or pipe downstream")
            return Root("full output", "End it at a chest, a tank or a machine that uses every product.", nodes)
        self.clauses.append(f"nothing takes the {product or 'products'} away")
        return Root("full output", "Empty them more often, or unload into a chest.", nodes)

    def _trace_fuel(self, nodes: set[int]) -> Root:
        if self._graph.making("coal", self._graph.upstream(nodes).ends) - self.visited:
            root = self._trace_input(nodes, "coal")
            return root._replace(cause="fuel") if root.cause == "ore" else root
        return Root("fuel", "Insert more coal at each visit, or bring it by inserter.", nodes)

    def _trace_power(self, nodes: set[int]) -> Root:
        graph = self._graph
        [(number, _)] = Counter(graph.details[node].network for node in sorted(nodes)).most_common(1)
        if not number:
            self.clauses.append("no pole is within reach")
            return Root("power", "Connect poles to a generator.", nodes)
        members = [node for node, row in graph.details.items() if row.network == number]
        engines = graph.named("engine", members)
        if not (generators := engines | graph.named("panel", members)):
            self.clauses.append("the network has no generator")
            return Root("power", "Connect its poles to a steam engine.", nodes)
        boilers = graph.named("boiler", graph.upstream(engines).ends)
        if engines and not boilers:
            self.clauses.append(f"no boiler feeds {self._the(engines)}")
            return Root("power", "Pipe steam from a boiler to the engines.", engines)
        if boilers and graph.share(boilers, "working") + graph.share(boilers, "output full") < BUSY:
            lacks_water = graph.share(boilers, "no input") > graph.share(boilers, "no fuel")
            activity: Activity = "no input" if lacks_water else "no fuel"
            if idle := {node for node in boilers - self.visited if graph.details[node].share(activity)}:
                return self.trace(idle, activity, "water" if lacks_water else "")
        if network := graph.power.get(number):
            self.clauses.append(f"the network asks for {watts(network.demand)} and has {watts(network.supply)}")
        if boilers and graph.share(boilers, "working") >= BUSY:
            return Root("power", "Build more boilers, each with two steam engines.", boilers)
        return Root("power", "Build more steam engines.", generators)

    def _follow(self, nodes: set[int]) -> Root:
        """Goes on with those of the machines that have their main trouble."""
        graph = self._graph
        activity, lacks = main_loss(graph, nodes)
        troubled = {node for node in nodes - self.visited if graph.details[node].share(activity) > 1 - BUSY}
        if not troubled:  # the trace has come round, or their losses are small and of many kinds
            self.clauses.append(f"{self._the(nodes)} cannot keep up")
            return Root("machines", "Look at these machines on the map.", nodes)
        return self.trace(troubled, activity, lacks)

    def _check_inserters(self, nodes: set[int], links: dict[int, set[int]], item: str) -> Root | None:
        """Blames the inserters next to these machines, if they hold up at least half of them."""
        graph = self._graph
        beside = [graph.named("inserter", links[node]) - self.visited for node in nodes]
        faulty = [found for inserters in beside if (found := self._faulty(inserters, item))]
        return self._blame_inserters(set().union(*faulty)) if 2 * len(faulty) >= len(nodes) else None

    def _faulty(self, inserters: set[int], item: str) -> set[int]:
        """Those that never rest from moving the item, or that want fuel or power."""

        def is_faulty(node: int) -> bool:
            row = self._graph.details[node]
            unpowered = row.share("no fuel") + row.share("no power")
            return (row.moves == item or not (row.moves and item)) and row.share("working") + unpowered >= BUSY

        return set(filter(is_faulty, inserters))

    def _blame_inserters(self, inserters: set[int]) -> Root:
        if self._graph.share(inserters, "working") < BUSY - 0.1:
            return self._follow(inserters)
        self.clauses.append(self._always_busy(inserters))
        return Root("inserter", "Use faster inserters, or more of them.", inserters)

    def _blame_transport(self, waiting: set[int], carriers: set[int], item: str) -> Root:
        if faulty := self._faulty(self._graph.named("inserter", carriers) - self.visited, item):
            return self._blame_inserters(faulty)
        self.clauses.append(f"the way between does not carry enough {item}")
        return Root("transport", "Look for a full lane, a wrong turn, or another item in the way.", waiting)

    def _always_busy(self, nodes: set[int]) -> str:
        return f"{self._the(nodes)} {'are' if len(nodes) > 1 else 'is'} always busy"

    def _named(self, nodes: Nodes) -> str:
        return machines_phrase([self._graph.machines[node] for node in nodes])

    def _the(self, nodes: Nodes) -> str:
        return f"the {self._named(nodes).removeprefix('1 ')}"
