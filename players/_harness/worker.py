"""Runs a policy's methods off the event loop, so that the socket answers pings while it thinks."""

import asyncio
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue

from players._harness.policy import current_timer
from players._harness.step_timer import StepTimer, queued_time

_LOOK_EVERY_SECONDS = 0.25  # A simulated wait brings the deadline nearer.

Job = tuple[Future[object], StepTimer, Callable[..., object], tuple[object, ...]]


class CallFailed(Exception):
    """A policy's method raised or took too long."""

    def __init__(self, reason: str, traceback: str = "") -> None:
        super().__init__(reason)
        self.traceback = traceback


class Worker:
    """One thread for all calls, replaced only when a call never comes back.

    It is a daemon: the threads of an executor would keep a stuck policy's process alive after the episode.
    """

    def __init__(self) -> None:
        self._start_thread()

    async def call(self, method: Callable[..., object], *arguments: object, timer: StepTimer) -> object:
        future: Future[object] = Future()
        self._jobs.put((future, timer, method, arguments))
        answer = asyncio.wrap_future(future)
        try:
            while not answer.done() and (left := timer.seconds_left()) > 0:
                await asyncio.wait([answer], timeout=min(left, _LOOK_EVERY_SECONDS))
            if not answer.done():
                raise CallFailed(f"took more than {timer.seconds:.3g} s", self._where_it_is_stuck())
        finally:
            if answer.cancel():
                self.close()
                self._start_thread()
        return answer.result()

    def close(self) -> None:
        self._jobs.put(None)

    def _start_thread(self) -> None:
        self._jobs: SimpleQueue[Job | None] = SimpleQueue()
        self._thread = threading.Thread(target=_work, args=(self._jobs,), name="policy", daemon=True)
        self._thread.start()

    def _where_it_is_stuck(self) -> str:
        frames = []
        for frame, line in traceback.walk_stack(sys._current_frames()[self._thread.ident or 0]):
            if frame.f_code is _work.__code__:
                break
            frames.append((frame, line))
        stack = "".join(traceback.StackSummary.extract(reversed(frames)).format())
        return f"Traceback (most recent call last):\n{stack}TimeoutError: still running at the deadline\n"


def _work(jobs: SimpleQueue[Job | None]) -> None:
    while job := jobs.get():
        future, timer, method, arguments = job
        if not future.set_running_or_notify_cancel():
            continue
        current_timer.set(timer)
        try:
            queued_before = queued_time()
            result = method(*arguments)
            timer.queued_seconds += queued_time() - queued_before
            future.set_result(result)
        except (SystemExit, KeyboardInterrupt) as request_to_exit:
            future.set_exception(request_to_exit)
        except BaseException as error:
            policy_frames = error.__traceback__ and error.__traceback__.tb_next
            text = "".join(traceback.format_exception(error.with_traceback(policy_frames)))
            future.set_exception(CallFailed(f"raised {type(error).__name__}", text))
