"""Electric networks.

A network has a clock of its own, on which its machines time their work. A shortage slows that one clock, so no
machine needs to hear of it. Once a period the network charges what was used to its generators, and asks what they
can give in the next.
"""

from collections import defaultdict
from collections.abc import Callable
from math import inf
from typing import ClassVar, Protocol

from lab.engine.sim.entity import Building, Entity
from lab.engine.sim.power import BUFFER, Power
from lab.engine.sim.schedule import Schedule, Timer
from lab.engine.sim.status import Status

PERIOD = 60  # ticks
SOLAR, STEAM, STORAGE = range(3)  # the order in which generators are drawn on


class Terminal:
    """An entity's place on the grid."""

    def __init__(self, owner: Building) -> None:
        self.owner = owner
        self.network: Network | None = None

    def connect(self, network: "Network | None") -> None:
        raise NotImplementedError


class Generator(Protocol):
    tier: ClassVar[int]

    def offer(self, network: "Network") -> float:
        """The joules that it can give on each tick of the coming period."""

    def intake(self) -> float:
        """The joules that it can store on each tick of the coming period."""

    def exchange(self, joules: float, ticks: float) -> None:
        """Gives up what was drawn from it over so many ticks, or stores it if negative."""


class Network:
    def __init__(self, number: int, schedule: Schedule) -> None:
        self.number = number
        self.poles: dict[Entity, None] = {}
        self.plugs: dict[Plug, None] = {}
        self.generators: dict[Generator, tuple[float, float]] = {}  # the offer and intake of each
        self.consumed: defaultdict[str, float] = defaultdict(float)  # joules, by name of entity
        self.drains: defaultdict[str, float] = defaultdict(float)
        self.supply: float = 0
        self.demand: float = 0
        self.satisfaction: float = 0
        self.clock = Schedule()
        self.timer = Timer(self.plan)
        self._schedule = schedule
        self._alarm = Timer(self._ring)  # stands on the world's schedule for the first timer on our clock
        self._ringing = False
        self._since = self._period_start = schedule.now
        self._period_start_on_clock: float = 0
        self._used: float = 0

    def draw(self, change: float) -> None:
        """Call after a change in demand, or in the timers on the clock."""
        self.demand += change
        if not self._ringing:
            self._set_pace()

    def catch_up(self) -> None:
        """Call before a change in demand, or a reading of the clock."""
        ticks = self._schedule.now - self._since
        if ticks:
            self._since = self._schedule.now
            self.clock.now += ticks * self.satisfaction
            self._used += ticks * self.satisfaction * self.demand

    def replan_soon(self) -> None:
        self._schedule.set_by(self.timer, self._schedule.now)

    def settle(self) -> None:
        """Ends the period, and has the generators pay for it."""
        self.catch_up()
        ticks = self._schedule.now - self._period_start
        if ticks and self.supply:
            for name, drain in self.drains.items():
                self.consumed[name] += drain * (self.clock.now - self._period_start_on_clock)
            self._share_out(self._used / ticks, ticks)
        self._used, self._period_start, self._period_start_on_clock = 0, self._schedule.now, self.clock.now

    def plan(self) -> None:
        self.settle()
        was_dead = not self.supply
        self.generators = {generator: (generator.offer(self), generator.intake()) for generator in self.generators}
        self.supply = sum(offer for offer, _ in self.generators.values())
        self._set_pace()
        if self.supply:
            self._schedule.set(self.timer, self._schedule.now + PERIOD)
            if was_dead:
                for plug in self.plugs:
                    plug.owner.wake()

    def drop(self, generator: Generator) -> None:
        self.settle()
        del self.generators[generator]
        self.supply = sum(offer for offer, _ in self.generators.values())
        self._set_pace()

    def _share_out(self, load: float, ticks: float) -> None:
        offers = [0.0, 0.0, 0.0]
        room = 0.0
        for generator, (offer, intake) in self.generators.items():
            offers[generator.tier] += offer
            room += intake
        charge = max(0, min(room, offers[SOLAR] + offers[STEAM] - load))
        load += charge
        duty = []
        for offer in offers:
            drawn = min(load, offer)
            load -= drawn
            duty.append(drawn / offer if offer else 0)
        for generator, (offer, intake) in self.generators.items():
            stored = intake * charge / room if intake else 0
            generator.exchange((offer * duty[generator.tier] - stored) * ticks, ticks)

    def _set_pace(self) -> None:
        supply, demand = self.supply, self.demand
        self.satisfaction = pace = supply / demand if demand > supply else 1 if supply else 0
        due = self.clock.next_due()
        if pace and due < inf:
            self._schedule.set(self._alarm, self._since + max(0, due - self.clock.now) / pace)
        else:
            self._alarm.cancel()

    def _ring(self) -> None:
        self.catch_up()
        self._ringing = True
        self.clock.run_until(self.clock.next_due())
        self._ringing = False
        self._set_pace()


class Plug(Terminal, Power):
    """The power of an electric machine."""

    def __init__(self, owner: Building, on_done: Callable[[], None]) -> None:
        super().__init__(owner)
        self._on_done = on_done
        self._timer = Timer(self._finish)
        self._name = owner.prototype.name
        self._ticks: float = 0  # still to work, as of the last start or change of network
        self._usage: float = 0

    def work(self, ticks: float, usage: float) -> None:
        self.busy, self._ticks, self._usage = True, ticks, usage
        if network := self.network:
            network.catch_up()
            network.clock.set(self._timer, network.clock.now + ticks)
            network.draw(usage)

    def stop(self) -> None:
        self._pause()
        self.busy = False

    def is_available(self) -> bool:
        return self.network is not None and self.network.supply > 0

    def complaint(self) -> Status | None:
        if self.network is None or not self.network.supply:
            return Status.NO_POWER
        return Status.LOW_POWER if self.busy and self.network.satisfaction < 1 else None

    def energy(self, peak_usage: float) -> float:
        if self.network is None:
            return 0
        return (peak_usage + self.owner.prototype.drain) * BUFFER * self.network.satisfaction

    def connect(self, network: Network | None) -> None:
        self._pause()
        if self.network:
            del self.network.plugs[self]
            self._drain(self.network, -1)
        self.network = network
        if network:
            network.plugs[self] = None
            self._drain(network, 1)
            self.owner.wake()
        if self.busy:
            self.work(self._ticks, self._usage)

    def _drain(self, network: Network, sign: int) -> None:
        drain = sign * self.owner.prototype.drain
        network.settle()
        network.drains[self._name] += drain
        network.draw(drain)

    def _pause(self) -> None:
        if self.busy and (network := self.network):
            network.catch_up()
            left = max(0, self._timer.due - network.clock.now)
            network.consumed[self._name] += (self._ticks - left) * self._usage
            self._ticks = left
            self._timer.cancel()
            self._timer = Timer(self._finish)  # the old one has an entry on this network's clock
            network.draw(-self._usage)

    def _finish(self) -> None:
        assert self.network
        self.busy = False
        self.network.consumed[self._name] += self._ticks * self._usage
        self.network.demand -= self._usage
        self._on_done()


class Outlet(Terminal):
    """The terminal of a generator."""

    def __init__(self, owner: Building, generator: Generator) -> None:
        super().__init__(owner)
        self._generator = generator

    def connect(self, network: Network | None) -> None:
        if self.network:
            self.network.drop(self._generator)
        self.network = network
        if network:
            network.generators[self._generator] = (0, 0)
            network.replan_soon()
