"""The hand-fed machines that make a factory's parts: burner drills on each patch, and a yard by the lake.

Nothing that yields two items a craft is made by hand, because FLE would count it twice in the score. So belts and
cables come from the yard's assemblers.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from graphlib import TopologicalSorter
from math import ceil
from typing import NamedTuple

from players.engineer import Infeasible
from players.engineer.geometry import RIGHT, Area, Tile
from players.engineer.layout import POLE, Layout, Piece, Terrain, bill_of
from players.engineer.recipes import ASSEMBLER, FLUIDS, Cookbook
from players.engineer.shortfall import Craft, shortfall

MINED = {"coal": "coal", "iron-plate": "iron-ore", "copper-plate": "copper-ore", "stone-brick": "stone"}
STEEL, GEAR = "steel-plate", "iron-gear-wheel"
# The most stations for an item, and how many of it are worth one more. Together they need no more than the
# burner drills, wooden chests and assemblers that the league hands out.
STATIONS = {
    "coal": (10, 100),
    "iron-plate": (24, 30),
    "copper-plate": (12, 40),
    "stone-brick": (4, 30),
    STEEL: (10, 10),
    "transport-belt": (2, 400),
    "copper-cable": (2, 600),
    "underground-belt": (1, 1),
    "pipe-to-ground": (1, 1),
    GEAR: (3, 400),
}
COAL_A_PLATE, COAL_A_BOILER = 0.25, 30
COAL_A_STATION = 15  # that is left in it at the end
STATION_SECONDS, DELAY = 60, 1.3  # to set up the stations of an item; for walking and waiting, as a factor
PLATES_A_SECOND = 0.3  # from a drill and its furnace
CAMP_COLUMNS, CAMP_ROW_HEIGHT = 12, 4
YARD_WIDTH, YARD_HEIGHT = 17, 20


class Station(NamedTuple):
    """A furnace, chest or assembler from which the builder takes an item, and any drill that fills it."""

    item: str
    holder: Piece
    drill: Piece | None = None


class Workshop:
    def __init__(self, terrain: Terrain, cookbook: Cookbook, stock: Mapping[str, int]) -> None:
        self._terrain, self._cookbook, self._stock = terrain, cookbook, stock
        self._yard = Area(terrain.lake.right, terrain.lake.y - 2, YARD_WIDTH, YARD_HEIGHT)
        self._camps = {item: self._camp_for(item) for item in MINED}
        self.plots = [self._yard, *self._camps.values()]
        self.crafts = _crafts(cookbook)

    def set_aside(self, layout: Layout) -> None:
        """Keep its ground free, before it is known how much of it will be used."""
        layout.plots += self.plots
        for plot in self.plots:
            layout.vacant.difference_update(plot.tiles())
            layout.near_buildings.update(plot.grown(1, 1).tiles())

    def stations_for(self, bill: Counter[str]) -> list[Station]:
        """Those that make this bill, and what the factory then lacks because the stations took it."""
        stations: list[Station] = []
        while len(more := list(self._stations(self.order(bill, stations)))) > len(stations):
            stations = more
        return stations

    def order(self, bill: Counter[str], stations: list[Station]) -> dict[str, int]:
        """All that must be made, the workshop itself and its fuel included."""
        bill = bill + bill_of(self.pieces(stations))
        if lacking := [item for item in bill if item not in self.crafts and bill[item] > self._stock.get(item, 0)]:
            raise Infeasible(f"the workshop cannot make {lacking[0]}")
        order = shortfall(bill, self._stock, self.crafts)
        smelted = sum(order.get(item, 0) for item in MINED)
        bill["coal"] = ceil(COAL_A_PLATE * smelted) + COAL_A_BOILER * bill["boiler"] + COAL_A_STATION * len(stations)
        return shortfall(bill, self._stock, self.crafts)

    def seconds_for(self, bill: Counter[str]) -> float:
        """Roughly how long it takes to make this bill."""
        stations = self.stations_for(bill)
        order, counts = self.order(bill, stations), Counter(station.item for station in stations)
        by_hand = sum(count * self.crafts[item].seconds for item, count in order.items() if item not in counts)
        smelting = order.get("iron-plate", 0) / max(counts["iron-plate"], 1) / PLATES_A_SECOND
        return STATION_SECONDS * len(counts) + DELAY * (by_hand + smelting)

    def pieces(self, stations: list[Station]) -> list[Piece]:
        pieces = [piece for station in stations for piece in (station.holder, station.drill) if piece]
        return pieces + self._power() if any(piece.name == ASSEMBLER.name for piece in pieces) else pieces

    def _stations(self, order: Mapping[str, int]) -> Iterator[Station]:
        x, y = self._yard.x, self._yard.y
        assemblers = (Area(x + column, y + row, 3, 3) for row in range(0, 15, 3) for column in (7, 11))
        for item, (most, worth_one) in STATIONS.items():
            share = order.get(item, 0) / worth_one
            for index in range(min(most, int(share) if item == GEAR else ceil(share))):  # A few gears go by hand.
                if item in MINED:
                    yield self._drill_station(item, index)
                elif item == STEEL:
                    yield Station(item, Piece("stone-furnace", Area(x + 15, y + 2 * index, 2, 2)))
                else:
                    yield Station(item, Piece(ASSEMBLER.name, next(assemblers), recipe=item))

    def _drill_station(self, item: str, index: int) -> Station:
        row, column = divmod(index, CAMP_COLUMNS)
        x, y = self._camps[item].x + 2 * column, self._camps[item].y + CAMP_ROW_HEIGHT * row
        holder = Piece("wooden-chest", Area(x, y + 1)) if item == "coal" else Piece("stone-furnace", Area(x, y, 2, 2))
        return Station(item, holder, Piece("burner-mining-drill", Area(x, y + 2, 2, 2)))

    def _camp_for(self, item: str) -> Area:
        """On the upper edge of the patch, with only half of each drill on it. On coal, below the steam plant."""
        patch, (most, _) = self._terrain.patches[MINED[item]][0], STATIONS[item]
        y = patch.y + 4 if item == "coal" else patch.y - 3
        return Area(patch.x, y, 2 * min(most, CAMP_COLUMNS), CAMP_ROW_HEIGHT * ceil(most / CAMP_COLUMNS))

    def _power(self) -> list[Piece]:
        x, y = self._yard.x, self._yard.y
        poles = [Tile(x + 6, y + 4), *(Tile(x + 10, y + row) for row in (2, 8, 13))]
        return [
            Piece("offshore-pump", Area(x, y + 11), RIGHT),
            Piece("pipe", Area(x + 1, y + 11)),
            Piece("pipe", Area(x + 2, y + 11)),
            Piece("boiler", Area(x + 3, y + 10, 3, 2)),
            Piece("steam-engine", Area(x + 3, y + 5, 3, 5)),
            Piece("steam-engine", Area(x + 3, y, 3, 5)),
            *(Piece(POLE, Area(*pole)) for pole in poles),
        ]


def _crafts(cookbook: Cookbook) -> dict[str, Craft]:
    """All that the workshop can make, each item before its ingredients."""
    crafts = {item: Craft({}, 1, 1) for item in (*MINED, "stone")}
    ingredients = {name: list(recipe.ingredients) for name, recipe in cookbook.items() if name in recipe.products}
    for item in TopologicalSorter(ingredients).static_order():
        if item in crafts or item in FLUIDS or not ingredients.get(item):
            continue
        recipe = cookbook[item]
        by_hand = recipe.machine is ASSEMBLER and recipe.products[item] == 1 and item != "engine-unit"
        if (by_hand or item in STATIONS) and all(each in crafts for each in recipe.ingredients):
            crafts[item] = Craft(recipe.ingredients, recipe.products[item], recipe.seconds)
    return dict(reversed(crafts.items()))
