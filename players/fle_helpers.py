"""Readers for an observation. A missing, null or malformed field gives an empty answer, never an exception."""

from collections.abc import Iterable
from typing import Any, TypeVar

Json = dict[str, Any]
T = TypeVar("T")


def get_in(obj: Any, *keys: str | int, default: Any = None) -> Any:
    """`obj[keys[0]][keys[1]]...`, or `default` where the path ends early or in null."""
    for key in keys:
        try:
            obj = obj[key]
        except (LookupError, TypeError):
            return default
    return default if obj is None else obj


def inventory(observation: Json) -> dict[str, int]:
    """What the character carries, by item name."""
    counts: Json = _field(observation, "inventory", {})
    return {item: int(count) for item, count in counts.items() if _number(count) is not None}


def inventory_count(observation: Json, item: str) -> int:
    return int(_number(get_in(observation, "inventory", item)) or 0)


def entities(observation: Json) -> list[Json]:
    """Everything built. Belts, pipes and poles come as groups."""
    return [entity for entity in _field(observation, "entities", list[object]()) if isinstance(entity, dict)]


def entities_named(observation: Json, name: str) -> list[Json]:
    return [entity for entity in entities(observation) if entity.get("name") == name]


def entities_with_status(observation: Json, statuses: str | Iterable[str]) -> list[Json]:
    """The entities with one of these statuses, such as "no_fuel" or "full_output"."""
    wanted = [statuses] if isinstance(statuses, str) else list(statuses)
    return [entity for entity in entities(observation) if entity.get("status") in wanted]


def entity_position(entity: Json) -> tuple[float, float] | None:
    x, y = _number(get_in(entity, "position", "x")), _number(get_in(entity, "position", "y"))
    return None if x is None or y is None else (x, y)


def score(observation: Json) -> float:
    return _number(get_in(observation, "score")) or 0.0


def last_program(observation: Json) -> Json:
    """The previous step's `code`, `output` and `error`. Empty at step 0 and after a noop."""
    return _field(observation, "last_program", {})


def last_output(observation: Json) -> str:
    return _field(last_program(observation), "output", "")


def last_program_failed(observation: Json) -> bool:
    return bool(last_program(observation).get("error"))


def raw_text(observation: Json) -> str:
    """The last output followed by every entity, as FLE shows them to a language model."""
    return _field(observation, "raw_text", "")


def _field(obj: Json, key: str, empty: T) -> T:
    """The value under `key` if it has the type of `empty`."""
    return value if isinstance(value := get_in(obj, key), type(empty)) else empty


def _number(value: object) -> float | None:
    return float(value) if isinstance(value, int | float) and not isinstance(value, bool) else None
