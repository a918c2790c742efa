"""The messages on a player's socket."""

import json
from dataclasses import dataclass
from typing import Any

from lab.games.factorio.config import GameConfig
from lab.replay.decisions import read_decision
from lab.replay.schema import GAME_VERSION
from lab.seat import Briefing
from tournament.records import Decision

PROTOCOL = "cogame.factorio.v1"
MAX_CODE_LENGTH = 65_536  # code points
_LONGEST_WAIT_SECONDS = 1_000_000

Json = dict[str, Any]


@dataclass(frozen=True)
class Program:
    code: str
    decision: Decision | None = None
    think_seconds: float = 0  # as the policy reports it
    fallback: bool = False  # its harness or a scripted baseline answered in the policy's place
    wait_seconds: float = 0  # that it asks to have simulated
    queued_seconds: float = 0  # for which, it says, it waited for a processor


@dataclass(frozen=True)
class Noop:
    cause: str  # a key of `noop_causes`
    detail: str


class WrongStep:
    """A reply to some other step. It is dropped, and the step keeps waiting."""


def task(config: GameConfig, briefing: Briefing | None) -> Json:
    """There is no briefing until the worlds are up."""
    return {
        "key": config.task,
        "goal_description": briefing.goal_description if briefing else "",
        "agent_instructions": briefing.agent_instructions if briefing else None,
    }


def welcome(config: GameConfig, slot: int, name: str, briefing: Briefing, simulates_waits: bool) -> str:
    limits = config.model_dump(include={"max_steps", "step_deadline_seconds", "program_timeout_seconds"})
    episode = {
        "game_version": GAME_VERSION,
        "variant_task_key": config.task,
        **limits,
        "strike_limit": config.strike_limit,
        "seats": len(config.players),
        "slot": slot,
        "map_bounds": briefing.map["bounds"],
        "starting_inventory": briefing.starting_inventory,
        "fast": config.fast,
        "game_speed": config.game_speed,
    }
    return json.dumps(
        {
            "type": "welcome",
            "protocol": PROTOCOL,
            "game_version": GAME_VERSION,
            "slot": slot,
            "name": name,
            "task": task(config, briefing),
            **limits,
            "episode": episode,
            "api_docs": briefing.api_docs,
            "lab": {"simulates_waits": simulates_waits},
        }
    )


def observation(step: int, deadline_seconds: float, observation_json: str) -> str:
    # The seat has encoded the observation, which can be megabytes, so it is spliced in as text.
    head = f'"type": "observation", "step": {step}, "deadline_seconds": {round(deadline_seconds, 3)}'
    return f'{{{head}, "observation": {observation_json}}}'


def done(result: Json) -> str:
    return json.dumps({"type": "done", "result": result})


def read_reply(text: str, step: int | None) -> Program | Noop | WrongStep:
    """Judge a text frame that arrived while `step`, or no step at all, was waiting."""
    try:
        reply = json.loads(text)
    except (ValueError, RecursionError):
        return malformed("is not JSON")
    if not isinstance(reply, dict) or reply.get("type") != "program":
        return malformed('is not an object with "type": "program"')
    if type(reply.get("step")) not in (int, float):
        return malformed('has no number under "step"')
    if reply["step"] != step:
        return WrongStep()
    code = reply.get("code")
    if not isinstance(code, str):
        return malformed('has no string under "code"')
    if len(code) > MAX_CODE_LENGTH:
        return malformed(f"has {len(code):,} characters of code, and the limit is {MAX_CODE_LENGTH:,}")
    waited = reply.get("wait_seconds", 0)
    if type(waited) not in (int, float) or not 0 <= waited <= _LONGEST_WAIT_SECONDS:
        return malformed(f'has no number from 0 to {_LONGEST_WAIT_SECONDS:,} under "wait_seconds"')
    thought, queued = (_seconds(reply.get(key)) for key in ("think_seconds", "queued_seconds"))
    decision = read_decision(reply.get("lab"))
    fallback = reply.get("fallback") is True or (decision is not None and decision.source == "fallback")
    return Program(code, decision, thought, fallback, waited, queued)


def _seconds(reported: object) -> float:
    return reported if isinstance(reported, int | float) and reported > 0 else 0


def malformed(problem: str) -> Noop:
    return Noop("malformed", f"the reply {problem}")
