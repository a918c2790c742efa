"""Which poles form a network, and which network each machine is on. Poles within reach are always wired."""

from math import dist
from typing import Final

from mypy_extensions import mypyc_attr

from lab.engine.geometry import Box
from lab.engine.prototypes import ENTITIES
from lab.engine.sim.electricity import Network
from lab.engine.sim.entity import Entity
from lab.engine.sim.numbers import Numbers
from lab.engine.sim.power_connections import GridConnection
from lab.engine.sim.schedule import Schedule
from lab.engine.sim.surface import Surface, kinds_where

_POLES: Final = kinds_where(lambda prototype, _: prototype.type == "electric-pole")
_WIDEST_SUPPLY: Final = max(prototype.supply_area_distance for prototype in ENTITIES.values())


@mypyc_attr(serializable=True)
class PowerGrid:
    def __init__(self, schedule: Schedule, surface: Surface) -> None:
        self.networks: dict[Entity, Network] = {}  # by pole
        self.connections: dict[Entity, GridConnection] = {}
        self._schedule = schedule
        self._surface = surface
        self._numbers = Numbers()
        self._wires: dict[Entity, list[Entity]] = {}

    def network_of(self, entity: Entity) -> Network | None:
        connection = self.connections.get(entity)
        return connection.network if connection else self.networks.get(entity)

    def add(self, connection: GridConnection) -> None:
        self.connections[connection.owner] = connection
        self._reconnect(connection)

    def remove(self, connection: GridConnection) -> None:
        del self.connections[connection.owner]
        connection.connect(None)

    def add_pole(self, pole: Entity) -> None:
        reach = pole.prototype.maximum_wire_distance
        self._wires[pole] = wired = [
            other
            for other in self._poles_near(Box.around(pole.position, reach))
            if other is not pole
            and dist(pole.position, other.position) <= min(reach, other.prototype.maximum_wire_distance)
        ]
        for other in wired:
            self._wires[other].append(pole)
        joined = list(dict.fromkeys(self.networks[other] for other in wired))
        network = max(joined, key=lambda network: len(network.poles)) if joined else self._new_network()
        self._assign([pole, *(moved for other in joined if other is not network for moved in other.poles)], network)

    def remove_pole(self, pole: Entity) -> None:
        del self.networks.pop(pole).poles[pole]
        wired = self._wires.pop(pole)
        for other in wired:
            self._wires[other].remove(pole)
        pieces: list[dict[Entity, None]] = []
        for other in wired:
            if not any(other in piece for piece in pieces):
                pieces.append(self._wired_to(other))
        for piece in sorted(pieces, key=len, reverse=True)[1:]:
            self._assign(list(piece), self._new_network())
        self._reconnect_around(pole)

    def _new_network(self) -> Network:
        return Network(next(self._numbers), self._schedule)

    def _wired_to(self, pole: Entity) -> dict[Entity, None]:
        found, queue = {pole: None}, [pole]
        for current in queue:
            for other in self._wires[current]:
                if other not in found:
                    found[other] = None
                    queue.append(other)
        return found

    def _assign(self, poles: list[Entity], network: Network) -> None:
        for pole in poles:
            if pole in self.networks:
                del self.networks[pole].poles[pole]
            self.networks[pole] = network
            network.poles[pole] = None
        for pole in poles:
            self._reconnect_around(pole)

    def _poles_near(self, area: Box) -> list[Entity]:
        return self._surface.touching(area, _POLES)

    def _reconnect_around(self, pole: Entity) -> None:
        for entity in self._surface.touching(_supply_area(pole)):
            if entity in self.connections:
                self._reconnect(self.connections[entity])

    def _reconnect(self, connection: GridConnection) -> None:
        """An entity within reach of two networks joins one: with generators if it can, and then the older."""
        box = connection.owner.box
        networks = [
            self.networks[pole]
            for pole in self._poles_near(box.grown(_WIDEST_SUPPLY))
            if _supply_area(pole).overlaps(box)
        ]
        network = min(networks, key=lambda network: (not network.generators, network.number), default=None)
        if network is not connection.network:
            connection.connect(network)


def _supply_area(pole: Entity) -> Box:
    return Box.around(pole.position, pole.prototype.supply_area_distance)
