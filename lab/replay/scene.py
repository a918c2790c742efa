"""A seat's world as a replay holds it: the terrain, and a scene after each step."""

from collections.abc import Iterator
from functools import lru_cache
from math import floor
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from lab.replay.details import BeltLoad, Coordinate, Details, MachineDetails, Tiles, TimeUse
from tournament.errors import LabError

T = TypeVar("T")

# Bounded, so that no file can make drawing take long.
_Run = Annotated[int, Meta(ge=0, le=1024)]


class Point(Struct, frozen=True):
    x: Coordinate
    y: Coordinate


class SceneMachine(Struct, frozen=True, array_like=True):
    """Any entity but a belt or a pipe."""

    name: str
    x: Coordinate
    y: Coordinate
    direction: int | None = None  # 0 is north, 2 east
    status: str | None = None
    width: Tiles | None = None  # when it faces north
    height: Tiles | None = None
    details: MachineDetails | None = None  # not in the file's row: `decode_scene` takes it from `Scene.details`

    @property
    def product(self) -> str:
        """What it makes, if that is recorded."""
        return self.details.makes[0][0] if self.details and self.details.makes else ""

    @property
    def footprint(self) -> tuple[int, int]:
        """The tiles that it covers from west to east, and from north to south."""
        width, height = max(1, round(self.width or 1)), max(1, round(self.height or 1))
        return (height, width) if self.direction in (2, 6) else (width, height)

    def tiles(self) -> Iterator[tuple[int, int]]:
        width, height = self.footprint
        left, top = floor(self.x - width / 2 + 0.5), floor(self.y - height / 2 + 0.5)
        return ((left + across, top + down) for down in range(height) for across in range(width))


class Terrain(Struct, eq=False):
    resources: list[tuple[str, Coordinate, Coordinate, float]] = []
    water: list[tuple[Coordinate, Coordinate, _Run]] = []
    trees: list[tuple[Coordinate, Coordinate]] = []


class Scene(Struct, eq=False):
    character: Point | None = None
    entities: list[SceneMachine] = []
    belts: list[tuple[Coordinate, Coordinate, int]] = []
    pipes: list[tuple[Coordinate, Coordinate]] = []
    inventory: dict[str, float] = {}
    flows_output: dict[str, float] = {}
    details: Details | None = None

    @property
    def described_entities(self) -> list[SceneMachine]:
        """Those that FLE lists, which is all that the league records."""
        return self.entities[: len(self.entities) - len(self.details.undescribed if self.details else ())]

    @property
    def time_use(self) -> TimeUse | None:
        """None if no program ran, or if that is not recorded."""
        return self.details.time if self.details else None

    @property
    def all_belts(self) -> list[tuple[float, float, int]]:
        """With the ends of underground belts."""
        return self.belts + (self.details.undescribed_belts if self.details else [])

    @property
    def all_pipes(self) -> list[tuple[float, float]]:
        return self.pipes + (self.details.undescribed_pipes if self.details else [])

    def belt_loads(self) -> dict[tuple[float, float], BeltLoad]:
        """By the place of each belt that carries something, if that is recorded."""
        if self.details is None:
            return {}
        loads = {index: load for index, load in enumerate(self.details.loads) if load.left or load.right}
        belts = zip(self.all_belts, self.details.belt_loads, strict=False)
        return {(x, y): loads[index] for (x, y, _), index in belts if index in loads}


class MapInfo(Struct):
    """What the first live scene of a seat also holds."""

    map: Terrain | None = None
    server: str = ""


# These are cached, so a view can tell by identity that it has drawn a world already.
@lru_cache(maxsize=8)
def decode_scene(encoded: str | bytes) -> Scene:
    scene = _decode(encoded, Scene)
    if scene.details:
        details = {(each.x, each.y): each for each in scene.details.machines}
        machines = [*scene.entities, *(SceneMachine(*row) for row in scene.details.undescribed)]
        scene.entities = [replace(machine, details=details.get((machine.x, machine.y))) for machine in machines]
    return scene


@lru_cache(maxsize=8)
def decode_terrain(encoded: bytes) -> Terrain:
    return _decode(encoded, Terrain)


@lru_cache(maxsize=64)
def decode_map_info(encoded: str) -> MapInfo:
    return _decode(encoded, MapInfo)


def _decode(encoded: str | bytes, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(encoded, type=kind)
    except ValueError as error:
        raise LabError(f"This step's world cannot be drawn ({error}).") from None
