"""One policy's side of an episode. It outlives any single connection."""

import asyncio
import math
from collections.abc import Callable
from typing import NamedTuple

from players._harness.log import log
from players._harness.policy import Json, Policy
from players._harness.protocol import MAX_CODE_CHARS, NOOP_PROGRAM
from players._harness.step_timer import StepTimer
from players._harness.telemetry import Telemetry
from players._harness.worker import CallFailed, Worker

DEADLINE_MARGIN_SECONDS = 3.0  # for the reply to reach the server
LEAST_THINK_SECONDS = 1.0
HOOK_SECONDS = 20.0


class Answer(NamedTuple):
    code: str
    harness_noop: bool  # the policy failed, and the harness answered for it
    think_seconds: float
    wait_seconds: float  # for the lab to simulate
    queued_seconds: float  # spent waiting for a processor


class Session:
    def __init__(self, policy: Policy, telemetry: Telemetry, margin_seconds: float) -> None:
        self.step: int | None = None
        self._policy, self._telemetry, self._margin_seconds = policy, telemetry, margin_seconds
        self._worker = Worker()
        self._undelivered_welcome: Json | None = None
        self._step_seconds = math.inf
        self._simulates_waits = False
        self._answer: asyncio.Task[Answer] | None = None

    def welcomed(self, welcome: Json) -> None:
        self._telemetry.on_welcome(welcome)
        self._undelivered_welcome = welcome
        self._step_seconds = welcome.get("step_deadline_seconds", math.inf)
        self._simulates_waits = (welcome.get("lab") or {}).get("simulates_waits") is True

    def answer(
        self, step: int, observation: Json, deadline_seconds: float | None, queued_seconds: float
    ) -> asyncio.Task[Answer]:
        """The program for an observation. One that is sent again after a reconnect is not asked twice."""
        if self._answer is None or step != self.step:
            if self._answer:
                self._answer.cancel()
            self.step = step
            self._telemetry.on_observation(step, observation)
            seconds = self._step_seconds if deadline_seconds is None else deadline_seconds
            timer = StepTimer(max(seconds - self._margin_seconds, LEAST_THINK_SECONDS), self._simulates_waits)
            timer.queued_seconds = queued_seconds  # while the observation was decoded
            self._answer = asyncio.create_task(self._ask_policy(step, observation, timer))
        return self._answer

    async def finish(self, result: Json) -> None:
        if self._answer:
            self._answer.cancel()
            await asyncio.wait([self._answer])
        self._telemetry.on_done(result)
        await self._telemetry.upload()
        if result:
            # The world has stopped, so a wait takes no time.
            await self._deliver_welcome(StepTimer(HOOK_SECONDS, simulates_waits=True))
            await self._call_hook(
                "on_done", self._policy.on_done, result, StepTimer(HOOK_SECONDS, simulates_waits=True)
            )
        self._worker.close()

    async def _ask_policy(self, step: int, observation: Json, timer: StepTimer) -> Answer:
        self._policy._timer = timer
        # The server's deadline is already running, so on_welcome shares the step's time.
        await self._deliver_welcome(timer)
        timer.allow_at_least(LEAST_THINK_SECONDS)
        try:
            code = _checked(await self._worker.call(self._policy.program, step, observation, timer=timer))
            harness_noop = False
        except CallFailed as failure:
            log(f"program() {failure}; playing `{NOOP_PROGRAM}`", failure.traceback)
            code, harness_noop = NOOP_PROGRAM, True
        self._telemetry.on_program(step, code, harness_noop)
        return Answer(code, harness_noop, timer.real_seconds, timer.simulated_seconds, timer.queued_seconds)

    async def _deliver_welcome(self, timer: StepTimer) -> None:
        welcome, self._undelivered_welcome = self._undelivered_welcome, None
        if welcome:
            await self._call_hook("on_welcome", self._policy.on_welcome, welcome, timer)

    async def _call_hook(self, name: str, hook: Callable[[Json], None], message: Json, timer: StepTimer) -> None:
        try:
            await self._worker.call(hook, message, timer=timer)
        except CallFailed as failure:
            log(f"{name}() {failure}", failure.traceback)


def _checked(code: object) -> str:
    if not isinstance(code, str):
        raise CallFailed(f"returned {type(code).__name__}, not a string")
    if len(code) > MAX_CODE_CHARS:
        raise CallFailed(f"returned {len(code):,} characters, and the limit is {MAX_CODE_CHARS:,}")
    return code
