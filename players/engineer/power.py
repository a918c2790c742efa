"""The steam plant, and the poles that carry its power."""

from collections import Counter
from math import ceil, dist

from players.engineer import Infeasible
from players.engineer.layout import PATCHES, SHORE, Area, Direction, Layout, Piece, Tile
from players.engineer.ratios import Stage
from players.engineer.recipes import DRILL
from players.engineer.rows import Line

BOILER_KILOWATTS, INSERTER_KILOWATTS = 1800, 15
BOILER_WATER = 3600  # a minute
SUPPLY_RADIUS, WIRE_REACH = 3, 9  # of a medium pole


def lay_steam_plant(layout: Layout, stages: list[Stage]) -> list[Line]:
    """Enough power for every machine at once, and the two ends of its water supply.

    It stands on the edge of the coal, in columns: a drill drops coal straight into a boiler, under two engines.
    """
    kilowatts = sum(
        stage.count * (stage.machine.kilowatts + INSERTER_KILOWATTS * len(stage.inputs | stage.outputs))
        for stage in stages
    )
    boilers = ceil(kilowatts / (BOILER_KILOWATTS - DRILL.kilowatts))
    left, y = PATCHES["coal"].x, PATCHES["coal"].y
    for x in range(left, left + 4 * boilers, 4):
        layout.add(Piece(DRILL.name, Area(x, y, 3, 3), electric=True))
        layout.add(Piece("boiler", Area(x, y - 2, 3, 2)))
        layout.add(Piece("steam-engine", Area(x, y - 7, 3, 5), electric=True))
        layout.add(Piece("steam-engine", Area(x, y - 12, 3, 5), electric=True))
        layout.add_pipe(Tile(x - 1, y - 1), "water")  # boilers pass water on to their neighbours
    plot = Area(left, y - 12, 4 * boilers, 15)
    layout.plots.append(plot)
    layout.reserved.update(plot.grown(0, 1).tiles())

    outlet, inlet = SHORE.step(Direction.RIGHT), Tile(left - 1, y - 1)
    layout.pieces.append(Piece("offshore-pump", Area(*SHORE), Direction.RIGHT))  # where nothing else may stand
    layout.add_pipe(outlet, "water")
    return [Line("water", BOILER_WATER * boilers, outlet, outlet), Line("water", -BOILER_WATER * boilers, inlet, inlet)]


def lay_poles(layout: Layout) -> None:
    """Cover all that is electric, then join the poles up, always the nearest one next."""
    loose = _cover(layout)
    first = loose.pop()
    nearest_joined = dict.fromkeys(loose, first)
    while nearest_joined:
        pole = min(nearest_joined, key=lambda pole: dist(pole, nearest_joined[pole]))
        for joined in [*_bridge(layout, nearest_joined.pop(pole), pole), pole]:
            for other, nearest in nearest_joined.items():
                if dist(other, joined) < dist(other, nearest):
                    nearest_joined[other] = joined


def _cover(layout: Layout) -> list[Tile]:
    """Each pole goes where it supplies the first piece still without power, and the most others."""
    unpowered = [
        [tile for tile in piece.area.grown(SUPPLY_RADIUS, SUPPLY_RADIUS).tiles() if tile in layout.vacant]
        for piece in layout.pieces
        if piece.electric
    ]
    poles = []
    while unpowered:
        if not unpowered[0]:
            raise Infeasible("no room for a pole")
        supplied = Counter(tile for spots in unpowered for tile in spots)
        poles.append(_add_pole(layout, max(unpowered[0], key=supplied.__getitem__)))
        unpowered = [spots for spots in unpowered if poles[-1] not in spots]
    return poles


def _bridge(layout: Layout, start: Tile, goal: Tile) -> list[Tile]:
    poles = []
    while dist(start, goal) > WIRE_REACH:
        around = Area(*start).grown(WIRE_REACH, WIRE_REACH).tiles()
        spots = [tile for tile in around if tile in layout.vacant and dist(tile, start) <= WIRE_REACH]
        start = _add_pole(layout, min(spots, key=lambda tile: dist(tile, goal)))
        poles.append(start)
    return poles


def _add_pole(layout: Layout, tile: Tile) -> Tile:
    layout.add(Piece("medium-electric-pole", Area(*tile)))
    return tile
