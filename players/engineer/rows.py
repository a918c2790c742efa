"""One stage's machines side by side, between straight lines of belt and pipe. Two battery plants:

======  batteries
======  iron
v^ v^   an inserter from the near belt, and a long-handed one to the far belt
AAABBB
AAABBB  the plants
AAABBB
^ u^ u  an inserter, and a pipe that dives under the belt
======  copper
  u  u
++++++  sulfuric acid
"""

from dataclasses import dataclass

from players.engineer import Infeasible
from players.engineer.layout import Area, Direction, Layout, Piece, Tile
from players.engineer.ratios import Stage
from players.engineer.recipes import DRILL, FLUIDS

SIDES = Direction.UP, Direction.DOWN
ARMS_PER_SIDE = 2  # of a machine's three tiles, one is left for a pole
RUN_UP = 3  # tiles kept clear past each end of a belt, so that no other route can shut it in


@dataclass(frozen=True)
class Track:
    """Where in a row an item or fluid runs."""

    item: str
    side: Direction
    distance: int  # from the machines: 1 touches them
    column: int  # of each machine, for its inserter or pipe


@dataclass(frozen=True)
class Line:
    """A track on the map. A belt is laid only when it is routed, which decides the way that it runs."""

    item: str
    flow: float  # what the row puts on it; negative for what it takes
    left: Tile
    right: Tile

    def tiles(self) -> list[Tile]:
        return [Tile(x, self.left.y) for x in range(self.left.x, self.right.x + 1)]

    def end(self, side: Direction) -> Tile:
        return self.left if side is Direction.LEFT else self.right

    def run_up(self, side: Direction) -> list[Tile]:
        return [self.end(side).step(side, count + 1) for count in range(RUN_UP)]

    def distance(self, tile: Tile) -> int:
        return min(tile.distance(self.left), tile.distance(self.right))

    def side_facing(self, tile: Tile) -> Direction:
        return Direction.LEFT if tile.distance(self.left) <= tile.distance(self.right) else Direction.RIGHT


class Row:
    def __init__(self, stage: Stage):
        self.stage = stage
        self.tracks = _tracks(stage)
        self.width, self.height = stage.count * stage.machine.size, stage.machine.size
        self._above, self._below = (
            max((track.distance for track in self.tracks if track.side is side), default=1) for side in SIDES
        )

    def plot(self, corner: Tile) -> Area:
        """The ground that it needs, with its first machine at `corner`."""
        return Area(corner.x, corner.y - self._above, self.width, self._above + self.height + self._below)

    def lay(self, layout: Layout, corner: Tile) -> list[Line]:
        machine = self.stage.machine
        for x in range(corner.x, corner.x + self.width, machine.size):
            area = Area(x, corner.y, machine.size, machine.size)
            layout.add(Piece(machine.name, area, recipe=self.stage.recipe, electric=machine.kilowatts > 0))
        layout.plots.append(self.plot(corner))
        layout.reserved.update(Area(*corner, self.width, self.height).grown(1, 1).tiles())
        return [self._lay_track(layout, track, corner) for track in self.tracks]

    def _lay_track(self, layout: Layout, track: Track, corner: Tile) -> Line:
        machine, side = self.stage.machine, track.side
        flow = self.stage.outputs.get(track.item) or -self.stage.inputs[track.item]
        y = corner.y - 1 if side is Direction.UP else corner.y + self.height
        arms = [Tile(corner.x + track.column + n * machine.size, y) for n in range(self.stage.count)]
        left = Tile(corner.x, y).step(side, track.distance - 1)
        line = Line(track.item, flow, left, left.step(Direction.RIGHT, self.width - 1))
        if track.item in FLUIDS:
            for arm in arms:
                layout.add_tunnel(arm, side, track.distance - 2)
            for tile in line.tiles():
                layout.add_pipe(tile, track.item)
            return line
        layout.reserved.update(line.tiles(), line.run_up(Direction.LEFT), line.run_up(Direction.RIGHT))
        if machine is not DRILL:
            for arm in arms:
                layout.add_inserter(arm, side if flow > 0 else side.opposite, reach=track.distance - 1)
        return line


def _tracks(stage: Stage) -> list[Track]:
    machine = stage.machine
    if machine is DRILL:  # it drops its ore straight on the belt
        return [Track(ore, Direction.UP, distance=1, column=1) for ore in stage.outputs]

    ports = dict(zip((item for item in stage.inputs if item in FLUIDS), machine.inlets, strict=False))
    ports.update(zip((item for item in stage.outputs if item in FLUIDS), machine.outlets, strict=False))
    piped = {side: {fluid: port.column for fluid, port in ports.items() if port.side is side} for side in SIDES}

    # Belts take the near places first, as the far ones need long-handed inserters.
    places = [(side, nth) for nth in range(ARMS_PER_SIDE) for side in SIDES if nth + len(piped[side]) < ARMS_PER_SIDE]
    items = [item for item in stage.inputs | stage.outputs if item not in ports]
    if len(items) > len(places):
        raise Infeasible(f"a row has no place for all of {', '.join(items)}")
    tracks = []
    for item, (side, nth) in zip(items, places, strict=False):
        columns = [column for column in range(machine.size) if column not in piped[side].values()]
        tracks.append(Track(item, side, 2 + nth, columns[nth]))

    # Pipes run outside the belts, with a tile before each for its tunnels to come up in.
    for side in SIDES:
        belts = sum(track.side is side for track in tracks)
        for nth, (fluid, column) in enumerate(piped[side].items()):
            tracks.append(Track(fluid, side, 3 + belts + 2 * nth, column))
    return tracks
