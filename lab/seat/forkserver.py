"""The process of a seed's fork server: boot FLE once, then start hosts and program processes on request.

    python -m lab.seat.forkserver fork|spawn REQUESTS    the server
    python -m lab.seat.forkserver child DESCRIPTOR...    a spawned child

A program process is given its channel. A host is given its channel, and the socket on which to ask for the other.
"""

import gc
import os
import socket
import sys
import traceback
from collections.abc import Iterable
from typing import TYPE_CHECKING, NoReturn

from lab.process.channel import Channel, encode
from lab.process.child import socket_to_parent
from lab.process.fork_loop import ForkLoop
from lab.seat.patches import SHORTCUTS_VARIABLE

if TYPE_CHECKING:
    from lab.seat.template import Template


def _spawn(descriptors: list[int]) -> int:
    for descriptor in descriptors:
        os.set_inheritable(descriptor, True)
    command = [sys.executable, "-P", "-m", __spec__.name, "child", *map(str, descriptors)]
    return os.posix_spawn(sys.executable, command, os.environ, setpgroup=0)


def _sockets(descriptors: Iterable[int | str]) -> list[socket.socket]:
    sockets = [socket.socket(fileno=int(descriptor)) for descriptor in descriptors]
    for inherited in sockets:
        inherited.set_inheritable(False)
    return sockets


def _run_child(template: "Template", connection: socket.socket, requests: socket.socket | None = None) -> NoReturn:
    channel, exit_code = Channel(connection), 0
    try:
        if requests:
            template.be_host(channel, requests)
        else:
            template.run_programs(channel)
    except BaseException:  # Its stderr leads nowhere, since a program must not write to the user's terminal.
        exit_code = 1
        channel.report_crash()
    finally:
        os._exit(exit_code)


def _boot() -> "Template":
    # What is loaded now is never freed, and a collection in a child would only copy its pages.
    gc.disable()
    # FLE imports these for its own agents if they are installed, which takes as long as all the rest.
    sys.modules.update(dict.fromkeys(("openai", "anthropic")))  # type: ignore[arg-type]
    from lab.seat.template import Template

    template = Template(shortcuts=os.environ.get(SHORTCUTS_VARIABLE) != "0")
    gc.freeze()
    gc.set_threshold(20_000)  # One list of entities has thousands of objects, and no cycles.
    gc.enable()
    return template


def main(mode: str, *descriptors: str) -> NoReturn:
    sockets = _sockets(descriptors)
    if mode == "child":
        _run_child(_boot(), *sockets)
    parent = socket_to_parent()
    try:
        template = _boot()
        parent.sendall(encode({"map": template.read_map()}, template.api_docs()))
    except Exception:
        parent.sendall(encode({"failure": traceback.format_exc()}))
        os._exit(0)
    [requests] = sockets
    _run_child(template, *_sockets(ForkLoop(requests, parent, None if mode == "fork" else _spawn).serve()))


if __name__ == "__main__":
    main(*sys.argv[1:])
