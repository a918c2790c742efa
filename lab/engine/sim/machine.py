"""Buildings that work on fuel or electricity."""

from math import fsum
from typing import TYPE_CHECKING, Final

from lab.engine.prototypes import ITEMS, EntityPrototype
from lab.engine.sim.entity import Building
from lab.engine.sim.force import Force
from lab.engine.sim.inventory import Inventory, ModuleInventory
from lab.engine.sim.power import FUELS, Burner, Power
from lab.engine.sim.power_connections import ElectricPower
from lab.engine.sim.status import Status
from lab.engine.sim.time_sheet import NO_FUEL, NO_POWER, TimeSheet

if TYPE_CHECKING:
    from lab.engine.sim.world import World

FUEL_LIMIT: Final = 5  # inserters bring fuel only to a machine that has less
_MODULES: Final = {name for name, item in ITEMS.items() if item.effects}
_WHOLE: Final = 1 - 1e-9


class Machine(Building):
    def __init__(self, world: "World", prototype: EntityPrototype, force: Force) -> None:
        super().__init__(world, prototype, force)
        self.usage = prototype.energy_usage
        self.power: Power
        self.fuel: Inventory | None = None
        if prototype.energy_source == "burner":
            self.power = burner = Burner(self)
            # Inserters take the fuel of a machine that has no products, as from boiler to boiler.
            self.pickup = self.fuel = self.inventories["fuel"] = burner.fuel
            self.inventories["burnt_result"] = Inventory(0, accepts=())
        else:
            self.power = ElectricPower(self)
        self.time_sheet = TimeSheet(world.schedule, self.power)

    @property
    def status(self) -> Status:
        return self.power.problem() or self.activity()

    @property
    def energy(self) -> float:
        return self.power.energy(self.usage)

    def activity(self) -> Status:
        """Its status, given power."""
        return Status.WORKING

    def work_done(self) -> None:
        self.update()

    def note_idle(self, reason: int, lacks: str = "") -> None:
        """Call when it finds that it cannot work. As in its status, a want of fuel or power comes first."""
        if self.power.is_available():
            self.time_sheet.note(reason, lacks)
        else:
            self.time_sheet.note(NO_POWER if self.fuel is None else NO_FUEL)

    def wake_if_idle(self) -> None:
        if not self.power.busy:
            self.wake()

    def attach(self) -> None:
        super().attach()
        if isinstance(self.power, ElectricPower):
            self.world.grid.add(self.power)

    def detach(self) -> None:
        super().detach()
        if isinstance(self.power, ElectricPower):
            self.world.grid.remove(self.power)

    def dispose(self) -> None:
        super().dispose()
        self.power.stop()

    def wants(self, item: str) -> bool:
        if self.fuel is None or item not in FUELS:
            return False
        return not self.fuel.counts or self.fuel.counts.get(item, FUEL_LIMIT) < FUEL_LIMIT


class Producer(Machine):
    """A machine that works in cycles. Productivity fills a second bar, which yields once more when full."""

    def __init__(self, world: "World", prototype: EntityPrototype, force: Force) -> None:
        super().__init__(world, prototype, force)
        self.modules = ModuleInventory(prototype.module_slots, _MODULES, self._modules_changed, self._modules_changed)
        self.inventories["modules"] = self.modules
        self.speed_factor = 1.0
        self.module_productivity = 0.0
        self.progress = 0.0
        self.bonus_progress = 0.0
        self._share = 0.0  # of a cycle, now being worked
        self._bonus_share = 0.0

    def attach(self) -> None:
        super().attach()
        self.world.research_watchers[self.wake] = None  # research can start a lab, or unlock a smelting recipe

    def detach(self) -> None:
        super().detach()
        del self.world.research_watchers[self.wake]

    def yield_products(self) -> None:
        raise NotImplementedError

    def finish_cycle(self) -> None:
        """Whatever a cycle does besides its yield."""

    def work_on_cycle(self, ticks: float, productivity: float = 0.0) -> None:
        """Works until either bar is full. A whole cycle takes `ticks`, before modules."""
        productivity += self.module_productivity
        share = 1 - self.progress
        if share * productivity > 1 - self.bonus_progress:
            share = (1 - self.bonus_progress) / productivity
        self._share, self._bonus_share = share, share * productivity
        self.power.work(share * ticks / self.speed_factor, self.usage)

    def work_done(self) -> None:
        self.progress += self._share
        self.bonus_progress += self._bonus_share
        if self.bonus_progress >= _WHOLE:
            self.bonus_progress = 0.0
            self.yield_products()
        if self.progress >= _WHOLE:
            self.progress = 0.0
            self.yield_products()
            self.finish_cycle()
        self.update()

    def _modules_changed(self) -> None:
        def total(effect: str) -> float:
            return fsum(ITEMS[name].effects.get(effect, 0.0) * count for name, count in self.modules.counts.items())

        self.speed_factor = max(0.2, 1 + total("speed"))
        self.usage = self.prototype.energy_usage * max(0.2, 1 + total("consumption"))
        self.module_productivity = total("productivity")
