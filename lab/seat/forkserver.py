"""The fork server's process: boot FLE once, then start hosts and program processes on request.

    python -m lab.seat.forkserver fork|spawn REQUESTS_IN REQUESTS_OUT    the server
    python -m lab.seat.forkserver HOST|PROGRAM CHANNEL REQUESTS_OUT      a spawned child

The arguments after the first are file descriptors. See `child` for the requests.
"""

import gc
import os
import socket
import sys
import traceback
from functools import partial
from typing import TYPE_CHECKING, NoReturn

from lab.process.channel import Channel, encode
from lab.process.child import socket_to_parent
from lab.seat.child import Role
from lab.seat.child_server import ChildServer

if TYPE_CHECKING:
    from lab.seat.template import Template


def _spawn(requests: socket.socket, role: Role, connection: socket.socket) -> int:
    connection.set_inheritable(True)
    requests.set_inheritable(True)
    descriptors = [str(end.fileno()) for end in (connection, requests)]
    command = [sys.executable, "-P", "-m", __spec__.name, role.name, *descriptors]
    return os.posix_spawn(sys.executable, command, os.environ, setpgroup=0)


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
    gc.set_threshold(20_000)  # One list of entities has thousands of objects, and no cycles.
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
        os._exit(0)
    requests_in, requests_out = sockets
    server = ChildServer(requests_in, parent, None if mode == "fork" else partial(_spawn, requests_out))
    _run_child(template, *server.serve(), requests_out)


if __name__ == "__main__":
    main(*sys.argv[1:])
