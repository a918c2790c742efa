"""Buildings that make nothing."""

from typing import TYPE_CHECKING, Final

from lab.engine.prototypes import ITEMS, EntityPrototype
from lab.engine.sim.entity import Building, Entity
from lab.engine.sim.force import Force
from lab.engine.sim.inventory import Inventory
from lab.engine.sim.machine import Machine
from lab.engine.sim.status import Status

if TYPE_CHECKING:
    from lab.engine.sim.world import World

_MAGAZINES: Final = {name for name, item in ITEMS.items() if item.type == "ammo" and name.endswith("magazine")}
_AMMO_LIMIT: Final = 10  # inserters bring no more
_RADAR_CYCLE: Final = 3600.0  # ticks; any length would do


class Chest(Building):
    def __init__(self, world: "World", prototype: EntityPrototype, force: Force) -> None:
        super().__init__(world, prototype, force)
        self.pickup = Inventory(prototype.inventory_size, on_gain=self.wake_takers, on_loss=self.wake_givers)
        self.inventories["main"] = self.pickup

    @property
    def status(self) -> Status:
        return Status.NORMAL

    def put(self, item: str, count: int) -> int:
        return self.pickup.insert(item, count)


class Turret(Chest):
    """With no enemy in the world, it only holds its ammunition."""

    def __init__(self, world: "World", prototype: EntityPrototype, force: Force) -> None:
        super().__init__(world, prototype, force)
        self.pickup.accepts = _MAGAZINES

    @property
    def status(self) -> Status:
        return Status.WORKING if self.pickup.counts else Status.NO_AMMO

    def wants(self, item: str) -> bool:
        return super().wants(item) and self.pickup.counts.get(item, 0) < _AMMO_LIMIT


class Pole(Building):
    def attach(self) -> None:
        self.world.grid.add_pole(self)

    def detach(self) -> None:
        self.world.grid.remove_pole(self)


class Lamp(Machine):
    """Always off, since there is no night."""

    def activity(self) -> Status:
        return Status.TURNED_OFF_DURING_DAYTIME


class Radar(Machine):
    """It has nothing to reveal, but takes its power all the same."""

    def update(self) -> None:
        if not self.power.busy:
            self.power.work(_RADAR_CYCLE, self.usage)


class Marker(Entity):
    """An obstacle that scripts put down to steer a path."""

    def __init__(self, world: "World", prototype: EntityPrototype, force: Force) -> None:
        super().__init__(world, prototype, force)
        self.unit_number = next(world.unit_numbers)
