"""How many machines of each kind a rate takes. All rates are a game minute."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from graphlib import TopologicalSorter
from math import ceil

from players.engineer import Infeasible
from players.engineer.recipes import CHEST, FLUIDS, TANK, Cookbook, Machine, Recipe

BELT_RATE = 450  # inserters and a row of drills fill only one lane
INSERTER_RATE = 110  # to or from a belt, three items at a time, with some to spare
CHEST_SLOTS, TANK_CAPACITY = 32, 25_000
STACKS, USUAL_STACK = {"low-density-structure": 10, "logistic-science-pack": 200}, 50  # the API does not tell
MOST_IN_A_ROW = 10


@dataclass(frozen=True)
class Stage:
    """All the machines that work one recipe, or that store the product."""

    machine: Machine
    load: float  # how many machines' worth of work there is
    inputs: dict[str, float]
    outputs: dict[str, float]
    recipe: str | None = None

    @property
    def count(self) -> int:
        return ceil(round(self.load, 6))


def production(product: str, rate: float, cookbook: Cookbook) -> list[Stage]:
    """The stages that make `rate` of the product from the ground up, suppliers first."""
    demand = defaultdict(float, {product: rate})
    stages = []
    for item in reversed(_suppliers_first(product, cookbook)):
        stages.append(_stage(item, demand[item], cookbook[item]))
        for ingredient, flow in stages[-1].inputs.items():
            demand[ingredient] += flow
    return stages[::-1]


def storage(product: str, rate: float, minutes: float) -> Stage:
    if product in FLUIDS:
        return Stage(TANK, rate * minutes / TANK_CAPACITY, {product: rate}, {})
    capacity = CHEST_SLOTS * STACKS.get(product, USUAL_STACK)
    # The chests fill one after another, and the last few must still take the whole flow.
    return Stage(CHEST, rate * minutes / capacity + rate // INSERTER_RATE, {product: rate}, {})


def sizes(product: str, cookbook: Cookbook, inventory: Mapping[str, int]) -> Iterator[tuple[float, list[Stage]]]:
    """Each factory that there are machines for, fastest first. Its rate is one at which some stage runs flat out."""
    rates = {
        round(count / stage.load, 9)
        for stage in production(product, 1, cookbook)
        for count in range(1, MOST_IN_A_ROW + 1)
    }
    for rate in sorted(rates, reverse=True):
        stages = production(product, rate, cookbook)
        machines: Counter[str] = Counter()
        for stage in stages:
            machines[stage.machine.name] += stage.count
        have_machines = all(count <= inventory.get(name, 0) for name, count in machines.items())
        if have_machines and all(_busiest_belt(stage.outputs) <= BELT_RATE for stage in stages):
            yield rate, stages


def _stage(product: str, rate: float, recipe: Recipe) -> Stage:
    crafts = rate / recipe.amount
    inputs = {item: crafts * amount for item, amount in recipe.ingredients.items()}
    outputs = {product: rate}
    load = max(crafts * recipe.seconds / recipe.machine.speed / 60, _busiest_belt(inputs | outputs) / INSERTER_RATE)
    return Stage(recipe.machine, load, inputs, outputs, recipe.name if recipe.machine.needs_recipe else None)


def _busiest_belt(flows: dict[str, float]) -> float:
    return max((flow for item, flow in flows.items() if item not in FLUIDS), default=0)


def _suppliers_first(product: str, cookbook: Cookbook) -> list[str]:
    needs: dict[str, list[str]] = {}
    wanted = [product]
    while wanted:
        item = wanted.pop()
        if item not in cookbook:
            raise Infeasible(f"no way to make {item}")
        needs[item] = [each for each in cookbook[item].ingredients if each != "water"]  # the steam plant has a pump
        wanted += needs[item]
    return list(TopologicalSorter(needs).static_order())
