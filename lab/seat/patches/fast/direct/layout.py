"""The part of an entity's description that changes only when something is built, moved or removed near it."""

from lab.engine.geometry import STEP, Box, Position
from lab.engine.sim.belts.entities import Belt, Conveyor, UndergroundBelt
from lab.engine.sim.entities.crafters import Assembler
from lab.engine.sim.entities.drills import Miner
from lab.engine.sim.entities.inserter import Inserter
from lab.engine.sim.entities.nature import GroundItem, Resource
from lab.engine.sim.entity import Building, Entity
from lab.engine.sim.inventory_numbers import inventory_at
from lab.seat.directions import converted_direction
from lab.seat.patches.fast.direct.values import Fields, in_lua_order, number, point, point_to_half_tile, to_json

REACH = 3.0  # tiles from an entity's box, beyond which none of the searches here goes
_NEIGHBOUR_MARGIN = 0.707
_DROP_TARGETS = "container", "transport-belt", "underground-belt", "splitter", "furnace"


class Layout:
    def __init__(self, entity: Building) -> None:
        self.entity, self.type = entity, entity.prototype.type
        self._neighbour_area = _neighbour_area(entity)
        self._json = ""
        self.fields = _common_fields(entity)
        self.inventories = [
            (index, inventory) for index in range(1, 7) if (inventory := inventory_at(entity, index)) is not None
        ]
        self.ores: dict[str, list[Resource]] = {}  # under a drill, by name
        self.drop_targets: list[Entity] = []  # what a drill or an inserter drops into
        self.item_on_ground = False  # where it drops
        self.dead_end = False  # a belt that leads to nothing
        if isinstance(entity, Conveyor):
            self._add_belt(entity)
        elif isinstance(entity, Inserter):
            self.fields["pickup_position"] = point_to_half_tile(entity.pickup_position)
            self._add_drop(entity.drop_position)
        elif isinstance(entity, Miner):
            self._add_drop(entity.drop_position)
            for ore in self._within(entity.position, entity.prototype.resource_searching_radius or 0.5):
                if isinstance(ore, Resource):
                    self.ores.setdefault(ore.prototype.name, []).append(ore)
            self.ores = in_lua_order(self.ores)
        elif entity.prototype.type in ("pipe", "pipe-to-ground"):
            ports = entity.world.fluid_networks.ports_of(entity.fluid_boxes[0])
            self.fields["connections"] = [point((port.tile[0] + 0.5, port.tile[1] + 0.5)) for port in ports] or {}

    def json(self, character: Box) -> str:
        """Its fields and its neighbours, of which only the character can have changed."""
        if character.touches(self._neighbour_area):
            return self._encode()
        self._json = self._json or self._encode()
        return self._json

    def _encode(self) -> str:
        entity = self.entity
        found = [
            {
                "direction": _direction_to(other.position, entity.position),
                "name": other.prototype.name,
                "position": point(other.position),
                "unit_number": other.unit_number,
            }
            for other in entity.world.surface.touching(self._neighbour_area)
            if other.unit_number is not None and other is not entity
        ]
        return to_json(self.fields | {"neighbours": found or {}})

    def _add_belt(self, belt: Conveyor) -> None:
        (x, y), (dx, dy) = belt.position, STEP[belt.direction]
        ahead = x + dx, y + dy
        inputs, outputs = belt.inputs(), belt.outputs()
        self.fields["input_position"] = point(inputs[0].position if inputs else (x - dx, y - dy))
        self.fields["output_position"] = point(outputs[0].position if outputs else ahead)
        self.fields["is_source"] = not inputs
        self.fields["is_terminus"] = not outputs
        if isinstance(belt, UndergroundBelt):  # That end depends on its partner, which is too far off for a layout.
            del self.fields["is_terminus" if belt.is_entrance else "is_source"]
        self.dead_end = isinstance(belt, Belt) and not any(_is_belt_sink(other) for other in self._within(ahead, 0.5))

    def _add_drop(self, position: Position) -> None:
        self.fields["drop_position"] = point_to_half_tile(position)
        self.drop_targets = [other for other in self._within(position, 0.0) if other.prototype.type in _DROP_TARGETS]
        self.item_on_ground = any(isinstance(other, GroundItem) for other in self._within(position, 0.5))

    def _within(self, centre: Position, reach: float) -> list[Entity]:
        x, y = centre
        return self.entity.world.surface.touching(Box.between((x - reach, y - reach), (x + reach, y + reach)))


def _common_fields(entity: Building) -> Fields:
    prototype = entity.prototype
    box = prototype.box
    fields: Fields = {
        "dimensions": {"height": number(box.bottom - box.top), "width": number(box.right - box.left)},
        "direction": converted_direction(prototype.type, entity.direction),
        "id": entity.unit_number,
        "name": prototype.name,
        "position": point(entity.position),
        "tile_dimensions": {"tile_height": prototype.tile_height, "tile_width": prototype.tile_width},
        "type": prototype.type,
    }
    if prototype.max_health is not None:
        fields["health"] = number(prototype.max_health)
    if prototype.type == "solar-panel":
        fields["electric_output_flow_limit"] = number(prototype.flow_limit or prototype.energy_usage)
    return fields


def _neighbour_area(entity: Entity) -> Box:
    """FLE does not turn the box with the entity."""
    box = entity.prototype.box.grown(_NEIGHBOUR_MARGIN).placed(entity.position)
    return Box.between((box.left, box.top), (box.right, box.bottom))


def _direction_to(there: Position, here: Position) -> int:
    dx, dy = there[0] - here[0], there[1] - here[1]
    if abs(dx) > abs(dy):
        return 2 if dx > 0 else 6
    return 4 if dy > 0 else 0


def _is_belt_sink(entity: Entity) -> bool:
    if isinstance(entity, Assembler) and entity.prototype.type == "assembling-machine":
        return entity.current_recipe() is not None
    return entity.prototype.type in ("transport-belt", "splitter")
