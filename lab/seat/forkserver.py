"""The fork server's process: boot FLE once, then start hosts and program processes on request.

    python -m lab.seat.forkserver fork|spawn REQUESTS_IN REQUESTS_OUT    the server
    python -m lab.seat.forkserver HOST|PROGRAM CHANNEL REQUESTS_OUT      a spawned child

The arguments after the first are file descriptors. See `child` for the requests.
"""

import gc
import os
import selectors
import signal
import socket
import sys
import traceback
from contextlib import suppress
from typing import TYPE_CHECKING, NoReturn

from lab.process.channel import Channel, encode
from lab.process.child import socket_to_parent
from lab.seat.child import STARTED, Role

if TYPE_CHECKING:
    from lab.seat.template import Template


class _RequestLoop:
    def __init__(
        self,
        template: "Template | None",
        parent: socket.socket,
        requests_in: socket.socket,
        requests_out: socket.socket,
    ):
        """Children are forked with the template, or without one spawned to boot their own."""
        self._template = template
        self._parent, self._requests_in, self._requests_out = parent, requests_in, requests_out
        self._children: dict[socket.socket, int] = {}  # process ids by their kill_on_close sockets
        self._selector = selectors.PollSelector()

    def serve(self) -> None:
        """Serve until the lab hangs up or dies, then end every child."""
        self._selector.register(self._parent, selectors.EVENT_READ, self._parent)
        self._selector.register(self._requests_in, selectors.EVENT_READ, self._requests_in)
        try:
            while True:
                for key, _ in self._selector.select():
                    if key.data is self._parent:
                        return
                    if key.data is self._requests_in:
                        self._start_child()
                    else:
                        self._end_child(key.data)
        finally:
            for kill_on_close in list(self._children):
                self._end_child(kill_on_close)

    def _start_child(self) -> None:
        request, descriptors, _, _ = socket.recv_fds(self._requests_in, 1, 2)
        connection, kill_on_close = (socket.socket(fileno=descriptor) for descriptor in descriptors)
        kill_on_close.set_inheritable(False)  # Received descriptors are inheritable.
        try:
            with connection:
                kill_on_close.send(STARTED)
                if self._template:
                    pid = self._fork(self._template, Role(request), connection, kill_on_close)
                else:
                    pid = self._spawn(Role(request), connection)
        except OSError:  # The requester has gone, or the system has no process to spare. Other seats play on.
            kill_on_close.close()
            return
        self._children[kill_on_close] = pid
        self._selector.register(kill_on_close, selectors.EVENT_READ, kill_on_close)

    def _fork(self, template: "Template", role: Role, connection: socket.socket, kill_on_close: socket.socket) -> int:
        pid = os.fork()
        if pid == 0:
            for inherited in (self._parent, self._requests_in, kill_on_close, *self._children):
                inherited.close()
            _run_child(template, role, connection, self._requests_out)
        with suppress(OSError):  # The child may have died already.
            os.setpgid(pid, pid)
        return pid

    def _spawn(self, role: Role, connection: socket.socket) -> int:
        connection.set_inheritable(True)
        self._requests_out.set_inheritable(True)
        descriptors = [str(end.fileno()) for end in (connection, self._requests_out)]
        command = [sys.executable, "-P", "-m", __spec__.name, role.name, *descriptors]
        return os.posix_spawn(sys.executable, command, os.environ, setpgroup=0)

    def _end_child(self, kill_on_close: socket.socket) -> None:
        pid = self._children.pop(kill_on_close)
        self._selector.unregister(kill_on_close)
        with suppress(OSError):  # The whole group, for what a program may have started.
            os.killpg(pid, signal.SIGKILL)
        _, status = os.waitpid(pid, 0)
        with kill_on_close, suppress(OSError):
            kill_on_close.send(b"%d" % os.waitstatus_to_exitcode(status))


def _run_child(template: "Template", role: Role, connection: socket.socket, requests: socket.socket) -> NoReturn:
    try:
        template.play(role, Channel(connection), requests)
    finally:
        os._exit(0)


def _boot() -> "Template":
    # What is loaded now is never freed, and a collection in a child would only copy its pages.
    gc.disable()
    # FLE imports these for its own agents if they are installed, which takes as long as all the rest.
    sys.modules.update(dict.fromkeys(("openai", "anthropic")))  # type: ignore[arg-type]
    from lab.seat.template import Template

    template = Template()
    gc.freeze()
    gc.set_threshold(20_000)  # One observation makes thousands of objects, and no cycles.
    gc.enable()
    return template


def main(mode: str, *descriptors: str) -> NoReturn:
    sockets = [socket.socket(fileno=int(descriptor)) for descriptor in descriptors]
    for inherited in sockets:
        inherited.set_inheritable(False)
    if mode in Role.__members__:
        _run_child(_boot(), Role[mode], *sockets)
    parent = socket_to_parent()
    try:
        template = _boot()
        parent.sendall(encode({"map": template.read_map()}, template.api_docs()))
    except Exception:
        parent.sendall(encode({"failure": traceback.format_exc()}))
    else:
        _RequestLoop(template if mode == "fork" else None, parent, *sockets).serve()
    os._exit(0)  # Taking FLE apart object by object would keep the lab waiting.


if __name__ == "__main__":
    main(*sys.argv[1:])
