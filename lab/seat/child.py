"""Asking the fork server for a process.

A request is one byte, the role, with two sockets attached: the child's end of its channel, and `kill_on_close`.
The fork server kills the child when the other end of `kill_on_close` closes, for whatever reason, so no process
outlives the one that asked for it. On that socket it writes `STARTED`, and at last the child's exit code.
"""

import socket
from enum import Enum

STARTED = b"+"
_ANSWER_SECONDS = 30


class Role(Enum):
    HOST = b"h"
    PROGRAM = b"p"


def start_child(requests: socket.socket, role: Role) -> tuple[socket.socket, socket.socket]:
    """The channel and `kill_on_close` of a new process. Raises OSError if the server is gone."""
    connection, their_connection = socket.socketpair()
    kill_on_close, their_kill_on_close = socket.socketpair()
    try:
        with their_connection, their_kill_on_close:
            socket.send_fds(requests, [role.value], [their_connection.fileno(), their_kill_on_close.fileno()])
            # macOS can lose a socket that its sender closes while it is on its way.
            kill_on_close.settimeout(_ANSWER_SECONDS)
            kill_on_close.recv(len(STARTED))
    except OSError:
        connection.close()
        kill_on_close.close()
        raise
    return connection, kill_on_close


def end_child(kill_on_close: socket.socket) -> int | None:
    """Kill the process unless it has died. Returns its exit code as `subprocess` would, if it is known."""
    with kill_on_close:
        try:
            kill_on_close.shutdown(socket.SHUT_WR)
            return int(kill_on_close.recv(16))
        except (OSError, ValueError):
            return None
