"""Running one program in the program process, which is believed only about its own output."""

import signal
import socket
import time
from dataclasses import dataclass

from lab.seat.channel import Channel, Message
from lab.seat.child import Role, end_child, start_child
from lab.seat.values import OUTPUT_LIMIT, SeatSpec
from lab.seat.world import Clock, TimedLink, World

# The program process keeps its own real-time limit. This far looser one is for when that fails,
# and leaves room for a busy machine and for a spawned process to boot.
_PATIENCE_FACTOR = 4
_PATIENCE_EXTRA_SECONDS = 30


@dataclass(frozen=True)
class Run:
    output: str
    raised: str = ""  # the name of the exception's class
    timed_out: bool = False
    process_lost: bool = False
    replaced_score: bool = False

    @property
    def error(self) -> bool:
        return bool(self.raised) or self.timed_out or self.process_lost


class ProgramProcess:
    """One program process, and with it one namespace. After a run with `process_lost`, start another."""

    def __init__(self, requests: socket.socket, spec: SeatSpec, world: World, clock: Clock):
        self._clock, self._link = clock, TimedLink(world, clock)
        self._timeout = spec.program_timeout_seconds
        self._deadline = self._patience = 0.0
        # FLE keeps its own note of where the character is. A timeout can come between a walk and that note.
        self._knows_position = False
        connection, self._leash = start_child(requests, Role.PROGRAM)
        self._channel = Channel(connection)
        self._channel.send({"seed": spec.seed, "game_speed": spec.game_speed, "timeout_seconds": self._timeout})

    def run(self, code: str, character: dict[str, float]) -> Run:
        self._deadline = self._clock.now + self._timeout
        printed: list[str] = []
        try:
            run = self._converse(code, None if self._knows_position else character, printed)
        except _ProcessFailed as failure:
            run = self._give_up(printed, unresponsive=isinstance(failure.__cause__, TimeoutError))
        if run.timed_out:  # However the time ran out, the step takes all of it.
            self._sleep_until(self._deadline)
        self._knows_position = not run.timed_out
        return run

    @property
    def _timed_out(self) -> bool:
        return self._clock.now >= self._deadline

    def _converse(self, code: str, position: dict[str, float] | None, printed: list[str]) -> Run:
        self._patience = min(self._timeout * _PATIENCE_FACTOR + _PATIENCE_EXTRA_SECONDS, 1e6)
        room = OUTPUT_LIMIT
        request, text = self._exchange({"now": self._clock.now, "position": position}, code)
        while True:
            match request:
                case {"do": "command"} if not self._timed_out:
                    answer = self._link.send_command(text)
                    request, text = self._reply(answer)
                case {"do": "sleep", "seconds": float(seconds)} if seconds >= 0 and not self._timed_out:
                    self._sleep(seconds)
                    request, text = self._reply(None)
                case {"do": "print"}:
                    if room > 0:
                        printed.append(text)
                        room -= len(text) + 1
                    request, text = self._exchange(None)
                case {"do": "end", "raised": str(raised), "timed_out": bool(late), "replaced_score": bool(r)}:
                    return Run(text[:OUTPUT_LIMIT], raised, late or self._timed_out, replaced_score=r)
                case _:
                    raise _ProcessFailed

    def _sleep(self, seconds: float) -> None:
        if self._clock.now + seconds < self._deadline:
            self._clock.sleep(seconds)
        else:
            self._sleep_until(self._deadline)

    def _sleep_until(self, moment: float) -> None:
        self._clock.sleep(max(moment - self._clock.now, 0))
        self._deadline = min(self._deadline, self._clock.now)  # Rounding must not leave it a hair ahead.

    def _reply(self, answer: str | None) -> tuple[Message, str]:
        reply = {"now": self._clock.now, "timed_out": self._timed_out, "answered": answer is not None}
        return self._exchange(reply, answer or "")

    def _exchange(self, message: Message | None, body: str = "") -> tuple[Message, str]:
        """Send the message, if any, and wait for the next one."""
        started = time.monotonic()
        try:
            if self._patience <= 0:
                raise TimeoutError
            self._channel.socket.settimeout(self._patience)
            if message is not None:
                self._channel.send(message, body)
            return self._channel.receive()
        except (EOFError, OSError, ValueError, RecursionError) as error:
            raise _ProcessFailed from error
        finally:
            self._patience -= time.monotonic() - started

    def _give_up(self, printed: list[str], unresponsive: bool) -> Run:
        exit_code = end_child(self._leash)
        self._channel.close()
        timed_out = unresponsive or self._timed_out or exit_code == -signal.SIGPROF
        if timed_out:
            cause = f"TimeoutError: the program ran past its limit of {self._timeout:g} seconds and was killed"
        else:
            cause = f"Error: the program's process ended ({_describe(exit_code)})"
        notice = f"{cause}. All variables and functions are lost; the world is as the program left it."
        partial = "".join(f"{line}\n" for line in printed)[: OUTPUT_LIMIT - len(notice)]
        return Run(partial + notice, timed_out=timed_out, process_lost=True)


class _ProcessFailed(Exception):
    """The program process died, fell silent, or sent what no program process sends."""


def _describe(exit_code: int | None) -> str:
    if exit_code is None:
        return "cause unknown"
    return f"exit code {exit_code}" if exit_code >= 0 else str(signal.strsignal(-exit_code))
