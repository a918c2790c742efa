"""The lab's handle on a program's process."""

import signal
import socket
import threading
from typing import Any, Self

from lab.process.channel import Channel
from lab.process.child import Child, clean_environment
from lab.process.clock import running_time
from tournament.errors import HostFault, LabError

_SILENCE_SECONDS = 60  # before an idle, silent process is killed; long, since the machine may be busy


class _Socket(socket.socket):
    """Its timeout does not count time in which the machine was suspended."""

    def recv_into(self, *arguments: Any, **options: Any) -> int:
        began = running_time()
        while True:
            try:
                return super().recv_into(*arguments, **options)
            except TimeoutError:
                if running_time() - began >= _SILENCE_SECONDS:
                    raise


class BuildProcess:
    """Starts when first needed, and again after it has died. `close` may be called from another thread."""

    def __init__(self, source: str, seconds: float, confined: bool) -> None:
        self.source, self.seconds, self._confined = source, seconds, confined
        self._running: tuple[Child, Channel] | None = None
        self._closed = False
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.end()

    def channel(self) -> Channel:
        """Raises HostFault if the process does not come up."""
        if self._running:
            return self._running[1]
        try:
            channel = self._start()
            channel.send({"confined": self._confined, "seconds": self.seconds}, self.source)
            _, problem = channel.receive()
        except (EOFError, OSError) as error:
            raise HostFault(f"the program's process did not start: {str(error) or 'it exited'}") from None
        if problem:
            raise LabError(problem)
        return channel

    def end(self) -> bool:
        """Kill the process unless it has died. Returns whether it died of its time limit."""
        with self._lock:
            running, self._running = self._running, None
        if running is None:
            return False
        child, channel = running
        child.process.kill()
        channel.close()
        return child.close() == -signal.SIGPROF

    def close(self) -> None:
        """Kill the process and forbid a restart, which ends the thread that talks to it."""
        with self._lock:
            self._closed = True
            if self._running:
                self._running[0].process.kill()

    def _start(self) -> Channel:
        with self._lock:
            if self._closed:
                raise OSError("the match was stopped")
            child = Child("-m", "lab.games.factory_sim.program.child", env=clean_environment())
            connection = _Socket(fileno=socket.dup(child.socket.fileno()))
            connection.settimeout(_SILENCE_SECONDS + 20 * self.seconds)
            self._running = child, Channel(connection)
            return self._running[1]
