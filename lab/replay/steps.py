"""A step on its way out of a match: with secrets hidden, and as the event that views read."""

from collections.abc import Callable
from pathlib import Path

import msgspec
from msgspec.structs import replace

from lab.replay.decisions import map_text
from lab.replay.schema import Step, StepExtras
from tournament.errors import LabError
from tournament.events import GameEvent, PolicyFailed, StepPlayed
from tournament.run_folder.reader import REPLAY, StoredRun


def redacted(step: Step, hide: Callable[[str], str]) -> Step:
    texts = msgspec.to_builtins({"warnings": step.lab.warnings, "decision": step.lab.decision})
    hidden = msgspec.convert(map_text(texts, hide), StepExtras)
    extras = replace(step.lab, warnings=hidden.warnings, decision=hidden.decision, traceback=hide(step.lab.traceback))
    return replace(step, code=hide(step.code), output=hide(step.output), lab=extras)


def events_beside(replay: Path) -> list[GameEvent]:
    """A policy's own tracebacks and prints are in no replay, but in the events of the run that it may still be in."""
    folder = replay.absolute().parent
    try:
        if replay.name != REPLAY:
            return []
        if folder.parent.name == "matches":
            return StoredRun(folder.parent.parent).steps(folder.name)
        # `lab match` puts a copy of its one replay at the top of the run.
        return (run := StoredRun(folder)).steps(run.plan().matches[0].id)
    except LabError:
        return []


def failures_beside(replay: Path) -> list[PolicyFailed]:
    return [event for event in events_beside(replay) if isinstance(event, PolicyFailed)]


def as_event(step: Step, match: str, seat: int, scene: bytes = b"", printed: str = "") -> StepPlayed:
    extras = step.lab
    included_seconds = extras.think_seconds if extras.score is None else 0
    return StepPlayed(
        match=match,
        seat=seat,
        step=step.step,
        score=step.task_score,
        code=step.code,
        output=step.output,
        error=step.error,
        noop=(extras.noop_cause or "no valid reply") if step.noop else None,
        warnings=extras.warnings,
        think_seconds=extras.think_seconds if extras.think_ms is None else extras.think_ms / 1000,
        run_seconds=max(0, step.wall_ms / 1000 - included_seconds),
        printed=printed,
        scene=scene.decode(),
        decision=extras.decision,
        fallback=extras.fallback,
        traceback=extras.traceback,
        error_lines=extras.error_lines,
    )
