"""The usual case of FLE's most used actions. Each method returns None for any other case, which FLE then handles."""

from collections.abc import Callable
from functools import lru_cache
from math import dist

import msgspec

from lab.engine.geometry import Box, Position
from lab.engine.prototypes import ENTITIES
from lab.engine.sim.entities.crafters import Crafter
from lab.engine.sim.entities.nature import Resource
from lab.engine.sim.entity import Entity
from lab.engine.sim.inventory import Inventory
from lab.engine.sim.inventory_numbers import inventory_at
from lab.engine.sim.placement import can_place
from lab.engine.sim.surface import Kinds, kinds_where
from lab.seat.patches.fast.direct.building_sites import nearest_site
from lab.seat.patches.fast.direct.describer import Describer
from lab.seat.patches.fast.direct.values import Description, Fields, as_line, in_lua_order, point, to_json

_BUILT = kinds_where(lambda prototype, force: force == "player" and prototype.type != "character")
# The describer needs nothing of FLE's for these, so it cannot fail once one is placed.
_TYPES = "transport-belt", "inserter", "container", "furnace", "electric-pole", "pipe", "pipe-to-ground", "wall"
_DRILLS = "burner-mining-drill", "electric-mining-drill"
_PLACED = {name: each for name, each in ENTITIES.items() if each.type in _TYPES or name in _DRILLS}
_WATER_MARGIN, _ROUNDING = 2, 1e-6  # tiles
_NEAREST_REACH, _WIDEST_SITE = 500.0, 100  # tiles
_USUAL_RADIUS = 1000.0  # of `get_entities`


class Actions:
    def __init__(
        self,
        character: Entity,
        described_by_fle: Callable[[Entity], Fields | None],
        count_search: Callable[[int], None],
        direction_in_game: Callable[[str, int | None], int],
    ) -> None:
        self.describer = Describer(character, described_by_fle)
        self._described_by_fle = described_by_fle
        self._count_search = count_search  # towards the limit on a step's work
        self._direction_in_game = direction_in_game  # for an entity's name and a direction of FLE's
        self._character = character
        self._surface = character.world.surface
        self._patches: dict[Entity, list[Entity]] = {}  # by each of their ores

    def get_entities(self, radius: float, names: str, x: float | None = None, y: float | None = None) -> str | None:
        """A line for each entity. FLE sends those of all names, and its client then drops the others."""
        wanted = _names(names)
        if wanted is None:
            return None
        found = self.describe_entities(radius, wanted, None if x is None or y is None else (x, y))
        return None if found is None else "\n".join(map(as_line, found))

    def describe_entities(
        self, radius: float = _USUAL_RADIUS, wanted: frozenset[str] = frozenset(), centre: Position | None = None
    ) -> list[Description] | None:
        descriptions = []
        for entity in self._search(centre or self._character.position, radius, _BUILT):
            is_wanted = not wanted or entity.prototype.name in wanted
            if not is_wanted and self.describer.can_describe(entity):
                continue
            description = self.describer.describe(entity)
            if description is None:
                fields = self._described_by_fle(entity)
                if fields is None:  # FLE fails the whole call for one such entity, wanted or not.
                    return None
                description = to_json(fields), "{}"
            if is_wanted:
                descriptions.append(description)
        return descriptions

    def get_entity(self, name: str, x: float, y: float) -> str | None:
        entity = self._building_at(x, y, name)
        return None if entity is None else self._line_for(entity)

    def _line_for(self, entity: Entity) -> str | None:
        description = self.describer.describe(entity)
        return description and as_line(description)

    def inspect_inventory(self, own: bool, x: float, y: float, name: str) -> str | None:
        entity = self._character if own else self._building_at(x, y, name)
        if entity is None:
            return None
        kind = entity.prototype.type
        counts: dict[str, int] = {}
        for index in [2, 3] if kind in ("furnace", "assembling-machine") else [2] if kind == "lab" else [1]:
            inventory = inventory_at(entity, index)
            if inventory is None:
                return None
            for item, count in inventory.counts.items():
                counts[item] = counts.get(item, 0) + count
        return to_json(in_lua_order(counts))

    def extract_item(self, item: str, count: int, x: float, y: float, name: str | None) -> str | None:
        """When the entity has that many, and the character has room for them."""
        source = self._building_at(x, y, name)
        if source is None:
            return None
        inventories = [inventory_at(source, index) for index in (1, 2, 3)]
        held = sum([inventory.counts.get(item, 0) for inventory in inventories if inventory is not None])
        if not 0 < count <= held or self._character.inventories["main"].room_for(item) < count:
            return None
        source.remove_item(item, count)
        return str(self._character.insert(item, count))

    def insert_item(self, item: str, count: int, x: float, y: float, name: str) -> str | None:
        """When the character has some, and the entity has room for at least one."""
        count = min(count, self._character.inventories["main"].counts.get(item, 0))
        target = self._building_at(x, y, name)
        if count < 1 or target is None or not self.describer.can_describe(target):
            return None
        # FLE fails if any furnace that its search finds holds something else.
        if target.prototype.type == "furnace" and len(self._search((x, y), 1.0, _built(name))) > 1:
            return None
        inventory = _inventory_for(target, item)
        if inventory is None:
            return None
        # As in FLE. An entity may take more than its inventory would: a furnace lets ore go past a stack.
        receiver = inventory if target.prototype.type == "assembling-machine" else target
        self._character.remove_item(item, receiver.insert(item, count))
        return self._line_for(target)

    def place_entity(self, name: str, direction: int, x: float, y: float, exact: bool) -> str | None:
        """When the character has one and is within reach, and nothing is in the way, nor water near."""
        character, world = self._character, self._character.world
        prototype = _PLACED.get(name)
        if not (exact and prototype and character.item_count(name)):
            return None
        if dist(character.position, (x, y)) > character.prototype.reach_distance - _ROUNDING:
            return None
        if self._surface.water_in(prototype.box.placed((x, y)).grown(_WATER_MARGIN)):
            return None
        # FLE moves the character unless the first two checks pass.
        unturned, facing = self._direction_in_game(name, None), self._direction_in_game(name, direction)
        checks = {(unturned, False), (facing, False), (facing, True)}
        if self._search((x, y), 0, _built(name)) or not all(
            can_place(world, prototype, (x, y), *each) for each in checks
        ):
            return None
        placed = world.create(name, (x, y), facing)
        character.remove_item(name, 1)
        shown = next(iter(self._search((x, y), 0.5, _built(name))), placed)  # FLE may find its neighbour.
        return self._line_for(shown)

    def nearest(self, name: str) -> str | None:
        """For ores and oil."""
        x, y = self._character.position
        places = [ore.position for ore in self._search((x, y), _NEAREST_REACH, _ore(name))]
        squares = [(x - across) * (x - across) + (y - down) * (y - down) for across, down in places]
        return to_json(point(places[squares.index(min(squares))])) if places else None

    def nearest_buildable(self, name: str, box: dict[str, Fields], centre: Fields) -> str | None:
        """The reply is in FLE's own form, from which `costs.units` reads how far the search went."""
        (left, top), (width, height) = _xy(box["left_top"]), _xy(box["right_bottom"])
        if name not in ENTITIES or left or top or not (0 < width <= _WIDEST_SITE and 0 < height <= _WIDEST_SITE):
            return None
        site = nearest_site(self._surface, ENTITIES[name], (width, height), _xy(centre), self._count_search)
        if site is None:
            return '"none"'  # FLE's client takes any text for a failure, and has its own words for that.
        first, last = _in_lua(site.left, site.top), _in_lua(site.right, site.bottom)
        return f'{{ ["left_top"] = {first},["position"] = {first},["right_bottom"] = {last},}} '

    def get_resource_patch(self, name: str, x: float, y: float, radius: float) -> str | None:
        """For ores and oil: all that touches the first one found."""
        near = self._surface.touching(Box.around((x, y), radius), _ore(name))
        self._count_search(len(near))
        first = next((ore for ore in near if dist(ore.position, (x, y)) <= radius), None)
        if first is None or radius <= 0:
            return None
        patch = self._patch_of(first)
        self._count_search(len(patch))
        xs, ys = zip((x, y), *[ore.position for ore in patch], strict=True)
        box = {"left_top": point((min(xs), min(ys))), "right_bottom": point((max(xs), max(ys)))}
        return to_json({"bounding_box": box, "size": sum([ore.amount for ore in patch if isinstance(ore, Resource)])})

    def _patch_of(self, first: Entity) -> list[Entity]:
        """Ore is only ever used up, so a patch is as it was while all of it is there."""
        patch = self._patches.get(first)
        if patch is None or not all(ore.valid for ore in patch):
            kinds, patch, seen = _ore(first.prototype.name), [first], {first.position}
            for ore in patch:
                for other in self._surface.touching(Box.around(ore.position, 1.0), kinds):
                    if other.position not in seen:
                        seen.add(other.position)
                        patch.append(other)
            self._patches.update(dict.fromkeys(patch, patch))
        return patch

    def _search(self, centre: Position, reach: float, kinds: Kinds) -> list[Entity]:
        x, y = centre
        found = self._surface.touching(Box.between((x - reach, y - reach), (x + reach, y + reach)), kinds)
        self._count_search(len(found))
        return found

    def _building_at(self, x: float, y: float, name: str | None) -> Entity | None:
        """The first with exactly this centre, which FLE's search for the nearest would find. No name means any."""
        for entity in self._surface.touching(Box(x, y, x, y), _BUILT if name is None else _built(name)):
            if entity.position[0] == x and entity.position[1] == y:
                return entity
        return None


def _inventory_for(target: Entity, item: str) -> Inventory | None:
    """Where FLE would put a fuel, an ingredient, or anything for a chest, if there is room."""
    inventories = target.inventories
    inventory = inventories.get("main") if target.prototype.type == "container" else inventories.get("fuel")
    if inventory is not None and inventory.room_for(item):
        return inventory
    if not (isinstance(target, Crafter) and target.input.room_for(item)):
        return None
    recipe = target.current_recipe()
    is_product = recipe is not None and item in recipe.items_out
    return None if is_product else target.input


def _xy(fields: Fields) -> Position:
    return fields["x"], fields["y"]


def _in_lua(x: float, y: float) -> str:
    return f'{{ ["x"] = {x:.14g},["y"] = {y:.14g},}} '


@lru_cache(maxsize=256)
def _built(name: str) -> Kinds:
    return _BUILT & {f"player {name}"}


@lru_cache(maxsize=256)
def _ore(name: str) -> Kinds:
    return kinds_where(lambda prototype, force: prototype.name == name and prototype.type == "resource")


@lru_cache(maxsize=256)
def _names(listed: str) -> frozenset[str] | None:
    try:
        return msgspec.json.decode(listed, type=frozenset[str])
    except msgspec.DecodeError:
        return None
