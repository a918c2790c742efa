"""Mining drills and pumpjacks."""

from typing import TYPE_CHECKING, ClassVar

from lab.engine.geometry import Box, Position, placed, tile_at
from lab.engine.prototypes import EntityPrototype
from lab.engine.sim.entities.nature import Resource, sink_at
from lab.engine.sim.entity import Sink
from lab.engine.sim.fluids import FluidBox
from lab.engine.sim.force import Force
from lab.engine.sim.machine import Producer
from lab.engine.sim.status import Status
from lab.engine.sim.surface import Surface
from lab.engine.sim.time_sheet import NO_ORE, OUTPUT_FULL

if TYPE_CHECKING:
    from lab.engine.sim.world import World


def minable_resources(surface: Surface, drill: EntityPrototype, position: Position) -> list[Resource]:
    area = Box.around(position, drill.resource_searching_radius)
    return [
        entity
        for entity in surface.touching(area)
        if isinstance(entity, Resource) and entity.prototype.resource_category in drill.resource_categories
        if area.overlaps(Box.around(entity.position, 0))
    ]


class Miner(Producer):
    turns: ClassVar[bool] = True

    def __init__(self, world: "World", prototype: EntityPrototype, force: Force) -> None:
        super().__init__(world, prototype, force)
        self.target: Resource | None = None  # as in the game, none until its first update
        self.last_ore: EntityPrototype | None = None  # what it mines, or mined until that ran out
        self.drop_position = self.position
        self._resources: list[Resource] = []

    def attach(self) -> None:
        super().attach()
        self.drop_position = placed(self.prototype.vector_to_place_result, self.position, self.direction)
        self._resources = minable_resources(self.world.surface, self.prototype, self.position)
        self.last_ore = self._resources[0].prototype if self._resources else None

    def activity(self) -> Status:
        if self.is_backed_up():
            return Status.WAITING_FOR_SPACE_IN_DESTINATION
        return Status.WORKING if any(ore.valid for ore in self._resources) else Status.NO_MINABLE_RESOURCES

    def is_backed_up(self) -> bool:
        raise NotImplementedError

    def mine(self) -> None:
        """Starts the next piece of work, unless it is busy, blocked or out of ore or power."""
        if self.power.busy:
            return
        if self.target is None or not self.target.valid:
            self._resources = [resource for resource in self._resources if resource.valid]
            self.target = self._resources[0] if self._resources else None
        if self.target and self.power.is_available() and not self.is_backed_up():
            ticks = 60 * (self.target.prototype.mining_time or 0.0) / self.prototype.mining_speed
            self.work_on_cycle(ticks, self.force.mining_productivity)
        elif self.target:
            self.note_idle(OUTPUT_FULL)
        else:
            self.time_sheet.note(NO_ORE)

    def work_done(self) -> None:
        if self.target and self.target.valid:
            super().work_done()
        else:  # another drill took the last of it
            self.update()

    def finish_cycle(self) -> None:
        assert self.target
        self.last_ore = self.target.prototype
        self.target.deplete()
        resources = self._resources
        resources.append(resources.pop(0))  # the tiles take turns
        self.target = resources[0]


class Drill(Miner):
    sink: Sink

    def __init__(self, world: "World", prototype: EntityPrototype, force: Force) -> None:
        super().__init__(world, prototype, force)
        self.held: list[str] = []  # mined, and counted as produced, but not yet out

    def attach(self) -> None:
        super().attach()
        self.world.item_movers[tile_at(self.drop_position)][self] = None
        self.retarget()

    def detach(self) -> None:
        super().detach()
        del self.world.item_movers[tile_at(self.drop_position)][self]

    def retarget(self) -> None:
        self.sink = sink_at(self.world, self.drop_position)
        self.wake()

    def is_backed_up(self) -> bool:
        return bool(self.held)

    def update(self) -> None:
        held = self.held
        while held and self.sink.put(held[-1], 1):
            held.pop()
        if held:
            self.sink.wake_on_room(self.timer)
        self.mine()

    def yield_products(self) -> None:
        assert self.target
        for product in self.target.prototype.mining_products:
            name, count = product.name, int(product.amount)
            for _ in range(count):
                self.held.append(name)
            self.force.items.produced[name] += count


class Pumpjack(Miner):
    def __init__(self, world: "World", prototype: EntityPrototype, force: Force) -> None:
        super().__init__(world, prototype, force)
        self._outlet = FluidBox(self, prototype.fluid_boxes[0], self.wake_if_idle)
        self.fluid_boxes.append(self._outlet)

    def is_backed_up(self) -> bool:
        return self._outlet.amount >= self._outlet.volume

    def update(self) -> None:
        self.mine()

    def yield_products(self) -> None:
        assert self.target
        (product,) = self.target.prototype.mining_products
        amount = product.amount * self.target.richness()
        self.force.fluids.produced[product.name] += amount
        self._outlet.fluid = product.name
        self._outlet.amount += amount
        self._outlet.system.settle()
