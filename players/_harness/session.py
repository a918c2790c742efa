"""One policy's side of an episode. It outlives any single connection."""

import asyncio
import math
from collections.abc import Callable
from typing import NamedTuple

from players._harness.log import log
from players._harness.policy import Json, Policy
from players._harness.protocol import MAX_CODE_CHARS, NOOP_PROGRAM
from players._harness.telemetry import Telemetry
from players._harness.worker import CallFailed, Worker
from players.clock import running_time

DEADLINE_MARGIN_SECONDS = 3.0  # for the reply to reach the server
LEAST_THINK_SECONDS = 1.0
HOOK_SECONDS = 20.0


class Answer(NamedTuple):
    code: str
    harness_noop: bool  # the policy failed, and the harness answered for it
    think_seconds: float


class Session:
    def __init__(self, policy: Policy, telemetry: Telemetry, margin_seconds: float) -> None:
        self.step: int | None = None
        self._policy, self._telemetry, self._margin_seconds = policy, telemetry, margin_seconds
        self._worker = Worker()
        self._undelivered_welcome: Json | None = None
        self._step_seconds = math.inf
        self._answer: asyncio.Task[Answer] | None = None

    def welcomed(self, welcome: Json) -> None:
        self._telemetry.on_welcome(welcome)
        self._undelivered_welcome = welcome
        self._step_seconds = welcome.get("step_deadline_seconds", math.inf)

    def answer(self, step: int, observation: Json, deadline_seconds: float | None) -> asyncio.Task[Answer]:
        """The program for an observation. One that is sent again after a reconnect is not asked twice."""
        if self._answer is None or step != self.step:
            if self._answer:
                self._answer.cancel()
            self.step = step
            self._telemetry.on_observation(step, observation)
            seconds = self._step_seconds if deadline_seconds is None else deadline_seconds
            answer_by = running_time() + seconds - self._margin_seconds
            self._answer = asyncio.create_task(self._ask_policy(step, observation, answer_by))
        return self._answer

    async def finish(self, result: Json) -> None:
        if self._answer:
            self._answer.cancel()
            await asyncio.wait([self._answer])
        self._telemetry.on_done(result)
        await self._telemetry.upload()
        if result:
            await self._deliver_welcome(HOOK_SECONDS)
            await self._call_hook("on_done", self._policy.on_done, result, HOOK_SECONDS)
        self._worker.close()

    async def _ask_policy(self, step: int, observation: Json, answer_by: float) -> Answer:
        began = running_time()
        # The server's deadline is already running, so on_welcome shares the step's time.
        await self._deliver_welcome(_seconds_until(answer_by))
        seconds = _seconds_until(answer_by)
        self._policy._answer_by = running_time() + seconds
        try:
            code = _checked(await self._worker.call(self._policy.program, step, observation, seconds=seconds))
            harness_noop = False
        except CallFailed as failure:
            log(f"program() {failure}; playing `{NOOP_PROGRAM}`", failure.traceback)
            code, harness_noop = NOOP_PROGRAM, True
        self._telemetry.on_program(step, code, harness_noop)
        return Answer(code, harness_noop, running_time() - began)

    async def _deliver_welcome(self, seconds: float) -> None:
        welcome, self._undelivered_welcome = self._undelivered_welcome, None
        if welcome:
            await self._call_hook("on_welcome", self._policy.on_welcome, welcome, seconds)

    async def _call_hook(self, name: str, hook: Callable[[Json], None], message: Json, seconds: float) -> None:
        try:
            await self._worker.call(hook, message, seconds=seconds)
        except CallFailed as failure:
            log(f"{name}() {failure}", failure.traceback)


def _seconds_until(moment: float) -> float:
    return max(moment - running_time(), LEAST_THINK_SECONDS)


def _checked(code: object) -> str:
    if not isinstance(code, str):
        raise CallFailed(f"returned {type(code).__name__}, not a string")
    if len(code) > MAX_CODE_CHARS:
        raise CallFailed(f"returned {len(code):,} characters, and the limit is {MAX_CODE_CHARS:,}")
    return code
