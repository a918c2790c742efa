"""What `breakpoint()` does in a policy that the lab started, which has no terminal of its own.

At each prompt it borrows that of `lab match`, over the socket named in LAB_DEBUGGER.
"""

import os
import pdb
import socket
import sys
from contextlib import suppress
from functools import cache
from types import FrameType, TracebackType

from players.clock import stopped

SOCKET_VARIABLE = "LAB_DEBUGGER"
QUIT = b"q"


class _Debugger(pdb.Pdb):
    def __init__(self, address: str) -> None:
        # Given streams, it reads whole lines, and so never changes the terminal's mode.
        super().__init__(stdin=sys.stdin, stdout=sys.stdout, nosigint=True, skip=["players._harness.*"])
        self._address = address

    def interaction(self, frame: FrameType | None, traceback: TracebackType | None) -> None:
        with stopped(), socket.socket(socket.AF_UNIX) as lab:
            lab.connect(self._address)
            _, (keyboard, screen), _, _ = socket.recv_fds(lab, 1, 2)  # once no other policy has them
            with os.fdopen(keyboard) as self.stdin, os.fdopen(screen, "w", buffering=1) as self.stdout:
                super().interaction(frame, traceback)
            self.stdout = sys.stdout
            if self.quitting:
                lab.sendall(QUIT)
                with suppress(OSError):
                    lab.recv(1)  # The lab ends this process meanwhile.


def set_trace(*_: object, **__: object) -> None:
    caller = sys._getframe(1)
    if address := os.environ.get(SOCKET_VARIABLE):
        _debugger(address).set_trace(caller)
    else:
        _say_once(f"{caller.f_code.co_filename}, line {caller.f_lineno}")


@cache
def _debugger(address: str) -> _Debugger:
    return _Debugger(address)


@cache
def _say_once(place: str) -> None:
    print(f"{place}: breakpoint() was skipped. It stops only under `lab match` on a terminal.", file=sys.stderr)
