"""The game's side of one slot's player. It outlives single sockets, and knows them only as queues of text."""

import asyncio
import time
from dataclasses import dataclass

from lab.games.factorio import wire
from lab.games.factorio.wire import Noop, Program, WrongStep
from lab.process.clock import running_time
from tournament.concurrency import wait_for_all

# Frames to send, then None to close. The game never waits for a slow reader.
Outbox = asyncio.Queue[str | None]


@dataclass(frozen=True)
class TimedReply:
    reply: Program | Noop
    seconds: float  # from observation to reply


@dataclass
class _PendingStep:
    step: int
    observation_json: str
    deadline: float
    answer: asyncio.Future[TimedReply | None]
    asked_at: float  # like the deadline, by `running_time`
    asked_at_wall: float
    reached_player: bool = False

    def seconds_taken_over(self, reply: Program | Noop) -> float:
        """By the lab's clock. But a policy thinks on while the lab is suspended, and only it knows for how long."""
        measured = running_time() - self.asked_at
        with_suspensions = time.monotonic() - self.asked_at_wall
        reported = reply.think_seconds if isinstance(reply, Program) else 0
        return max(measured, min(reported, with_suspensions, self.deadline - self.asked_at))


class PlayerConnection:
    def __init__(self) -> None:
        self.wrong_steps = 0
        self.ever_connected = False
        self.abandoned: str | None = None  # why the player will not be back
        self.vacant = asyncio.Event()
        self.vacant.set()
        self._wait_is_over = asyncio.Event()
        self._outbox: Outbox | None = None
        self._welcome: str | None = None
        self._pending: _PendingStep | None = None
        self._last_frames: list[str | None] = []

    # The socket's side.

    def connect(self) -> Outbox:
        self._outbox = outbox = Outbox()
        self.ever_connected = True
        self.vacant.clear()
        self._wait_is_over.set()
        if self._welcome:
            self._send(self._welcome)
        if pending := self._pending:
            self._show(pending, max(pending.deadline - running_time(), 0.0))
        self._send(*self._last_frames)
        return outbox

    def disconnect(self) -> None:
        self._outbox = None
        self.vacant.set()

    def receive(self, text: str) -> None:
        reply = wire.read_reply(text, self._pending.step if self._pending else None)
        if isinstance(reply, WrongStep):
            self.wrong_steps += 1
        else:
            self.answer(reply)

    def answer(self, reply: Program | Noop) -> None:
        """Settle the waiting step. Between steps a reply costs nothing."""
        if self._pending:
            self._settle(TimedReply(reply, self._pending.seconds_taken_over(reply)))

    def abandon(self, reason: str) -> None:
        """Stop waiting for this player, now and in every later step."""
        self.abandoned = reason
        self._wait_is_over.set()
        self._settle(None)

    # The game's side.

    def greet(self, welcome: str) -> None:
        self._welcome = welcome
        self._send(welcome)

    async def wait_for_player(self, seconds: float) -> None:
        await wait_for_all([self._wait_is_over], seconds)

    async def ask(self, step: int, observation_json: str, seconds: float) -> TimedReply | None:
        """Show an observation and wait up to `seconds` for its reply. None: the player is gone for good."""
        if self.abandoned:
            return None
        answer, now = asyncio.get_running_loop().create_future(), running_time()
        self._pending = pending = _PendingStep(step, observation_json, now + seconds, answer, now, time.monotonic())
        self._show(pending, seconds)
        try:
            await asyncio.wait([answer], timeout=seconds)
        finally:
            self._pending = None
        if answer.done():
            return pending.answer.result()
        if pending.reached_player:
            return TimedReply(Noop("timeout", f"no reply came within {seconds:g} s"), seconds)
        return TimedReply(Noop("disconnected", "the policy was not connected"), seconds)

    def hang_up(self) -> None:
        """Close the current connection. The player may connect again."""
        self._send(None)

    def send_done(self, done: str) -> None:
        """Send `done` and close, on this connection and on any later one."""
        self._last_frames = [done, None]
        self._send(*self._last_frames)

    def _show(self, pending: _PendingStep, seconds_left: float) -> None:
        if self._outbox:
            pending.reached_player = True
            self._send(wire.observation(pending.step, seconds_left, pending.observation_json))

    def _settle(self, answer: TimedReply | None) -> None:
        pending, self._pending = self._pending, None
        if pending:
            pending.answer.set_result(answer)

    def _send(self, *frames: str | None) -> None:
        if self._outbox:
            for frame in frames:
                self._outbox.put_nowait(frame)
