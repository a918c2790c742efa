"""The surface: searching it, building on it, and finding paths over it."""

from functools import cached_property, lru_cache
from itertools import islice
from math import dist
from typing import TYPE_CHECKING, Any

from lab.engine.errors import GameError, Unsimulated
from lab.engine.geometry import Box, Tile, centre_of, tile_at
from lab.engine.lua_api import arguments
from lab.engine.lua_api.bridge import LuaObject, Table
from lab.engine.lua_api.defines import BUILD_CHECKS
from lab.engine.prototypes import ENTITIES, EntityPrototype
from lab.engine.sim.belts.entities import Conveyor, UndergroundBelt
from lab.engine.sim.entities import make
from lab.engine.sim.entities.nature import GroundItem, Resource
from lab.engine.sim.entity import Entity
from lab.engine.sim.pathfinding import PathRequest
from lab.engine.sim.placement import can_place, free_position_near
from lab.engine.sim.surface import Kinds, kinds_where
from lab.engine.sim.walkability import Walker

if TYPE_CHECKING:
    from lab.engine.lua_api.game import Api

_GROUND, _WATER = "refined-concrete", "water"
_TILE_LAYERS = {
    _GROUND: {"ground-tile"},
    _WATER: {"water-tile", "item-layer", "resource-layer", "player-layer"},
}
_MOST_GROUND_TILES = 1_000_000
_WIDEST_WALKER = 16  # tiles
_TILES_KEPT = 1 << 16


class LuaSurface(LuaObject):
    def __init__(self, api: "Api") -> None:
        self._api = api
        self._world = api.world
        self._tile = lru_cache(_TILES_KEPT)(self._make_tile)
        self.searches = self.things_searched = 0  # entities and tiles; see `Engine.work_seconds`
        self._find, self._count = api.bridge.load(
            "search",
            lambda *filters: api.entities(self._search(filters)),
            lambda *filters: len(self._search(filters)),
        )
        self.proxy = api.bridge.new_proxy(self)

    @cached_property
    def name(self) -> str:
        return "nauvis"

    @cached_property
    def index(self) -> int:
        return 1

    @property
    def always_day(self) -> bool:
        return True

    @always_day.setter
    def always_day(self, always: bool) -> None:
        if not always:
            raise Unsimulated("night")

    @cached_property
    def find_entities_filtered(self) -> Table:
        return self._find

    @cached_property
    def count_entities_filtered(self) -> Table:
        return self._count

    def find_entity(self, name: str, position: Table) -> Table:
        found = self._world.surface.touching(Box.around(arguments.position(position), 0), _kinds(name))
        return self._api.entity(found[0] if found else None)

    def get_tile(self, x: Any, y: Any = None) -> Table:
        return self._tile(tile_at(arguments.position(x) if y is None else (arguments.number(x), arguments.number(y))))

    def find_tiles_filtered(self, filters: Table) -> Table:
        return self._api.bridge.flat([self._tile(tile) for tile in self._search_tiles(arguments.fields(filters))])

    def count_tiles_filtered(self, filters: Table) -> int:
        return len(self._search_tiles(arguments.fields(filters)))

    def can_place_entity(self, plan: Table) -> bool:
        by_hand = plan["build_check_type"] == BUILD_CHECKS["manual"]
        position, direction = arguments.position(plan["position"]), arguments.direction(plan["direction"])
        return can_place(self._world, _prototype(plan["name"]), position, direction, by_hand)

    def can_fast_replace(self, plan: Table) -> bool:
        standing = self._world.buildings.get(tile_at(arguments.position(plan["position"])))
        if standing is None or standing.prototype.type != _prototype(plan["name"]).type:
            return False
        return standing.prototype.name != plan["name"] or standing.direction != arguments.direction(plan["direction"])

    def find_non_colliding_position(
        self, name: str, centre: Table, radius: float, precision: float, on_tile_centre: bool = False
    ) -> dict[str, float] | None:
        step = max(arguments.number(precision), 0.01)
        at = free_position_near(self._world, _prototype(name), arguments.position(centre), radius, step, on_tile_centre)
        return at and arguments.xy(at)

    def create_entity(self, plan: Table) -> Table:
        prototype, position = _prototype(plan["name"]), arguments.position(plan["position"])
        force = arguments.known(plan["force"] or "neutral", self._world.forces, "force")
        entity: Entity
        if prototype.type == "item-entity":
            entity = GroundItem(self._world, *arguments.item_stack(plan["stack"]))
        elif prototype.type == "underground-belt":
            entity = UndergroundBelt(self._world, prototype, force, is_entrance=plan["type"] != "output")
        elif prototype.type == "resource":
            entity = Resource(self._world, prototype, force, int(plan["amount"] or 50))
        else:
            entity = make(self._world, prototype, force)
        if isinstance(entity, Conveyor) and isinstance(self._world.buildings.get(tile_at(position)), Conveyor):
            return None  # the one overlap that the game does not allow a script
        return self._api.entity(self._world.add(entity, position, arguments.direction(plan["direction"])))

    def spill_item_stack(self, position: Table, stack: Any) -> None:
        item, count = arguments.item_stack(stack)
        self._world.add(GroundItem(self._world, item, count), arguments.position(position))

    def request_path(self, plan: Table) -> int:
        flags = plan["pathfind_flags"]
        through_own = flags and flags["allow_paths_through_own_entities"]
        walker = Walker(
            box=arguments.area(plan["bounding_box"]),
            layers=arguments.names(plan["collision_mask"]) or frozenset(),
            ignored=plan["entity_to_ignore"] and self._api.bridge.view_of(plan["entity_to_ignore"]).entity,
            passes_through=arguments.known(plan["force"], self._world.forces, "force") if through_own else None,
        )
        if max(walker.box.tile_width, walker.box.tile_height) > _WIDEST_WALKER:
            raise Unsimulated(f"a path for something over {_WIDEST_WALKER} tiles across")
        radius = 1 if plan["radius"] is None else arguments.number(plan["radius"])
        start, goal = arguments.position(plan["start"]), arguments.position(plan["goal"])
        request = PathRequest(
            start, goal, walker, radius, prefers_straight=bool(flags and flags["prefer_straight_paths"])
        )
        return self._api.script.request_path(request)

    def _search(self, filters: tuple[Any, ...]) -> list[Entity]:
        """The filters are as `search.lua` unpacks them."""
        name, type, force, layer, invert, limit, left, top, right, bottom, radius = filters
        kinds, surface = _kinds(name, type, force, layer, invert), self._world.surface
        if left is None:
            found = surface.all(kinds)
        elif radius:
            found = surface.within((left, top), radius, kinds)
        else:
            found = surface.touching(Box.between((left, top), (right, bottom)), kinds)
        self._api.count_search(len(found))
        return found if limit is None else found[: int(limit)]

    def _search_tiles(self, filters: dict[str, Any]) -> list[Tile]:
        names, layers = arguments.names(filters.get("name")), arguments.names(filters.get("collision_mask"))
        wanted = _tile_names(names, layers)
        centre = arguments.position(filters["position"]) if "radius" in filters else None
        area = Box.around(centre, filters["radius"]) if centre else arguments.area(filters.get("area"))
        water, size = self._world.surface.water, area.tile_width * area.tile_height
        if _GROUND in wanted and size > _MOST_GROUND_TILES:
            raise Unsimulated(f"a search of over {_MOST_GROUND_TILES} tiles")
        self._api.count_search(size if _GROUND in wanted else min(size, len(water)))
        if _GROUND in wanted:
            tiles = [tile for tile in area.tiles() if (_WATER if tile in water else _GROUND) in wanted]
        elif size < len(water):
            if not (tiles := self._world.surface.water_in(area) if wanted else []):
                return []  # the usual answer, when a script checks a site
        else:
            left, top, right, bottom = area.edges
            tiles = [(x, y) for x, y in water if left - 1 < x < right and top - 1 < y < bottom and wanted]
        near = (tile for tile in tiles if not centre or dist(centre_of(tile), centre) <= filters["radius"])
        return list(islice(sorted(near, key=lambda tile: tile[::-1]), filters.get("limit")))

    def _make_tile(self, tile: Tile) -> Table:
        name = _WATER if tile in self._world.surface.water else _GROUND
        return self._api.bridge.nested(
            {"name": name, "position": arguments.xy(tile), "valid": True, "prototype": {"name": name}}
        )


@lru_cache(maxsize=64)
def _tile_names(names: frozenset[str] | None, layers: frozenset[str] | None) -> set[str]:
    return {name for name, own in _TILE_LAYERS.items() if (not names or name in names) and own & (layers or own)}


def _prototype(name: Any) -> EntityPrototype:
    return arguments.known(name, ENTITIES, "entity")


@lru_cache(maxsize=1024)
def _kinds(
    name: str | None, type: str | None = None, force: str | None = None, layer: str | None = None, invert: bool = False
) -> Kinds:
    """Each filter is names with spaces between them, any of which will do."""
    names, types, forces, layers = (frozenset((text or "").split()) for text in (name, type, force, layer))
    if unknown := sorted(names - ENTITIES.keys()):
        raise GameError(f"Unknown entity name: {unknown[0]}")
    return kinds_where(
        lambda prototype, side: (
            bool(invert)
            != (
                (not names or prototype.name in names)
                and (not types or prototype.type in types)
                and (not forces or side in forces)
                and (not layers or not layers.isdisjoint(prototype.collision_mask))
            )
        )
    )
