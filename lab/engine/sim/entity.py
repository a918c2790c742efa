"""What all entities share, and how items pass between them."""

from abc import abstractmethod
from collections.abc import Iterable
from math import floor
from sys import intern
from typing import TYPE_CHECKING, ClassVar, Literal

from mypy_extensions import mypyc_attr, trait

from lab.engine.geometry import NORTH, Box, Position, Tile
from lab.engine.prototypes import EntityPrototype
from lab.engine.sim.force import Force
from lab.engine.sim.inventory import Inventory
from lab.engine.sim.schedule import Timed, Timer
from lab.engine.sim.status import Status

if TYPE_CHECKING:
    from lab.engine.sim.fluids import FluidBox
    from lab.engine.sim.world import World

Role = Literal["main", "fuel", "burnt_result", "input", "output", "modules", "cargo", "result"]


@trait
@mypyc_attr(serializable=True)
class Demand:
    """Says which items are wanted."""

    @abstractmethod
    def wants(self, item: str) -> bool:
        """Whether an inserter should fetch this item now."""


@trait
class Sink(Demand):
    """Where an inserter or a drill puts items."""

    @abstractmethod
    def wants_nothing(self) -> bool:
        """True only if it wants nothing at all, which saves a look at the source."""

    @abstractmethod
    def put(self, item: str, count: int) -> int: ...

    @abstractmethod
    def wake_on_room(self, giver: Timer) -> None:
        """Wakes the giver when `put` may take more."""

    @abstractmethod
    def wake_on_demand(self, giver: Timer) -> None:
        """Wakes the giver when `wants` may have changed."""


@trait
@mypyc_attr(serializable=True)
class Source:
    """Where an inserter takes items from."""

    @abstractmethod
    def take(self, demand: Demand, limit: int) -> tuple[str, int] | None:
        """Up to `limit` of one wanted item."""

    @abstractmethod
    def has_items(self) -> bool: ...

    @abstractmethod
    def wake_on_supply(self, taker: Timer, demand: Demand) -> None: ...


@mypyc_attr(serializable=True)
class Entity:
    # Past 30 other attributes, CPython gives each instance a dictionary of its own, which slows the simulation.
    __slots__ = (
        "box",
        "direction",
        "force",
        "inventories",
        "kind",
        "position",
        "prototype",
        "search_order",
        "unit_number",
        "valid",
        "world",
    )

    def __init__(self, world: "World", prototype: EntityPrototype, force: Force) -> None:
        self.world = world
        self.prototype = prototype
        self.force = force
        self.kind = intern(f"{force.name} {prototype.name}")  # what searches filter by
        self.valid = True
        self.unit_number: int | None = None
        self.search_order = 0  # see `Surface`
        self.inventories: dict[Role, Inventory] = {}
        self.position: Position = (0.0, 0.0)
        self.direction = NORTH
        self.box = prototype.box

    def __repr__(self) -> str:
        return f"<{self.prototype.name} at {self.position}>"

    @property
    def status(self) -> Status | None:
        return None

    @property
    def energy(self) -> float:
        return 0.0

    def facing(self, direction: int) -> int:
        """The direction that it takes when asked to take this one."""
        return NORTH

    def attach(self) -> None:
        """Links it to its surroundings, once it is built or has moved."""

    def detach(self) -> None:
        """Undoes `attach`, before it moves or goes."""

    def dispose(self) -> None:
        """Stops its work for good."""

    def insert(self, item: str, count: int) -> int:
        """Takes items from a script or a drill, into the first inventory that has room for them."""
        for role, inventory in self.inventories.items():
            if role != "output" and (inserted := inventory.insert(item, count)):
                return inserted
        return 0

    def item_count(self, item: str) -> int:
        return sum(inventory.counts.get(item, 0) for inventory in self.inventories.values())

    def remove_item(self, item: str, count: int) -> int:
        removed = 0
        for inventory in reversed(self.inventories.values()):
            if removed < count:
                removed += inventory.remove(item, count - removed)
        return removed


class Building(Entity, Timed, Sink, Source):
    """An entity on the tile grid. It is its own source and sink, by way of its inventories."""

    __slots__ = ("_givers", "_takers", "fluid_boxes", "pickup", "timer")
    turns: ClassVar[bool] = False

    def __init__(self, world: "World", prototype: EntityPrototype, force: Force) -> None:
        super().__init__(world, prototype, force)
        self.unit_number = next(world.unit_numbers)
        self.timer = Timer(self)
        self.fluid_boxes: list[FluidBox] = []
        self.pickup = Inventory(0)  # what inserters take from
        self._givers: list[Timer] = []
        self._takers: list[Timer] = []

    def facing(self, direction: int) -> int:
        if not self.turns:
            return NORTH
        return direction // 2 * 2 % (4 if self.prototype.two_direction_only else 8)

    def tiles(self) -> Iterable[Tile]:
        width, height = footprint(self.prototype, self.direction)
        return Box(-width / 2, -height / 2, width / 2, height / 2).placed(self.position).tiles()

    def attach(self) -> None:
        for box in self.fluid_boxes:
            self.world.fluid_networks.add(box)
        self.wake()

    def detach(self) -> None:
        for box in self.fluid_boxes:
            self.world.fluid_networks.remove(box)

    def dispose(self) -> None:
        self.timer.cancel()

    def on_timer(self) -> None:
        if self.valid:  # Neighbours may still hold it on a waiting list.
            self.update()

    def update(self) -> None:
        """Does what it can now, and arranges to be woken when it can do more."""

    def wake(self) -> None:
        self.world.schedule.wake(self.timer)

    def sink_at(self, position: Position) -> Sink | None:
        return self if self.inventories else None

    def source_at(self, tile: Tile, taker_position: Position) -> Source:
        return self

    def wants(self, item: str) -> bool:
        return self.pickup.room_for(item) > 0

    def wants_nothing(self) -> bool:
        return False

    def put(self, item: str, count: int) -> int:
        return self.insert(item, count)

    def take(self, demand: Demand, limit: int) -> tuple[str, int] | None:
        for item in self.pickup.counts:
            if demand.wants(item):
                return item, self.pickup.remove(item, limit)
        return None

    def has_items(self) -> bool:
        return bool(self.pickup.counts)

    def wake_on_room(self, giver: Timer) -> None:
        giver.wait_in(self._givers)

    def wake_on_demand(self, giver: Timer) -> None:
        giver.wait_in(self._givers)

    def wake_on_supply(self, taker: Timer, demand: Demand) -> None:
        taker.wait_in(self._takers)

    def wake_givers(self) -> None:
        if self._givers:
            self.world.schedule.wake_all(self._givers)

    def wake_takers(self) -> None:
        if self._takers:
            self.world.schedule.wake_all(self._takers)


def footprint(prototype: EntityPrototype, direction: int) -> tuple[int, int]:
    size = prototype.tile_width, prototype.tile_height
    return (size[1], size[0]) if direction // 2 % 2 else size


def snapped(prototype: EntityPrototype, position: Position, direction: int) -> Position:
    """The position, moved to where an entity of this size fits the tile grid."""
    if prototype.off_grid:
        return position
    (x, y), (width, height) = position, footprint(prototype, direction)
    return (
        floor(x) + 0.5 if width % 2 else float(floor(x + 0.5)),
        floor(y) + 0.5 if height % 2 else float(floor(y + 0.5)),
    )
