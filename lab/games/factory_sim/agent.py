"""A model as the player: through tool calls on the Responses API, or by writing a program."""

import asyncio
import time
from collections.abc import Callable
from typing import Self

from msgspec.structs import replace

from lab.games.factory_sim import PROVIDER
from lab.games.factory_sim.briefing import program_briefing, tool_briefing
from lab.games.factory_sim.rollout import Rollout
from lab.games.factory_sim.rules import SimRules
from lab.games.factory_sim.tools.schema import Json
from lab.policy.llm_credentials import LedgerMeter, providers, settings_of
from lab.replay.schema import Step, StepExtras
from tournament.config.model import Player
from tournament.game import Match
from tournament.records import Decision, Exchange, Usage

_FIRST_MESSAGES = {"tools": "Build the factory, then call finish.", "program": "Write the program."}


class ModelPlayer:
    """One seat's model. A model that fails ends its rollout: no script stands in, since that would raise its score."""

    def __init__(self, match: Match, player: Player, rules: SimRules) -> None:
        self._match, self._player, self._rules = match, player, rules
        self._first_message = "\n\n".join(filter(None, [player.prompt, _FIRST_MESSAGES[rules.mode]]))
        self.usage = Usage()
        self.failure: str | None = None

    async def __aenter__(self) -> Self:
        settings, meter = settings_of(self._player, PROVIDER), LedgerMeter(self._match.budget, self._player.name)
        assert settings, "the game refuses a player without credentials"
        self._model = await asyncio.to_thread(providers.Model, settings, meter)  # slow: it imports the client
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._model.close()

    async def play(self, rollout: Rollout, report: Callable[[Step], None]) -> None:
        """Play until the rollout is over, a turn has no call, or the turns run out."""
        system = tool_briefing(self._match.task, self._rules)
        tools = [
            {"type": "function", "name": name, "description": tool.description, "parameters": tool.schema}
            for name, tool in rollout.tools.items()
        ]
        history: list[Json] = [{"role": "user", "content": self._first_message}]
        new_input = self._first_message
        for turn in range(self._rules.max_turns):
            started, request = time.perf_counter(), {"instructions": system, "tools": tools, "input": history}
            try:
                response = await self._model.respond(request, self._rules.step_deadline_seconds)
            except providers.ModelFailure as failure:
                extras = StepExtras(decision=self._failed(failure, new_input, started))
                report(replace(rollout.stop_step(failure.detail), lab=extras))
                return
            items = _objects(response.get("output"))
            decision = self._decision(new_input, _transcript(items), started, "" if turn else system)
            extras = StepExtras(think_ms=round((time.perf_counter() - started) * 1000), decision=decision)
            if not (calls := [item for item in items if item.get("type") == "function_call"]):
                report(replace(rollout.stop_step(_why_no_call(response)), lab=extras))
                return
            history += items  # reasoning included, so that the model can build on it
            for call in calls:
                step = rollout.call(str(call.get("name")), call.get("arguments") or "")
                history.append({"type": "function_call_output", "call_id": call.get("call_id"), "output": step.output})
                report(replace(step, lab=extras))
                extras = StepExtras()  # only a turn's first step has its decision
                if rollout.over:
                    return
            new_input = "\n".join(item["output"] for item in history[-len(calls) :])
        report(rollout.stop_step(f"The model used its {self._rules.max_turns} turns without calling finish."))

    async def write_program(self) -> tuple["providers.Completion", Decision]:
        """Ask for a program. The reply is empty if the model failed."""
        system, started = program_briefing(self._match.task, self._rules), time.perf_counter()
        messages = [{"role": "user", "content": self._first_message}]
        try:
            reply = await self._model.chat([system], messages, self._rules.step_deadline_seconds)
        except providers.ModelFailure as failure:
            return providers.Completion("", "finished"), self._failed(failure, self._first_message, started)
        return reply, self._decision(self._first_message, reply.text, started, system)

    def _decision(self, prompt: str, reply: str, started: float, system: str = "") -> Decision:
        usage = Usage(**self._model.take_usage())
        self.usage += usage
        exchange = Exchange(prompt=prompt, reply=reply, seconds=time.perf_counter() - started)
        return Decision(
            source="llm", model=self._model.settings.label, system=system, exchanges=(exchange,), usage=usage
        )

    def _failed(self, failure: providers.ModelFailure, prompt: str, started: float) -> Decision:
        self.failure = failure.detail
        changes = {"source": "fallback", "cause": failure.cause, "detail": failure.detail, "lasting": failure.lasting}
        return replace(self._decision(prompt, "", started), **changes)


def _objects(items: object) -> list[Json]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _transcript(items: list[Json]) -> str:
    """What a person can read of a turn: its text, summaries of its reasoning, and its calls."""
    lines = []
    for item in items:
        if item.get("type") == "function_call":
            lines.append(f"{item.get('name')} {item.get('arguments')}")
        parts = _objects(item.get("summary")) + _objects(item.get("content"))
        lines += [str(part["text"]) for part in parts if part.get("text")]
    return "\n".join(lines)


def _why_no_call(response: Json) -> str:
    if response.get("status") == "incomplete":
        return "The model's reply was cut off before any call. Raise PLAYER_MAX_OUTPUT_TOKENS in the player's env."
    return "The model ended its turn without a call, and never called finish."
