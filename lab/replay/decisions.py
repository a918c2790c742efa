"""The record that a policy may send with its program, under `lab`: how a model decided on it."""

from collections.abc import Callable
from typing import Any

import msgspec
from msgspec.structs import replace

from lab.policy.redaction import Redactor
from tournament.records import Decision

SAY_LENGTH = 120  # code points
PUBLIC = ("source", "cause", "detail", "say", "model", "usage")  # a replay is shared, so it keeps no prompt or note


def read_decision(sent: object) -> Decision | None:
    """None for anything else: an extra key must never cost a step."""
    try:
        decision = msgspec.convert(_map_text(sent, lambda text: text.encode(errors="replace").decode()), Decision)
    except (msgspec.ValidationError, RecursionError):
        return None
    return replace(decision, say=decision.say[:SAY_LENGTH])


def redacted(decision: Decision, redactor: Redactor) -> Decision:
    return msgspec.convert(_map_text(msgspec.to_builtins(decision), redactor.text), Decision)


def public_part(decision: Decision) -> dict[str, object]:
    return {name: getattr(decision, name) for name in PUBLIC}


def _map_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _map_text(each, change) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_map_text(each, change) for each in value]
    return change(value) if isinstance(value, str) else value
