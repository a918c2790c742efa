"""The fastest factory for a product that the inventory and the map allow."""

from collections.abc import Mapping
from dataclasses import dataclass

from players.engineer import Infeasible
from players.engineer.layout import GROUNDS, PATCHES, Layout, Tile
from players.engineer.power import lay_poles, lay_steam_plant
from players.engineer.ratios import sizes, storage
from players.engineer.recipes import FLUIDS, Cookbook
from players.engineer.routes import lay_belts, lay_pipes
from players.engineer.rows import RUN_UP, Line, Row
from players.engineer.workshop import Order, order_for

HUB = Tile(0, 60)  # between the iron, the copper and the oil
HUB_PULL, PIPE_PULL = 0.7, 0.3  # on a row, where each belt that feeds it pulls with 1
AISLES = (2, 4)  # tiles between rows: the narrower saves belts, the wider leaves more ways through
GRID = 3  # rows start on every third tile, as oil wells do


@dataclass(frozen=True)
class Plan:
    rate: float  # of the product, a game minute
    layout: Layout
    order: Order


def plan(product: str, cookbook: Cookbook, inventory: Mapping[str, int], minutes: float) -> Plan:
    """A factory with room to store `minutes` of its output. If none fits, raises what stopped the smallest."""
    obstacle = Infeasible(f"too few machines for {product}")
    for rate, making in sizes(product, cookbook, inventory):
        rows = [Row(stage) for stage in (*making, storage(product, rate, minutes))]
        for aisle in AISLES:
            try:
                layout = lay_out(rows, aisle)
                return Plan(rate, layout, order_for(layout.bill(), inventory, cookbook))
            except Infeasible as error:
                obstacle = error
    raise obstacle


def lay_out(rows: list[Row], aisle: int) -> Layout:
    layout = Layout()
    lines = lay_steam_plant(layout, [row.stage for row in rows])
    for row in rows:
        lines += row.lay(layout, _best_corner(layout, row, lines, aisle))

    # The busiest belts go first, being too busy to jump. Pipes go last, as they can tunnel under anything.
    sources = [line for line in lines if line.flow > 0]
    for source in sorted(sources, key=lambda line: (line.item in FLUIDS, -line.flow)):
        takers = [line for line in lines if line.item == source.item and line.flow < 0]
        (lay_pipes if source.item in FLUIDS else lay_belts)(layout, source, takers)
    lay_poles(layout)
    return layout


def _best_corner(layout: Layout, row: Row, lines: list[Line], aisle: int) -> Tile:
    """The free place nearest to where the row's ingredients already run. A mine must be on its patch."""
    ground = next((PATCHES[item] for item in row.stage.outputs if item in PATCHES), GROUNDS.grown(-8, -8))
    supplies = [
        (PIPE_PULL if item in FLUIDS else 1, [line for line in lines if line.item == item]) for item in row.stage.inputs
    ]

    def remoteness(corner: Tile) -> float:
        middle = Tile(corner.x + row.width // 2, corner.y + 1)
        hauls = sum(pull * min(line.distance(middle) for line in supply) for pull, supply in supplies)
        return hauls + HUB_PULL * middle.distance(HUB)

    corners = [
        Tile(x, y)
        for x in range(ground.x, ground.x + ground.width - row.width + 1, GRID)
        for y in range(ground.y, ground.y + ground.height - row.height + 1, GRID)
    ]
    for corner in sorted(corners, key=remoteness):
        needed = row.plot(corner).grown(2 * RUN_UP + aisle // 2, aisle)
        if not any(needed.overlaps(plot) for plot in layout.plots):
            return corner
    raise Infeasible(f"no room for {row.stage.count} {row.stage.machine.name}")
