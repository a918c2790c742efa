"""Asks a language model for each program, and plays a scripted baseline at any step on which that fails."""

import asyncio
import os
import sys
from collections.abc import Mapping

from players import providers
from players.client import Decided, Json, PlayerError, Policy, main_for
from players.prompting.asking import Conversation
from players.prompting.budget import RunBudget
from players.prompting.instructions import DEFAULT_STRATEGY, instructions
from players.prompting.situation import Situation
from players.providers import Model, ModelFailure
from players.scripted import scripted_policy

MAX_PROMPT_LENGTH = 4000  # code points
FALLBACK = "PLAYER_FALLBACK_SCRIPTED"
FALLBACK_SHARE = 0.1  # of a step's time, kept for the baseline to choose its program in


class LLMPolicy(Policy):
    def __init__(self, strategy: str | None = None, environment: Mapping[str, str] = os.environ) -> None:
        """`strategy` is in plain words. Without one it is PLAYER_PROMPT, or else the baseline's own."""
        self.strategy = (strategy or environment.get("PLAYER_PROMPT", "")).strip() or DEFAULT_STRATEGY
        if (length := len(self.strategy)) > MAX_PROMPT_LENGTH:
            raise PlayerError(f"the prompt has {length:,} characters, and the limit is {MAX_PROMPT_LENGTH:,}")
        self._fallback = scripted_policy(environment.get(FALLBACK) or "burner", FALLBACK)
        self._environment = environment
        self._model = _model(environment)  # now, since the game's clock is not running yet
        self._loop = asyncio.new_event_loop()  # the client's connections live on it between steps
        self._situation = Situation()
        self._said: set[str] = set()
        self._has_asked = False

    def on_welcome(self, welcome: Json) -> None:
        self._fallback.on_welcome(welcome)
        self._steps: int = welcome["episode"]["max_steps"]
        self._instructions = instructions(welcome, self.strategy)
        brief = self._environment.get("PLAYER_API_DOCS", "").strip().casefold() in ("false", "0", "no")
        self._reference = [welcome["api_docs"]] if welcome.get("api_docs") and not brief else []

    def program(self, step: int, observation: Json) -> str:
        decision: Json = {}
        try:
            code = self._ask(self._situation.describe(step, self._steps, observation), decision)
        except ModelFailure as failure:
            decision |= {"source": "fallback", "cause": failure.cause, "detail": failure.detail}
            decision["lasting"] = failure.lasting
            self._say_once(f"Falling back ({failure.cause}): {failure.detail}")
            code = self._fallback.program(step, observation)
        return Decided(code, decision)

    def on_done(self, result: Json) -> None:
        self._fallback.on_done(result)
        if self._loop.is_running():  # the episode ended in mid-question
            return
        if self._model:
            self._loop.run_until_complete(self._model.close())
        self._loop.close()

    def _ask(self, prompt: str, decision: Json) -> str:
        """Fills in `decision` with how it went, even if it fails."""
        if self._model is None:
            fix = providers.missing_credentials(self._environment)
            raise ModelFailure("no_credentials", f"There are no credentials for a model. {fix}")
        seconds = self.seconds_left() * (1 - FALLBACK_SHARE)
        conversation = Conversation(self._model, [*self._reference, self._instructions], seconds)
        try:
            reply = self._loop.run_until_complete(conversation.ask(prompt))
        finally:
            usage = self._model.take_usage()
            decision |= {"model": self._model.settings.label, "usage": usage}
            if usage["calls"]:
                decision |= {
                    "exchanges": conversation.exchanges,
                    "system": "" if self._has_asked else self._instructions,
                }
                self._has_asked = True
        source = "llm" if len(conversation.exchanges) == 1 else "retry"
        decision |= {"source": source, "say": reply.say, "note": reply.note}
        self._situation.note = reply.note
        return reply.code

    def _say_once(self, line: str) -> None:
        if line not in self._said:
            self._said.add(line)
            print(line, file=sys.stderr, flush=True)


def _model(environment: Mapping[str, str]) -> Model | None:
    url = environment.get("LAB_BUDGET_URL")
    try:
        settings = providers.read_settings(environment)
        return Model(settings, RunBudget(url) if url else None) if settings else None
    except providers.SettingsError as error:
        raise PlayerError(str(error)) from None


if __name__ == "__main__":
    main_for(LLMPolicy)
