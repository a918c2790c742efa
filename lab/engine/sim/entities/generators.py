"""What supplies an electric network."""

from typing import TYPE_CHECKING, ClassVar, Final

from lab.engine.prototypes import FLUIDS, EntityPrototype
from lab.engine.sim.electricity import PERIOD, SOLAR, STEAM, STORAGE, Network
from lab.engine.sim.entity import Building
from lab.engine.sim.fluids import EPSILON, FluidBox
from lab.engine.sim.force import Force
from lab.engine.sim.power_connections import GeneratorConnection
from lab.engine.sim.status import Status

if TYPE_CHECKING:
    from lab.engine.sim.world import World

_LEAST_STEAM: Final = 1e-6  # less than this powers nothing


class PowerPlant(Building):
    tier: ClassVar[int] = SOLAR

    def __init__(self, world: "World", prototype: EntityPrototype, force: Force) -> None:
        super().__init__(world, prototype, force)
        self.connection = GeneratorConnection(self)
        self.output = 0.0  # joules a tick, over the last period

    @property
    def status(self) -> Status:
        return (
            self.activity(self.connection.network)
            if self.connection.network
            else Status.NOT_PLUGGED_IN_ELECTRIC_NETWORK
        )

    def activity(self, network: Network) -> Status:
        return Status.WORKING

    def attach(self) -> None:
        super().attach()
        self.world.grid.add(self.connection)

    def detach(self) -> None:
        self.world.grid.remove(self.connection)
        super().detach()

    def offer(self, network: Network) -> float:
        """The joules that it can give on each tick of the coming period."""
        raise NotImplementedError

    def intake(self) -> float:
        """The joules that it can store on each tick of the coming period."""
        return 0.0

    def exchange(self, joules: float, ticks: float) -> None:
        """Gives up what was drawn from it over so many ticks, or stores it if negative."""
        self.output = joules / ticks


class SolarPanel(PowerPlant):
    """Always at full output, since there is no night."""

    @property
    def energy(self) -> float:
        return self.prototype.energy_usage if self.connection.network else 0.0

    def offer(self, network: Network) -> float:
        return self.prototype.energy_usage


class SteamEngine(PowerPlant):
    """It takes the steam for a period in advance, so that it can always supply what it offered."""

    tier: ClassVar[int] = STEAM
    turns: ClassVar[bool] = True

    def __init__(self, world: "World", prototype: EntityPrototype, force: Force) -> None:
        super().__init__(world, prototype, force)
        self._box = FluidBox(self, prototype.fluid_boxes[0])
        self.fluid_boxes.append(self._box)
        self._steam = FLUIDS[self._box.filter or ""]
        heat = prototype.maximum_temperature - self._steam.default_temperature
        self._joules_per_unit = self._steam.heat_capacity * heat

    @property
    def energy(self) -> float:
        return self.prototype.fluid_usage_per_tick * self._joules_per_unit if self._box.contents() else 0.0

    def facing(self, direction: int) -> int:
        return super().facing(direction) % 4  # it is the same from both ends

    def activity(self, network: Network) -> Status:
        return Status.WORKING if self._box.contents() else Status.NO_INPUT_FLUID

    def offer(self, network: Network) -> float:
        box = self._box
        wanted = self.prototype.fluid_usage_per_tick * PERIOD
        box.reserve += box.system.draw(self._steam.name, wanted - box.reserve)
        if box.reserve < wanted - EPSILON:
            network.timer.wait_in(box.system.waiters)
        return box.reserve / PERIOD * self._joules_per_unit if box.reserve > _LEAST_STEAM else 0.0

    def exchange(self, joules: float, ticks: float) -> None:
        super().exchange(joules, ticks)
        if joules:
            steam = min(self._box.reserve, joules / self._joules_per_unit)
            self._box.reserve -= steam
            self.force.fluids.consumed[self._steam.name] += steam


class Accumulator(PowerPlant):
    tier: ClassVar[int] = STORAGE

    def __init__(self, world: "World", prototype: EntityPrototype, force: Force) -> None:
        super().__init__(world, prototype, force)
        self.charge = 0.0

    @property
    def energy(self) -> float:
        return self.charge

    @property
    def status(self) -> Status:
        if self.output < -EPSILON and self.intake() > EPSILON:
            return Status.CHARGING
        if self.output > EPSILON and self.charge > EPSILON:
            return Status.DISCHARGING
        return Status.FULLY_CHARGED if self.intake() <= EPSILON else Status.NORMAL

    def offer(self, network: Network) -> float:
        return min(self.prototype.flow_limit, self.charge / PERIOD) if self.charge > 1 else 0.0

    def intake(self) -> float:
        return min(self.prototype.flow_limit, (self.prototype.buffer_capacity - self.charge) / PERIOD)

    def exchange(self, joules: float, ticks: float) -> None:
        super().exchange(joules, ticks)
        self.charge -= joules
