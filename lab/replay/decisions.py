"""The record that a policy may send with its program, under `lab`: how a model decided on it."""

from collections.abc import Callable
from typing import Any

import msgspec
from msgspec.structs import replace

from tournament.records import Decision

SAY_LENGTH = 120  # code points


def read_decision(sent: object) -> Decision | None:
    """None for anything else: an extra key must never cost a step."""
    try:
        decision = msgspec.convert(map_text(sent, lambda text: text.encode(errors="replace").decode()), Decision)
    except (msgspec.ValidationError, RecursionError):
        return None
    return replace(decision, say=decision.say[:SAY_LENGTH])


def map_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: map_text(each, change) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [map_text(each, change) for each in value]
    return change(value) if isinstance(value, str) else value
