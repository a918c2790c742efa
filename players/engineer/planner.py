"""The best factory that fits the map and can be built in time: the fastest for a product, or else the dearest."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from players.engineer import Infeasible
from players.engineer.layout import BELT, Layout, Terrain, bill_of
from players.engineer.placement import lay_rows
from players.engineer.power import boilers_for, lay_poles, lay_steam_plant
from players.engineer.prices import price
from players.engineer.ratios import Run, machines_per_rate, runs_for
from players.engineer.recipes import ASSEMBLER, DRILL, Cookbook
from players.engineer.routes import Router
from players.engineer.rows import row_for
from players.engineer.stages import Factory
from players.engineer.workshop import Station, Workshop

SHRINK, SIZES = 0.9, 30  # each size of factory that is tried, against the one before
QUOTA_MARGIN = 1.3  # the first size that is tried, at least
AISLES = 5, 4, 6  # tiles between rows: narrow ones save belts and ground, and wide ones leave more ways through
BELTS_A_LINK, SECONDS_A_PIECE = 35, 0.25  # for estimates
MOST_RECIPES = 20  # in open play. A satellite would pay more, but takes many seconds to route.
SHORT_MINUTES = 45  # In an episode that ends before its belts are full, the shortest belts are the best.
SPARE_MINUTES = 40  # of storage, for the scoring and for running on unattended

Measure = Callable[[Factory], float]


class Plan(NamedTuple):
    factory: Factory
    layout: Layout
    stations: list[Station]


def warm_up_minutes(recipes: int) -> float:
    """Until the rate is steady. A row takes more than its share until the belt that it feeds is full."""
    return 6 + recipes**2 / 5


class Planner:
    def __init__(
        self, terrain: Terrain, cookbook: Cookbook, stock: Mapping[str, int], minutes: float, machines: int
    ) -> None:
        """The episode has `minutes` of game time left, and the largest factory should keep `machines` busy."""
        self._terrain, self._cookbook, self._stock = terrain, cookbook, stock
        self._minutes, self._machines = minutes, machines
        self.workshop = Workshop(terrain, cookbook, stock)

    def fastest(self, product: str, quota: float) -> Plan:
        def final_rate(factory: Factory) -> float:
            return factory.rate * min(1, self._running_minutes(factory) / warm_up_minutes(len(factory.runs)))

        runs = runs_for(product, self._cookbook)
        storage_minutes = min(self._minutes, warm_up_minutes(len(runs))) + SPARE_MINUTES
        return self._first_that_fits(sorted(self._sizes(runs, storage_minutes, quota), key=final_rate, reverse=True))

    def dearest(self) -> Plan:
        def earnings(factory: Factory) -> float:
            running = self._running_minutes(factory)
            full_minutes = running**2 / (running + warm_up_minutes(len(factory.runs)))
            return price(factory.product, self._cookbook) * int(factory.rate * full_minutes)

        def at_most(factory: Factory) -> float:
            return price(factory.product, self._cookbook) * factory.rate * self._minutes

        factories = [factory for runs in self._best_paying() for factory in self._sizes(runs, self._minutes)]
        return self._first_that_fits(_best_first(factories, earnings, at_most))

    def _best_paying(self) -> list[list[Run]]:
        """The product that earns most for each machine, then the best with fewer recipes, and so on."""
        makeable = []
        for name, recipe in self._cookbook.items():
            if recipe.machine is ASSEMBLER:
                with suppress(Infeasible):
                    makeable.append(runs_for(name, self._cookbook))
        makeable.sort(key=lambda runs: machines_per_rate(runs) / price(runs[0].item, self._cookbook))
        best: list[list[Run]] = []
        for runs in makeable:
            if len(runs) < (len(best[-1]) if best else MOST_RECIPES + 1):
                best.append(runs)
        return best

    def _sizes(self, runs: list[Run], storage_minutes: float, quota: float = 0) -> Iterator[Factory]:
        largest = max(self._machines / machines_per_rate(runs), QUOTA_MARGIN * quota)
        for size in range(SIZES):
            yield Factory(runs, largest * SHRINK**size, storage_minutes, self._cookbook, self._stock)

    def _running_minutes(self, factory: Factory) -> float:
        """Roughly how long it would run, once built."""
        try:
            bill = _estimated_bill(factory)
            seconds = self.workshop.seconds_for(bill) + SECONDS_A_PIECE * bill.total()
            return max(self._minutes - seconds / 60, 0)
        except Infeasible:
            return 0

    def _first_that_fits(self, factories: Iterable[Factory]) -> Plan:
        obstacle = None
        for factory in factories:
            for aisle in AISLES:
                try:
                    layout = self._lay_out(factory, aisle)
                    return Plan(factory, layout, self.workshop.stations_for(bill_of(layout.pieces)))
                except Infeasible as error:
                    obstacle = error
        raise Infeasible(obstacle)

    def _lay_out(self, factory: Factory, aisle: int) -> Layout:
        layout = Layout(self._terrain)
        self.workshop.set_aside(layout)
        lines = lay_steam_plant(layout, factory) + lay_rows(layout, factory, aisle)
        Router(layout, largest_last=self._minutes > SHORT_MINUTES).join(lines)
        lay_poles(layout)
        return layout


def _best_first(factories: list[Factory], worth: Measure, at_most: Measure) -> Iterator[Factory]:
    """`worth` is slow, so it is worked out only for a factory that might be the best of those left."""
    unrated, rated = sorted(factories, key=at_most), dict[Factory, float]()
    while unrated or rated:
        if unrated and at_most(unrated[-1]) >= max(rated.values(), default=0):
            factory = unrated.pop()
            rated[factory] = worth(factory)
        else:
            yield (best := max(rated, key=rated.__getitem__))
            del rated[best]


def _estimated_bill(factory: Factory) -> Counter[str]:
    boilers = boilers_for(factory)
    bill = factory.machines() + Counter({"boiler": boilers, "steam-engine": 2 * boilers, DRILL.name: boilers})
    for row in map(row_for, factory.stages):
        for track in row.tracks:
            bill["pipe" if track.carrier.fluid else BELT] += row.width + BELTS_A_LINK
            if not track.carrier.fluid:
                bill[row.inserter_for(track)] += row.stage.count
    return bill
