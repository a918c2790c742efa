"""The rocket silo: an assembler of rocket parts that stops to raise and launch each rocket."""

from typing import TYPE_CHECKING, Final

from lab.engine.prototypes import ITEMS, EntityPrototype
from lab.engine.sim.entities.crafters import Assembler
from lab.engine.sim.force import Force
from lab.engine.sim.inventory import Inventory
from lab.engine.sim.status import Status

if TYPE_CHECKING:
    from lab.engine.sim.world import World

_TICKS_TO_RAISE: Final = 890.0
_TICKS_TO_LAUNCH: Final = 1530.0
# The shares of those times in which the silo also draws its active power. The engine spreads that power evenly.
_ACTIVE_WHILE_RAISING: Final = (255 + 420) / _TICKS_TO_RAISE  # the doors open, and the rocket rises
_ACTIVE_WHILE_LAUNCHING: Final = (330 + 255) / _TICKS_TO_LAUNCH  # the engine starts, and the doors close
_PAYLOADS: Final = {name: item.rocket_launch_product for name, item in ITEMS.items() if item.rocket_launch_product}


class RocketSilo(Assembler):
    def __init__(self, world: "World", prototype: EntityPrototype, force: Force) -> None:
        super().__init__(world, prototype, force)
        self.parts = 0
        self.rocket: Status | None = None  # how far the rocket has got, if there is one
        self.cargo = self.inventories["cargo"] = Inventory(0, _PAYLOADS)
        self.pickup = Inventory(1, accepts=(), on_gain=self.wake_takers)
        self.inventories["result"] = self.pickup

    @property
    def status(self) -> Status:
        problem = self.power.problem()
        if self.rocket and problem is not Status.NO_POWER:  # the game reports a rocket before low power
            return self.rocket
        return problem or self.activity()

    def wants(self, item: str) -> bool:
        return super().wants(item) or (not self.cargo.counts and self.cargo.room_for(item) > 0)

    def store(self, item: str, count: int) -> None:
        self.parts += count

    def launch(self) -> bool:
        if self.rocket is not Status.WAITING_TO_LAUNCH_ROCKET:
            return False
        self.rocket, self.cargo.size = Status.LAUNCHING_ROCKET, 0
        self.power.work(_TICKS_TO_LAUNCH, self.usage + _ACTIVE_WHILE_LAUNCHING * self.prototype.active_energy_usage)
        return True

    def update(self) -> None:
        if self.rocket:
            return
        if self.crafting or self.parts < self.prototype.rocket_parts_required:
            super().update()
        else:
            self.parts -= self.prototype.rocket_parts_required
            self.rocket = Status.PREPARING_ROCKET_FOR_LAUNCH
            self.power.work(_TICKS_TO_RAISE, self.usage + _ACTIVE_WHILE_RAISING * self.prototype.active_energy_usage)

    def work_done(self) -> None:
        if self.rocket is Status.PREPARING_ROCKET_FOR_LAUNCH:
            self.rocket, self.cargo.size = Status.WAITING_TO_LAUNCH_ROCKET, 1
            self.wake_givers()
        elif self.rocket is Status.LAUNCHING_ROCKET:
            self._finish_launch()
        else:
            super().work_done()

    def _finish_launch(self) -> None:
        for item, count in self.cargo.counts.items():
            product = _PAYLOADS[item]
            self.force.items.consumed[item] += count
            self.force.items.produced[product.name] += int(product.amount) * count
            self.pickup.add(product.name, int(product.amount) * count)
        self.cargo.clear()
        self.rocket = None
        self.update()
