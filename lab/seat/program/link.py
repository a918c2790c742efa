"""The program process's way to the world: ask the host."""

import threading

from lab.process.channel import Channel, Message
from lab.seat.patches import ProgramRefused, ProgramTimeout


class HostLink:
    """Works from `begin` to `end`. Once time is up or a command is refused, any use of it stops the program."""

    def __init__(self, channel: Channel, timeout_seconds: float):
        self.now = 0.0  # the simulated clock, as last heard
        self.timed_out = False
        self._refusal = ""
        self._running = False
        self._channel = channel
        self._timeout_message = f"the program was stopped at its limit of {timeout_seconds:g} seconds"
        self._lock = threading.Lock()  # Programs may start threads.

    def begin(self, now: float) -> None:
        self.now, self.timed_out, self._refusal, self._running = now, False, "", True

    def end(self) -> None:
        with self._lock:
            self._running = False

    def time_out(self) -> ProgramTimeout:
        self.timed_out = True
        return ProgramTimeout(self._timeout_message)

    def send_command(self, text: str) -> str | None:
        reply, answer = self._ask({"do": "command"}, text)
        return answer if reply["answered"] else None

    def sleep(self, seconds: float) -> None:
        if not seconds >= 0:
            raise ValueError("sleep length must be non-negative")
        self._ask({"do": "sleep", "seconds": float(seconds)})

    def report_line(self, line: str) -> None:
        """Send a line of output now, so that it is kept if this process dies before the program ends."""
        with self._lock:
            if self._running:
                self._channel.send({"do": "print"}, line)

    def _ask(self, request: Message, body: str = "") -> tuple[Message, str]:
        with self._lock:
            if not self._running:  # A thread that outlived its program.
                raise ProgramTimeout
            if not (self.timed_out or self._refusal):
                self._channel.send(request, body)
                reply, text = self._channel.receive()
                self.now, self._refusal = reply["now"], reply["refusal"]
                if not (reply["timed_out"] or self._refusal):
                    return reply, text
        raise ProgramRefused(self._refusal) if self._refusal else self.time_out()
