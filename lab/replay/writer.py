"""Writes a replay."""

import json
from typing import Any

import msgspec
from msgspec import Raw
from msgspec.structs import asdict, replace

from lab.replay.schema import FORMAT, NO_DETAILS, VERSION, RecordedSeat, Replay, Setting, Step, Task

Json = dict[str, Any]

# A replay is shared, so it keeps no prompt or note.
_PUBLIC_OF_DECISION = ("source", "cause", "detail", "say", "model", "usage")


def encode_replay(
    config: Json, setting: Setting, task: Task, map_: Json, seats: list[RecordedSeat], result: Json
) -> bytes:
    replay = Replay(
        format=FORMAT,
        version=VERSION,
        config=config,
        names=[seat.name for seat in seats],
        task=task,
        map=Raw(msgspec.json.encode(map_)),
        seats=[replace(seat, steps=[_stored(step) for step in seat.steps]) for seat in seats],
        result=result,
        lab=setting,
    )
    return msgspec.json.encode(replay)


def _stored(step: Step) -> Step:
    extras = asdict(step.lab)
    del extras["think_ms"]
    if step.lab.details == NO_DETAILS:
        del extras["details"]
    if not step.lab.traceback:
        del extras["traceback"], extras["error_lines"]
    if decision := extras.pop("decision"):
        extras["decision"] = {name: getattr(decision, name) for name in _PUBLIC_OF_DECISION}
    lab = {key: value if isinstance(value, Raw) else _user_text(value) for key, value in extras.items()}
    return replace(step, code=_user_text(step.code), output=_user_text(step.output), lab=lab)


def _user_text(value: object) -> Raw:
    """It may hold half of a surrogate pair, which only the standard encoder takes."""
    return Raw(json.dumps(value, separators=(",", ":"), default=msgspec.to_builtins))
