"""The usual case of FLE's most used actions. Each method returns None for any other case, which FLE then handles."""

from collections.abc import Callable
from functools import lru_cache

import msgspec

from lab.engine.geometry import Box
from lab.engine.lua_api.inventory import inventory_at
from lab.engine.sim.entity import Building, Entity
from lab.engine.sim.surface import kinds_where
from lab.seat.patches.direct.describer import Describer
from lab.seat.patches.direct.values import Fields, in_lua_order

_BUILT = kinds_where(lambda prototype, force: force == "player" and prototype.type != "character")
_FURTHEST = 1e6  # tiles; also shuts out infinity and NaN


class Actions:
    """Arguments come from programs, so they may be of any type."""

    def __init__(self, character: Entity, described_by_fle: Callable[[Entity], Fields | None]) -> None:
        self.describer = Describer(character, described_by_fle)
        self._described_by_fle = described_by_fle
        self._character = character
        self._surface = character.world.surface

    def get_entities(self, radius: object, names: object, x: object, y: object) -> str | None:
        """A line of JSON for each entity. FLE sends those of all names, and its client then drops the others."""
        if x is None and y is None:
            x, y = self._character.position
        wanted = _names(names) if isinstance(names, str) else None
        across, down, reach = _tiles(x), _tiles(y), _tiles(radius)
        if wanted is None or across is None or down is None or reach is None:
            return None
        area = Box.between((across - reach, down - reach), (across + reach, down + reach))
        lines = []
        for entity in self._surface.touching(area, _BUILT):
            is_wanted = not wanted or entity.prototype.name in wanted
            if not is_wanted and self.describer.can_describe(entity):
                continue
            line = self.describer.describe(entity)
            if line is None:
                fields = self._described_by_fle(entity)
                if fields is None:  # FLE fails the whole call for one such entity, wanted or not.
                    return None
                line = msgspec.json.encode(fields).decode()
            if is_wanted:
                lines.append(line)
        return "\n".join(lines)

    def inspect_inventory(self, own: object, x: object, y: object, name: object) -> str | None:
        entity = self._character if own is True else self._building_at(x, y, name)
        if entity is None or entity.force is not self._character.force:
            return None
        kind = entity.prototype.type
        counts: dict[str, int] = {}
        for index in [2, 3] if kind in ("furnace", "assembling-machine") else [2] if kind == "lab" else [1]:
            inventory = inventory_at(entity, index)
            if inventory is None:
                return None
            for item, count in inventory.counts.items():
                counts[item] = counts.get(item, 0) + count
        return msgspec.json.encode(in_lua_order(counts)).decode()

    def extract_item(self, item: object, count: object, x: object, y: object, name: object) -> int | None:
        """When the entity has that many, and the character has room for them."""
        source = self._building_at(x, y, name)
        if source is None or not isinstance(item, str) or not isinstance(count, int) or isinstance(count, bool):
            return None
        inventories = [inventory_at(source, index) for index in (1, 2, 3)]
        held = sum([inventory.counts.get(item, 0) for inventory in inventories if inventory is not None])
        if not 0 < count <= held or self._character.inventories["main"].room_for(item) < count:
            return None
        source.remove_item(item, count)
        return self._character.insert(item, count)

    def _building_at(self, x: object, y: object, name: object) -> Entity | None:
        """The first with exactly this centre, which FLE's search for the nearest would find. No name means any."""
        across, down = _tiles(x), _tiles(y)
        if across is None or down is None:
            return None
        for entity in self._surface.touching(Box(across, down, across, down)):
            centre = entity.position
            is_named = name is None or name == entity.prototype.name
            if centre[0] == across and centre[1] == down and is_named and isinstance(entity, Building):
                return entity
        return None


def _tiles(value: object) -> float | None:
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < _FURTHEST:
        return None
    return float(value)


@lru_cache(maxsize=256)
def _names(listed: str) -> frozenset[str] | None:
    try:
        return msgspec.json.decode(listed, type=frozenset[str])
    except (msgspec.DecodeError, UnicodeError):
        return None
