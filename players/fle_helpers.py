"""Readers for an observation. A missing or null field gives an empty answer, never an exception."""

from collections.abc import Iterable
from typing import Any

Json = dict[str, Any]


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
    return dict(get_in(observation, "inventory", default={}))


def inventory_count(observation: Json, item: str) -> int:
    return int(get_in(observation, "inventory", item, default=0))


def entities(observation: Json) -> list[Json]:
    """Everything built. Belts, pipes and poles come as groups."""
    return [entity for entity in get_in(observation, "entities", default=[]) if isinstance(entity, dict)]


def entities_named(observation: Json, name: str) -> list[Json]:
    return [entity for entity in entities(observation) if entity.get("name") == name]


def entities_with_status(observation: Json, statuses: str | Iterable[str]) -> list[Json]:
    """The entities with one of these statuses, such as "no_fuel" or "full_output"."""
    wanted = [statuses] if isinstance(statuses, str) else list(statuses)
    return [entity for entity in entities(observation) if entity.get("status") in wanted]


def entity_position(entity: Json) -> tuple[float, float] | None:
    x, y = get_in(entity, "position", "x"), get_in(entity, "position", "y")
    return None if x is None or y is None else (float(x), float(y))


def score(observation: Json) -> float:
    return float(get_in(observation, "score", default=0.0))


def last_program(observation: Json) -> Json | None:
    """The previous step's `code`, `output` and `error`; None at step 0 and after a noop."""
    return dict(get_in(observation, "last_program", default={})) or None


def last_output(observation: Json) -> str:
    return str(get_in(observation, "last_program", "output", default=""))


def last_program_failed(observation: Json) -> bool:
    return bool(get_in(observation, "last_program", "error"))


def raw_text(observation: Json) -> str:
    """The last output followed by every entity, as FLE shows them to a language model."""
    return str(get_in(observation, "raw_text", default=""))
