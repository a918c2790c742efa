"""The replay, in the league's format. What the lab adds goes under keys named `lab`."""

import json
from dataclasses import asdict

import msgspec

from lab.games.factorio.episode import Episode
from lab.games.factorio.records import SeatRecord, StepRecord
from lab.games.factorio.wire import GAME_VERSION, Json
from lab.policy.redaction import Redactor
from lab.replay.decisions import public_part, redacted

FORMAT = "cogame-factorio-replay"
VERSION = 1


def encode_replay(episode: Episode, redactor: Redactor) -> bytes:
    """The replay of a finished episode."""
    briefing = episode.briefing
    replay = {
        "format": FORMAT,
        "version": VERSION,
        "game_version": GAME_VERSION,
        "config": episode.config.model_dump(),
        "names": episode.config.names,
        "task": {"key": briefing.task_key, "goal_description": briefing.goal_description},
        "map": briefing.map,
        "seats": [_seat(seat, redactor) for seat in episode.seats],
        "result": episode.result,
        "lab": asdict(episode.setting),
    }
    # msgspec for speed: encoding holds the GIL, while other matches are timing their policies.
    return msgspec.json.encode(replay)


def _seat(seat: SeatRecord, redactor: Redactor) -> Json:
    return {
        "slot": seat.slot,
        "name": seat.name,
        "final_score": seat.totals.score,
        "dead": seat.dead,
        "steps": [_step(step, redactor) for step in seat.steps],
        "lab": {
            "league_seconds": seat.totals.league_seconds,
            "ended": seat.ended,
            "warnings": seat.totals.warnings,
            "unreliable": seat.unreliable is not None,
            "score_before_overdraft": seat.totals.score_before_overdraft,
        },
    }


def _step(step: StepRecord, redactor: Redactor) -> Json:
    return {
        "step": step.step,
        "code": _user_text(step.code, redactor),
        "noop": step.noop is not None,
        "output": _user_text(step.output, redactor),
        "error": step.error,
        "score": step.score,
        "throughput": step.throughput,
        "wall_ms": round((step.think_seconds + step.run_seconds) * 1000),
        **step.snapshot,
        "lab": {
            "think_seconds": step.charged_seconds,
            "noop_cause": step.noop,
            "warnings": [_user_text(warning, redactor) for warning in step.warnings],
            "unreliable": step.unreliable,
            **({"decision": public_part(redacted(step.decision, redactor))} if step.decision else {}),
        },
    }


def _user_text(text: str, redactor: Redactor) -> msgspec.Raw:
    # It may hold lone surrogates, which only the standard encoder takes.
    return msgspec.Raw(json.dumps(redactor.text(text)))
