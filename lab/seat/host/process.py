"""The host's end of a program process, which may die, fall silent or send anything at any moment."""

import json
import signal
import socket
import threading
from contextlib import suppress

from lab.process.channel import Channel, Message, frame
from lab.process.forks import ForkedChild
from lab.process.shared_core import SharedCore
from lab.seat.host.transcript import Exchange, Said, Transcript, is_same
from lab.seat.messages import COMMAND, REQUEST, SLEEP
from lab.seat.types import SeatLost

_START_SECONDS = 120  # A spawned process boots FLE first, perhaps on a busy machine.
_COPY_SECONDS = 30  # for saving or loading the variables
_TICK_SECONDS = 0.25


class ProcessFailed(Exception):
    """The program process died, fell silent, or sent what no program process sends."""


class ProgramProcess:
    """One program process, and with it one namespace."""

    def __init__(self, requests: socket.socket, setup: Message, saveable: bool):
        self._requests, self._setup = requests, setup
        self._variables = ""  # the latest copy. It is a pickle of a program's making, so the host must never load it.
        self._transcript = Transcript()  # since then
        self.programs_since_copy = 0
        if not saveable:
            self._transcript.abandon()
        self._start()

    def __getstate__(self) -> dict[str, object]:
        """Call `prepare_to_save` before, and `resume` on what is loaded."""
        return {name: value for name, value in vars(self).items() if name not in ("_child", "_channel", "_core")}

    def _start(self) -> None:
        self.seconds_left = float(_START_SECONDS)  # real seconds that the host will still wait for it, in all
        self._waiting, self._core = False, SharedCore(None)
        self.start_timer()
        self._child = ForkedChild(self._requests)
        self._channel = Channel(self._child.socket)
        try:
            _, problem = self._exchange(_said(self._setup))
        except ProcessFailed:
            problem = f"the process that runs programs did not start\n{self._channel.crash_report}".rstrip()
        if problem:
            raise SeatLost(problem)
        self._core = SharedCore(self._child.pid)

    def start_timer(self) -> None:
        """Waiting is counted in signals and not on a clock: however long the machine sleeps, only one is delivered."""
        signal.signal(signal.SIGALRM, self._count_waiting)
        signal.setitimer(signal.ITIMER_REAL, _TICK_SECONDS, _TICK_SECONDS)

    def exchange(self, message: Message | bytes | None, body: str = "") -> tuple[object, str]:
        """Send the message, if any, and wait for the next one. A packed request comes as a tuple."""
        sent = None if message is None else (message, body) if isinstance(message, bytes) else _said(message, body)
        self._core.hold()
        head, body = heard = self._exchange(sent)
        self._transcript.add(sent, heard)
        if len(head) == REQUEST.size and head.startswith((COMMAND, SLEEP)):
            return REQUEST.unpack(head), body
        try:
            return json.loads(head.decode()), body
        except (ValueError, RecursionError) as error:
            raise ProcessFailed from error

    def end_program(self, is_repeatable: bool) -> None:
        """A program that real time stopped would be stopped elsewhere if it were run again."""
        self._core.release()
        self.programs_since_copy += 1
        if not is_repeatable:
            self._transcript.abandon()

    def prepare_to_save(self, is_between_programs: bool) -> bool:
        """Whether `resume` could make another process like this one. Raises `ProcessFailed`."""
        if is_between_programs and self._setup["copies_variables"]:
            self.seconds_left = _COPY_SECONDS
            if copy := self._exchange(_said({"do": "save"}))[1]:
                self._variables, self._transcript, self.programs_since_copy = copy, Transcript(), 0
        self._transcript.pack()
        return self._transcript.is_whole

    def resume(self, seconds_for_a_program: float) -> None:
        """Start a process, give it the latest copy of the variables, and have it run the later programs again."""
        self._start()
        with suppress(ProcessFailed):
            self.seconds_left = _COPY_SECONDS
            if self._variables:
                self._exchange(_said({"do": "load"}, self._variables))
            if all(self._repeats(part, seconds_for_a_program) for part in self._transcript.parts()):
                return
        raise SeatLost("the programs did otherwise when they were run again")

    def reload(self) -> bool:
        """Whether this process, which is between programs, could be made as `resume` would make a new one."""
        self.seconds_left = _COPY_SECONDS
        with suppress(ProcessFailed):
            if self._variables and not self.programs_since_copy:
                return not self._exchange(_said({"do": "reload"}, self._variables))[1]
        return False

    def end(self) -> int | None:
        """Kill the process unless it has died. Returns its exit code, if that is known."""
        exit_code = self._child.end()
        self._channel.close()
        return exit_code

    def _repeats(self, exchanges: list[Exchange], seconds_for_each: float) -> bool:
        """Every answer is sent ahead, so that the process never waits for one."""

        def send_all() -> None:
            with suppress(OSError):
                frames = (frame(sent[0], sent[1].encode(errors="surrogatepass")) for sent, _ in exchanges if sent)
                self._channel.socket.sendall(b"".join(frames))

        threading.Thread(target=send_all, daemon=True).start()
        for _, earlier in exchanges:
            self.seconds_left = seconds_for_each
            if not is_same(self._exchange(None), earlier):
                return False
        return True

    def _exchange(self, sent: Said | None) -> Said:
        try:
            try:
                self._waiting = True
                if sent:
                    self._channel.send_encoded(*sent)
                return self._channel.receive_encoded()
            finally:
                self._waiting = False
        except (EOFError, OSError, ValueError) as error:
            raise ProcessFailed(self._channel.crash_report) from error

    def _count_waiting(self, *_: object) -> None:
        if self._waiting:
            self._core.release()  # The program may be computing at length, on a core that others want.
            self.seconds_left -= _TICK_SECONDS
            if self.seconds_left <= 0:
                self._waiting = False
                raise TimeoutError


def _said(message: Message, body: str = "") -> Said:
    return json.dumps(message).encode(), body
