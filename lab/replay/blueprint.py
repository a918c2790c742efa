"""A scene as a blueprint string of Factorio 1.1."""

import base64
import zlib
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from math import dist
from typing import Any, NamedTuple

import msgspec

from lab.engine.prototypes import ENTITIES, RECIPES
from lab.replay.details import Details
from lab.replay.scene import Scene, SceneMachine
from lab.seat.directions import converted_direction

Json = dict[str, Any]

NOTHING_BUILT = "Nothing has been built, so there is no blueprint."
_VERSION = 1 << 48 | 1 << 32 | 110 << 16  # 1.1.110, which the league runs
_UNDERGROUNDS = {each.max_distance: name for name, each in ENTITIES.items() if each.type == "underground-belt"}
_MOST_WIRES = 5  # at a pole
_FROM_THE_LEAGUE = (
    "This replay has only what the league records. The blueprint has no recipes, shows undergrounds as plain belts and "
    "pipes, and lacks their exits."
)
_INCOMPLETE = (
    "This step was recorded on a server, or by an earlier version of the lab. The blueprint may lack some belts, "
    "recipes and filters, and shows faster belts as plain ones."
)


class Blueprint(NamedTuple):
    text: str  # empty if nothing was built
    caveat: str  # empty if it is exact


def blueprint_of(scene: Scene) -> Blueprint:
    """Its positions are those on the map, and its label says where its top left corner is."""
    details = scene.details or Details()
    entities = sorted(_entities(scene, details), key=lambda each: (each["position"]["y"], each["position"]["x"]))
    if not entities:
        return Blueprint("", "")
    for number, entity in enumerate(entities, 1):
        entity["entity_number"] = number
    _add_wires([each for each in entities if _type(each["name"]) == "electric-pole"])
    tiles = [tile for each in scene.entities for tile in each.tiles()]
    tiles += [(int(x // 1), int(y // 1)) for x, y, *_ in (*scene.all_belts, *scene.all_pipes, *_ends(details))]
    blueprint = {
        "item": "blueprint",
        "label": f"Top left at {min(x for x, _ in tiles)}, {min(y for _, y in tiles)}",
        "icons": [{"index": 1, "signal": {"type": "item", "name": entities[0]["name"]}}],
        "entities": entities,
        "version": _VERSION,
    }
    packed = zlib.compress(msgspec.json.encode({"blueprint": blueprint}), 9)  # as the game does, so it starts "0eN"
    text = "0" + base64.b64encode(packed).decode()
    return Blueprint(text, "" if details.is_complete else _INCOMPLETE if scene.details else _FROM_THE_LEAGUE)


def _entities(scene: Scene, details: Details) -> Iterator[Json]:
    ends = set(_ends(details))
    tiers = {(x, y): name for x, y, name in details.faster_belts}
    settings = defaultdict[tuple[float, float], Json](dict)
    for x, y, item in details.filters:
        settings[x, y]["filters"] = [{"index": 1, "name": item}]
    for x, y, module, count in details.modules:
        settings[x, y].setdefault("items", {})[module] = count
    for machine in scene.entities:
        yield _machine(machine) | settings[machine.x, machine.y]
    for x, y, direction in scene.all_belts:
        if (x, y) not in ends:
            yield _entity(tiers.get((x, y), "transport-belt"), x, y, direction)
    yield from (_entity("pipe", x, y, 0) for x, y in scene.all_pipes if (x, y) not in ends)
    for end in details.undergrounds:
        if end.kind == "pipe":
            yield _entity("pipe-to-ground", end.x, end.y, end.direction)
        else:
            belt = _entity(_UNDERGROUNDS.get(end.reach, "underground-belt"), end.x, end.y, end.direction)
            yield belt | {"type": "output" if end.kind == "exit" else "input"}


def _machine(machine: SceneMachine) -> Json:
    kind = _type(machine.name)
    entity = _entity(machine.name, machine.x, machine.y, converted_direction(kind, machine.direction or 0))
    recipe = machine.details and (machine.details.recipe or machine.product)
    return entity | {"recipe": recipe} if kind == "assembling-machine" and recipe in RECIPES else entity


def _entity(name: str, x: float, y: float, direction: int) -> Json:
    entity = {"name": name, "position": {"x": x, "y": y}}
    return entity | {"direction": direction % 8} if direction % 8 else entity


def _add_wires(poles: list[Json]) -> None:
    """A blueprint holds its poles' wires. These are the shortest that join all poles within reach of each other."""
    places = [(pole["position"]["x"], pole["position"]["y"]) for pole in poles]
    reach = [ENTITIES[pole["name"]].maximum_wire_distance for pole in poles]
    side, cells, wires = max(reach, default=1), defaultdict[tuple[float, float], list[int]](list), []
    for one, (x, y) in enumerate(places):
        for dx, dy in product((-1, 0, 1), repeat=2):
            for other in cells.get((x // side + dx, y // side + dy), ()):
                if (length := dist(places[one], places[other])) <= min(reach[one], reach[other]):
                    wires.append((length, one, other))
        cells[x // side, y // side].append(one)
    networks = [{index} for index in range(len(poles))]
    for _, one, other in sorted(wires):
        has_room = all(len(poles[end].get("neighbours", ())) < _MOST_WIRES for end in (one, other))
        if networks[one] is not networks[other] and has_room:
            smaller, larger = sorted((networks[one], networks[other]), key=len)
            larger |= smaller
            for index in smaller:
                networks[index] = larger
            poles[one].setdefault("neighbours", []).append(poles[other]["entity_number"])
            poles[other].setdefault("neighbours", []).append(poles[one]["entity_number"])


def _ends(details: Details) -> list[tuple[float, float]]:
    return [(end.x, end.y) for end in details.undergrounds]


def _type(name: str) -> str:
    return ENTITIES[name].type if name in ENTITIES else ""
