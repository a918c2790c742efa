"""Answering the requests of `child`: the loop of the fork server, and of a checkpoint."""

import os
import selectors
import signal
import socket
from collections.abc import Callable
from contextlib import suppress

from lab.seat.child import STARTED, Role

Spawn = Callable[[Role, socket.socket], int]  # starts a process on that channel, and returns its id


class ChildServer:
    def __init__(self, requests: socket.socket, parent: socket.socket | None = None, spawn: Spawn | None = None):
        """Without `spawn`, children are forks of this process."""
        self._requests, self._spawn = requests, spawn
        self._parent = parent
        self._children: dict[socket.socket, int] = {}  # process ids by their kill_on_close sockets
        self._selector = selectors.PollSelector()
        for watched in filter(None, (parent, requests)):
            self._watch(watched)

    def serve(self) -> tuple[Role, socket.socket]:
        """Returns only in a forked child, with its role and channel.

        This process exits when `parent` hangs up, ending every child, or when neither a child nor a requester is left.
        """
        try:
            while self._selector.get_map():
                for key, _ in self._selector.select():
                    if key.data is self._parent:
                        raise EOFError
                    if key.data is not self._requests:
                        self._end_child(key.data)
                    elif forked := self._start_child():
                        return forked
        except (EOFError, OSError):
            for kill_on_close in list(self._children):
                self._end_child(kill_on_close)
        os._exit(0)  # Taking FLE apart object by object would keep the lab waiting.

    def _watch(self, connection: socket.socket) -> None:
        self._selector.register(connection, selectors.EVENT_READ, connection)

    def _start_child(self) -> tuple[Role, socket.socket] | None:
        request, descriptors, _, _ = socket.recv_fds(self._requests, 1, 2)
        if not request:
            self._selector.unregister(self._requests)
            return None
        connection, kill_on_close = (socket.socket(fileno=descriptor) for descriptor in descriptors)
        kill_on_close.set_inheritable(False)  # Received descriptors are inheritable.
        try:
            kill_on_close.send(STARTED)
            pid = self._spawn(Role(request), connection) if self._spawn else fork_into_group()
        except OSError:  # The requester has gone, or the system has no process to spare. Other seats play on.
            connection.close()
            kill_on_close.close()
            return None
        if pid == 0:
            for inherited in filter(None, (self._parent, self._requests, kill_on_close, *self._children)):
                inherited.close()
            return Role(request), connection
        connection.close()
        self._children[kill_on_close] = pid
        self._watch(kill_on_close)
        return None

    def _end_child(self, kill_on_close: socket.socket) -> None:
        pid = self._children.pop(kill_on_close)
        self._selector.unregister(kill_on_close)
        with suppress(OSError):  # The whole group, for what a program may have started.
            os.killpg(pid, signal.SIGKILL)
        _, status = os.waitpid(pid, 0)
        with kill_on_close, suppress(OSError):
            kill_on_close.send(b"%d" % os.waitstatus_to_exitcode(status))


def fork_into_group() -> int:
    """`os.fork`, with the child in a process group of its own."""
    if pid := os.fork():
        with suppress(OSError):  # The child may have died already.
            os.setpgid(pid, pid)
    return pid
