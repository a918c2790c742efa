"""One policy's side of an episode. It outlives any single connection."""

import asyncio
import time
from collections.abc import Callable

from players._harness.log import log
from players._harness.policy import Json, Policy
from players._harness.telemetry import StepEvent, Telemetry
from players._harness.worker import CallFailed, Worker

PASS = "pass"
MARGIN_SECONDS = 3.0
LEAST_THINK_SECONDS = 1.0
HOOK_SECONDS = 20.0


class Session:
    def __init__(self, policy: Policy) -> None:
        self.telemetry = Telemetry(type(policy).__name__)
        self.step: int | None = None
        self._policy = policy
        self._worker = Worker()
        self._welcome: Json | None = None
        self._answer: asyncio.Task[str] | None = None

    def welcomed(self, welcome: Json) -> None:
        self.telemetry.welcomed(welcome)
        self._welcome = welcome

    def answer(self, message: Json) -> asyncio.Task[str]:
        """The program for an observation. One that is sent again after a reconnect is not asked twice."""
        if self._answer is None or message["step"] != self.step:
            if self._answer:
                self._answer.cancel()
            self.step = message["step"]
            self.telemetry.observed(message["step"], message["observation"])
            self._answer = asyncio.create_task(self._think(message))
        return self._answer

    async def finish(self, result: Json) -> None:
        if self._answer:
            self._answer.cancel()
            await asyncio.wait([self._answer])
        if result:
            await self._deliver_welcome(HOOK_SECONDS)
            await self._notify("on_done", self._policy.on_done, result, HOOK_SECONDS)
        self._worker.close()

    async def _think(self, message: Json) -> str:
        step, began = message["step"], time.monotonic()
        allowance = max(message["deadline_seconds"] - MARGIN_SECONDS, LEAST_THINK_SECONDS)
        # The server's deadline is already running, so on_welcome shares the step's allowance.
        await self._deliver_welcome(allowance)
        try:
            seconds = max(allowance - (time.monotonic() - began), LEAST_THINK_SECONDS)
            self._policy._answer_by = time.monotonic() + seconds
            code = await self._worker.call(self._policy.program, step, message["observation"], seconds=seconds)
            if not isinstance(code, str):
                raise CallFailed(f"returned {type(code).__name__}, not a string")
            harness_noop = False
        except CallFailed as failure:
            log(f"program() {failure}; playing `pass`", failure.traceback)
            code, harness_noop = PASS, True
        self.telemetry.answered(StepEvent(step, code, round((time.monotonic() - began) * 1000), harness_noop))
        return code

    async def _deliver_welcome(self, seconds: float) -> None:
        welcome, self._welcome = self._welcome, None
        if welcome:
            await self._notify("on_welcome", self._policy.on_welcome, welcome, seconds)

    async def _notify(self, name: str, hook: Callable[[Json], None], message: Json, seconds: float) -> None:
        try:
            await self._worker.call(hook, message, seconds=seconds)
        except CallFailed as failure:
            log(f"{name}() {failure}", failure.traceback)
