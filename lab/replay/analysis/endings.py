"""How a match ended, in words."""

from collections.abc import Mapping, Sequence
from typing import Any

from lab.replay.schema import RecordedSeat

WORLD_FAILED = "A world failed, so this match is not scored."


def is_aborted(result: Mapping[str, Any] | None) -> bool:
    return bool(result and result.get("end_reason") == "sim_fault")


def ending_sentence(result: Mapping[str, Any] | None, seats: Sequence[RecordedSeat]) -> str:
    """Empty if the game records no reason. The league's `steps_cap` also covers seats that dropped out."""
    reason, out = (result or {}).get("end_reason"), sum(seat.dead for seat in seats)
    if is_aborted(result):
        return WORLD_FAILED
    if out == len(seats):
        return f"It ended early, with {'every seat' if seats[1:] else 'its only seat'} out."
    if reason == "wall_clock":
        return "It ended when the time budget ran out."
    if out:
        return f"It ended with {out} of {len(seats)} seats out."
    if reason == "steps_cap":
        return "Every step was played."
    return f"It ended early: {str(reason).replace('_', ' ')}." if reason else ""
