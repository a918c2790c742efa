"""Belts, underground belts and splitters: which feeds which, and where things go on and come off."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar, Final

from lab.engine.geometry import DIRECTIONS, STEP, Position, Tile, centre_of, stepped, tile_at, turned
from lab.engine.prototypes import EntityPrototype
from lab.engine.sim.belts.lane import TILE, DropSpot, Inlet, Lane, PickupSpot, SplitterSide
from lab.engine.sim.belts.line import Line
from lab.engine.sim.entity import Building, Sink, Source
from lab.engine.sim.force import Force
from lab.engine.sim.status import Status

if TYPE_CHECKING:
    from lab.engine.sim.world import World

LEFT: Final = 0
RIGHT: Final = 1
INSIDE_OF_TURN: Final = 106
OUTSIDE_OF_TURN: Final = 295
_SIDE_ENTRIES: Final = 68, 188  # where the two lanes of a belt from the side meet this one, from its rear


class Conveyor(Building):
    turns: ClassVar[bool] = True
    lane_count: ClassVar[int] = 2

    def __init__(self, world: "World", prototype: EntityPrototype, force: Force) -> None:
        super().__init__(world, prototype, force)
        self.lanes = [Lane(world.schedule, round(prototype.belt_speed * TILE)) for _ in range(self.lane_count)]
        self.takes_from_behind = self.gives_ahead = True
        self._neighbours: tuple[list[Conveyor], list[Conveyor]] | None = None  # until a belt nearby changes

    @property
    def status(self) -> Status:
        return Status.WORKING

    def attach(self) -> None:
        self._cut_around()

    def detach(self) -> None:
        self._cut_around()

    def lanes_in(self, tile: Tile) -> list[Lane]:
        return self.lanes

    def lanes_out(self, tile: Tile) -> list[Lane]:
        return self.lanes

    def takes_from(self, heading: int) -> bool:
        """Whether it takes the items of a belt that runs into it with this heading."""
        return self.takes_from_behind if heading == self.direction else heading != turned(self.direction, 2)

    def inputs(self) -> list["Conveyor"]:
        headings = [turned(self.direction, quarters) for quarters in (0, 1, -1)]
        return [
            other
            for heading in headings
            for tile in self.tiles()
            if self.takes_from(heading) and (other := self._conveyor_at(stepped(tile, heading, -1)))
            if other.gives_ahead and other.direction == heading
        ]

    def outputs(self) -> list["Conveyor"]:
        return [other for tile in self.tiles() if (other := self._fed_from(tile))]

    @property
    def neighbours(self) -> tuple[list["Conveyor"], list["Conveyor"]]:
        if self._neighbours is None:
            self._neighbours = self.inputs(), self.outputs()
        return self._neighbours

    def route(self) -> None:
        """Sets each lane's length, and where it leads."""
        for tile in self.tiles():
            other, ahead = self._fed_from(tile), stepped(tile, self.direction)
            for side, lane in enumerate(self.lanes_out(tile)):
                lane.onward = lane.outlet = None
                if other and (other.direction == self.direction or other.is_curved()):
                    lane.onward = other.lanes_in(ahead)[side]
                elif other:
                    lane.outlet = other.side_inlet(self.direction, side)

    def is_curved(self) -> bool:
        return False

    def side_inlet(self, heading: int, side: int) -> Inlet | None:
        """Both lanes of a belt from the side go on the nearer lane."""
        nearer = LEFT if heading == turned(self.direction, 1) else RIGHT
        return Inlet(self.lanes[nearer], _SIDE_ENTRIES[side == nearer])

    def sink_at(self, position: Position) -> Sink:
        along, across = self._offset(position, tile_at(position))
        return DropSpot(self.lanes_out(tile_at(position))[RIGHT if across >= 0 else LEFT], int((0.5 + along) * TILE))

    def source_at(self, tile: Tile, taker_position: Position) -> Source:
        _, across = self._offset(taker_position, tile)
        order = 1 if across <= 0 else -1
        return PickupSpot(list(dict.fromkeys(self.lanes_out(tile)[::order] + self.lanes_in(tile)[::order])))

    def item_count(self, item: str) -> int:
        return sum(lane.names().count(item) for lane in self.lanes)

    def insert(self, item: str, count: int) -> int:
        return int(any(lane.line.insert(item, lane.place(0)) for lane in self.lanes))

    def _offset(self, position: Position, tile: Tile) -> tuple[float, float]:
        """How far a position is ahead of a tile's centre, and how far to the right."""
        (x, y), (dx, dy) = centre_of(tile), STEP[self.direction]
        east, south = position[0] - x, position[1] - y
        return east * dx + south * dy, south * dx - east * dy

    def _conveyor_at(self, tile: Tile) -> "Conveyor | None":
        building = self.world.buildings.get(tile)
        return building if isinstance(building, Conveyor) else None

    def _fed_from(self, tile: Tile) -> "Conveyor | None":
        other = self._conveyor_at(stepped(tile, self.direction)) if self.gives_ahead else None
        return other if other and other.takes_from(self.direction) else None

    def _affected(self) -> Iterator["Conveyor"]:
        """Those whose route may depend on this one: its neighbours, and whatever feeds them."""
        yield self
        for tile in self.tiles():
            for direction in DIRECTIONS:
                if other := self._conveyor_at(stepped(tile, direction)):
                    yield other
                    yield from other.inputs()

    def _cut_around(self) -> None:
        affected = list(self._affected())
        for conveyor in affected:
            conveyor._neighbours = None
        self.world.belts.cut(affected)


class Belt(Conveyor):
    def is_curved(self) -> bool:
        inputs = self.inputs()
        return len(inputs) == 1 and inputs[0].direction != self.direction

    def route(self) -> None:
        super().route()
        lengths = [TILE, TILE]
        if self.is_curved():
            lengths = [OUTSIDE_OF_TURN, INSIDE_OF_TURN]
            if self.direction != turned(self.inputs()[0].direction, 1):
                lengths.reverse()
        for lane, length in zip(self.lanes, lengths, strict=True):
            lane.length = length


class UndergroundBelt(Conveyor):
    """An entrance's lanes run all the way to its exit."""

    def __init__(self, world: "World", prototype: EntityPrototype, force: Force, is_entrance: bool = True) -> None:
        super().__init__(world, prototype, force)
        self.is_entrance = self.takes_from_behind = is_entrance
        self.gives_ahead = not is_entrance

    def partner(self) -> "UndergroundBelt | None":
        other = next(self._in_line(1 if self.is_entrance else -1), None)
        return other if other and other.direction == self.direction and other.is_entrance != self.is_entrance else None

    def route(self) -> None:
        super().route()
        if self.is_entrance:
            partner = self.partner()
            tiles = sum(abs(a - b) for a, b in zip(self.position, partner.position, strict=True)) if partner else 0.5
            for side, lane in enumerate(self.lanes):
                lane.length = int(tiles * TILE)
                lane.hidden = max(0, lane.length - TILE)
                lane.onward = partner.lanes[side] if partner else None

    def side_inlet(self, heading: int, side: int) -> Inlet | None:
        """The hood covers half of it, and stops the lane that meets that half."""
        inlet = super().side_inlet(heading, side)
        return inlet if inlet and (inlet.travelled < TILE / 2) == self.is_entrance else None

    def _in_line(self, sense: int) -> Iterator["UndergroundBelt"]:
        for distance in range(1, self.prototype.max_distance + 1):
            other = self._conveyor_at(stepped(tile_at(self.position), self.direction, sense * distance))
            in_line = other and other.prototype is self.prototype and other.direction % 4 == self.direction % 4
            if in_line and isinstance(other, UndergroundBelt):
                yield other

    def _affected(self) -> Iterator[Conveyor]:
        yield from super()._affected()
        yield from self._in_line(1)
        yield from self._in_line(-1)


class Splitter(Conveyor):
    """Its lanes are numbered as in the game: four in and then four out, each from left to right."""

    lane_count: ClassVar[int] = 8

    def __init__(self, world: "World", prototype: EntityPrototype, force: Force) -> None:
        super().__init__(world, prototype, force)
        for lane in self.lanes:
            lane.length = TILE // 2
            lane.lay(Line(world.schedule, lane.speed, lane.length), 0)
        for side in (LEFT, RIGHT):
            ways_in = self.lanes[side:4:2]
            outlet = SplitterSide(ways_in, self.lanes[4 + side :: 2])
            for lane in ways_in:
                lane.outlet = outlet

    def takes_from(self, heading: int) -> bool:
        return heading == self.direction

    def lanes_in(self, tile: Tile) -> list[Lane]:
        return self.lanes[self._half(tile) :][:2]

    def lanes_out(self, tile: Tile) -> list[Lane]:
        return self.lanes[4 + self._half(tile) :][:2]

    def _half(self, tile: Tile) -> int:
        _, centre_to_the_right = self._offset(self.position, tile)
        return 0 if centre_to_the_right > 0 else 2
