"""Labs. A unit of research uses its science packs when it starts, and counts when it ends."""

from typing import TYPE_CHECKING, Final

from lab.engine.prototypes import EntityPrototype, Technology
from lab.engine.sim.force import Force
from lab.engine.sim.inventory import ReservedInventory
from lab.engine.sim.machine import Producer
from lab.engine.sim.status import Status
from lab.engine.sim.time_sheet import NO_INPUT, WAITING

if TYPE_CHECKING:
    from lab.engine.sim.world import World

_PACK_LIMIT: Final = 2  # inserters bring a pack only to a lab that has fewer


class Lab(Producer):
    def __init__(self, world: "World", prototype: EntityPrototype, force: Force) -> None:
        super().__init__(world, prototype, force)
        packs = ReservedInventory(0, on_gain=self._restocked, on_loss=self.wake_givers)
        packs.reserve(dict.fromkeys(prototype.inputs, 1))
        self.pickup = self.inventories["input"] = packs
        self._researching: Technology | None = None

    def activity(self) -> Status:
        if not self.force.current_research:
            return Status.NO_RESEARCH_IN_PROGRESS
        stocked = self._researching or self._has_packs_for(self.force.current_research)
        return Status.WORKING if stocked else Status.MISSING_SCIENCE_PACKS

    def wants(self, item: str) -> bool:
        return item in self.pickup.accepts and self.pickup.counts.get(item, 0) < _PACK_LIMIT

    def update(self) -> None:
        if self.power.busy:
            return
        technology = self._researching or self.force.current_research
        if not technology:
            self.note_idle(WAITING)
            return
        if not self._researching:
            if not (self.power.is_available() and self._has_packs_for(technology)):
                self.note_idle(NO_INPUT)
                return
            self._researching = technology
            for pack in technology.unit_ingredients:
                self.force.items.consumed[pack.name] += self.pickup.remove(pack.name, int(pack.amount))
        speed = self.prototype.researching_speed * (1 + self.force.bonuses["laboratory-speed"])
        self.work_on_cycle(60 * technology.unit_time / speed)

    def yield_products(self) -> None:
        if self._researching and self._researching.name not in self.force.researched:
            self.force.finish_unit(self._researching)

    def finish_cycle(self) -> None:
        self._researching = None

    def _has_packs_for(self, technology: Technology) -> bool:
        return all(self.pickup.counts.get(pack.name, 0) >= pack.amount for pack in technology.unit_ingredients)

    def _restocked(self) -> None:
        self.wake_if_idle()
        self.wake_takers()
