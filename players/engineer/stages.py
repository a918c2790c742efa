"""A factory as stages, which are rows of like machines, and the belts and pipes between them. Flows are a minute.

The stages are sized from the product down. Each one books its ingredients on a belt that has room, or on a new one,
and each belt then gets stages of its own to fill it.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from math import ceil

from players.engineer.ratios import Run
from players.engineer.recipes import (
    CHEST,
    DRILL,
    FLUIDS,
    FURNACE,
    ORES,
    PUMPJACK,
    STEEL_FURNACE,
    TANK,
    Cookbook,
    Machine,
    Recipe,
)

LANE_FLOW = 400  # of the 450 that fit, which leaves gaps to drop items into
BELT_FLOW = 2 * LANE_FLOW
INSERTER_FLOW, FAST_INSERTER_FLOW = 110, 240  # to or from a belt, with some to spare
MOST_INPUTS = 3  # belts or pipes beside a row
NEAR_BELTS = 2  # The others need long-handed inserters, which are not fast.
MOST_IN_A_ROW = {DRILL: 20, PUMPJACK: 8, CHEST: 30}
USUAL_MOST_IN_A_ROW = 12
CHEST_SLOTS, TANK_CAPACITY = 32, 25_000
STACKS, USUAL_STACK = {"low-density-structure": 10, "satellite": 1, "rocket-silo": 1}, 50  # the API does not tell


@dataclass(eq=False)
class Carrier:
    """A belt, with one item or one on each lane; or all the pipes of one fluid."""

    flows: dict[str, float] = field(default_factory=dict)

    @property
    def fluid(self) -> str | None:
        return next((item for item in self.flows if item in FLUIDS), None)


@dataclass(frozen=True, eq=False)
class Stage:
    machine: Machine
    count: int
    item: str  # that it makes or stores
    recipe: str | None
    flows: dict[Carrier, float]  # what it puts on each; negative for what it takes


class Factory:
    """The stages that make `rate` of a product and store `minutes` of it, each before those that supply it."""

    def __init__(self, runs: list[Run], rate: float, minutes: float, cookbook: Cookbook, stock: Mapping[str, int]):
        self.product, self.runs, self.rate = runs[0].item, runs, rate
        self.stages: list[Stage] = []
        self.pipes = {fluid: Carrier({fluid: 0}) for fluid in sorted(FLUIDS)}
        self._belts: defaultdict[str, list[Carrier]] = defaultdict(list)
        self._electric_furnaces = stock.get(FURNACE.name, 0)  # the workshop cannot make more

        self._store(minutes)
        for item, recipe, crafts in runs:
            if item in FLUIDS:
                self._make(item, recipe, rate * crafts)
            elif item not in ORES:
                self._fill_belts(item, recipe)
        for ore in ORES:  # last, because furnaces add to the coal
            self._fill_belts(ore, cookbook[ore])

    def machines(self) -> Counter[str]:
        return sum((Counter({stage.machine.name: stage.count}) for stage in self.stages), Counter())

    def _store(self, minutes: float) -> None:
        if self.product in FLUIDS:
            machine, rows, count = TANK, 1, self.rate * minutes / TANK_CAPACITY
        else:
            machine, rows = CHEST, ceil(self.rate / BELT_FLOW)
            # Chests fill one after another, and the last few must still take the whole flow.
            capacity = CHEST_SLOTS * STACKS.get(self.product, USUAL_STACK)
            count = self.rate * minutes / capacity + self.rate / INSERTER_FLOW
        rows = max(rows, _rows_for(machine, count))
        for _ in range(rows):
            flows = self._book({self.product: self.rate / rows})
            self.stages.append(Stage(machine, ceil(count / rows), self.product, None, flows))

    def _fill_belts(self, item: str, recipe: Recipe) -> None:
        for belt in self._belts[item]:
            self._make(item, recipe, belt.flows[item] / recipe.products[item], belt)

    def _make(self, item: str, recipe: Recipe, crafts: float, belt: Carrier | None = None) -> None:
        """Add as few equal rows as can run the recipe `crafts` times a minute."""
        inputs = {name: count * crafts for name, count in recipe.ingredients.items()}
        outputs = {name: count * crafts for name, count in recipe.products.items()}
        load = max(crafts * recipe.seconds / recipe.machine.speed / 60, _inserter_load(inputs | outputs))
        rows = max(_rows_for(recipe.machine, load), ceil(max(_solid_flows(inputs), default=0) / BELT_FLOW))
        if belt and belt.flows[item] > LANE_FLOW and recipe.machine is not DRILL:
            rows += rows % 2  # A row's inserters fill one lane, so half of the rows take each.
        for _ in range(rows):
            machine, count = recipe.machine, ceil(round(load / rows, 6))
            needs = {name: flow / rows for name, flow in inputs.items()}
            if machine is FURNACE and count > self._electric_furnaces:
                machine = STEEL_FURNACE
                needs["coal"] = count * machine.coal
            elif machine is FURNACE:
                self._electric_furnaces -= count
            flows = self._book(needs) | {belt or self.pipes[name]: flow / rows for name, flow in outputs.items()}
            self.stages.append(Stage(machine, count, item, recipe.name if machine.needs_recipe else None, flows))

    def _book(self, needs: dict[str, float]) -> dict[Carrier, float]:
        """The carriers that will bring these ingredients to a row."""
        flows = {self.pipes[item]: -flow for item, flow in needs.items() if item in FLUIDS}
        solids = sorted(needs.keys() - FLUIDS, key=lambda item: (item in ORES, needs[item], item))
        # With too many ingredients, the two rarest share a belt. Not an ore, since a mine fills both lanes.
        while len(solids) + len(flows) > MOST_INPUTS and len(set(solids) - set(ORES)) > 1:
            shared = Carrier({item: needs[item] for item in (solids.pop(0), solids.pop(0))})
            for item in shared.flows:
                self._belts[item].append(shared)
            flows[shared] = -sum(shared.flows.values())
        for item in solids:
            belt = self._belt_with_room(item, needs[item])
            belt.flows[item] += needs[item]
            flows[belt] = -needs[item]
        return flows

    def _belt_with_room(self, item: str, flow: float) -> Carrier:
        for belt in self._belts[item]:
            if len(belt.flows) == 1 and belt.flows[item] + flow <= BELT_FLOW:
                return belt
        self._belts[item].append(Carrier({item: 0}))
        return self._belts[item][-1]


def _rows_for(machine: Machine, count: float) -> int:
    return ceil(count / MOST_IN_A_ROW.get(machine, USUAL_MOST_IN_A_ROW))


def _solid_flows(flows: Mapping[str, float]) -> list[float]:
    """Busiest first."""
    return sorted((flow for item, flow in flows.items() if item not in FLUIDS), reverse=True)


def _inserter_load(flows: Mapping[str, float]) -> float:
    """How many machines it takes for their inserters to keep up."""
    limits = [FAST_INSERTER_FLOW] * NEAR_BELTS + [INSERTER_FLOW] * len(flows)
    return max((flow / limit for flow, limit in zip(_solid_flows(flows), limits, strict=False)), default=0)
