"""Asking the fork server for a process.

A request is one byte, the role, with two sockets attached: the child's end of its channel, and a leash.
The fork server kills the child when the leash's other end closes, for whatever reason, so no process
outlives the one that asked for it. On the leash it writes `STARTED`, and at last the child's exit code.
"""

import socket
from enum import Enum

STARTED = b"+"
_ANSWER_SECONDS = 30


class Role(Enum):
    HOST = b"h"
    PROGRAM = b"p"


def start_child(requests: socket.socket, role: Role) -> tuple[socket.socket, socket.socket]:
    """A new process's channel and its leash. Blocks for a moment; raises OSError if the server is gone."""
    connection, their_connection = socket.socketpair()
    leash, their_leash = socket.socketpair()
    try:
        with their_connection, their_leash:
            socket.send_fds(requests, [role.value], [their_connection.fileno(), their_leash.fileno()])
            # macOS can lose a socket that its sender closes while it is on its way.
            leash.settimeout(_ANSWER_SECONDS)
            leash.recv(len(STARTED))
    except OSError:
        connection.close()
        leash.close()
        raise
    return connection, leash


def end_child(leash: socket.socket) -> int | None:
    """Kill the process unless it has died. Returns its exit code as `subprocess` would, if it is known."""
    with leash:
        try:
            leash.shutdown(socket.SHUT_WR)
            return int(leash.recv(16))
        except (OSError, ValueError):
            return None
