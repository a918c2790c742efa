"""A seat's world as a replay holds it: the terrain, and a scene after each step."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Annotated, NamedTuple, TypeVar

import msgspec
from msgspec import Meta, Raw, Struct

from tournament.errors import LabError

T = TypeVar("T")

# Bounded, so that no file can make drawing take long.
_Coordinate = Annotated[float, Meta(ge=-1_000_000, le=1_000_000)]
_Tiles = Annotated[float, Meta(ge=0, le=16)]
_Run = Annotated[int, Meta(ge=0, le=1024)]


class Point(Struct, frozen=True):
    x: _Coordinate
    y: _Coordinate


class Machine(Struct, frozen=True, array_like=True):
    """Any entity but a belt or a pipe."""

    name: str
    x: _Coordinate
    y: _Coordinate
    direction: int | None = None  # 0 is north, 2 east
    status: str | None = None
    width: _Tiles | None = None
    height: _Tiles | None = None


class Terrain(Struct, eq=False):
    resources: list[tuple[str, _Coordinate, _Coordinate, float]] = []
    water: list[tuple[_Coordinate, _Coordinate, _Run]] = []
    trees: list[tuple[_Coordinate, _Coordinate]] = []


class Scene(Struct, eq=False):
    character: Point | None = None
    entities: list[Machine] = []
    belts: list[tuple[_Coordinate, _Coordinate, int]] = []
    pipes: list[tuple[_Coordinate, _Coordinate]] = []
    inventory: dict[str, float] = {}
    flows_output: dict[str, float] = {}


class MapInfo(Struct):
    """What the first live scene of a seat also holds."""

    map: Terrain | None = None
    server: str = ""


class _Seat(Struct):
    steps: list[Raw]


class _Replay(Struct):
    seats: list[_Seat]
    map: Terrain | None = None


class Film(NamedTuple):
    terrain: Terrain | None
    seats: Sequence[Sequence[Raw]]  # scenes stay encoded, so that a large factory opens at once


def read_scenes(path: Path) -> Film:
    try:
        # msgspec refuses a lone surrogate even in text that it skips, and a scene needs none of the text.
        replay = msgspec.json.decode(path.read_text("utf-8-sig").replace(r"\ud", r"\u0"), type=_Replay)
    except OSError as error:
        raise LabError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise LabError(f"{path} holds no map that can be drawn ({error}).") from None
    return Film(replay.map, [seat.steps for seat in replay.seats])


@lru_cache(maxsize=8)
def decode_scene(encoded: str | bytes) -> Scene:
    return _decode(encoded, Scene)


@lru_cache(maxsize=64)
def decode_backdrop(encoded: str) -> MapInfo:
    return _decode(encoded, MapInfo)


def _decode(encoded: str | bytes, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(encoded, type=kind)
    except ValueError as error:
        raise LabError(f"This step's world cannot be drawn ({error}).") from None
