"""What `breakpoint()` does in a policy that the lab started, which has no terminal of its own.

At each prompt it borrows that of `lab match`, over the socket named in LAB_DEBUGGER.
"""

import os
import pdb
import socket
import sys
import threading
from contextlib import ExitStack, suppress
from functools import cache
from types import FrameType, TracebackType

from players.clock import stopped

SOCKET_VARIABLE = "LAB_DEBUGGER"
QUIT = b"q"
_KEEP_SECONDS = 0.5  # after a prompt, so that another policy does not get the terminal between two `next` commands


class _Debugger(pdb.Pdb):
    def __init__(self, address: str) -> None:
        # Given streams, it reads whole lines, and so never changes the terminal's mode.
        super().__init__(stdin=sys.stdin, stdout=sys.stdout, nosigint=True, skip=["players._harness.*"])
        self._address = address
        self._borrowed = ExitStack()
        self._lab: socket.socket | None = None
        self._giving_back: threading.Timer | None = None

    def interaction(self, frame: FrameType | None, traceback: TracebackType | None) -> None:
        with stopped():
            lab = self._borrow_terminal()
            super().interaction(frame, traceback)
            if self.quitting:
                lab.sendall(QUIT)
                with suppress(OSError):
                    lab.recv(1)  # The lab ends this process meanwhile.
        self._giving_back = threading.Timer(_KEEP_SECONDS, self._give_back)
        self._giving_back.start()

    def _borrow_terminal(self) -> socket.socket:
        if self._giving_back:
            self._giving_back.cancel()
            self._giving_back.join()
        if self._lab is None:
            self._lab = self._borrowed.enter_context(socket.socket(socket.AF_UNIX))
            self._lab.connect(self._address)
            _, (keyboard, screen), _, _ = socket.recv_fds(self._lab, 1, 2)  # once no other policy has them
            self.stdin = self._borrowed.enter_context(os.fdopen(keyboard))
            self.stdout = self._borrowed.enter_context(os.fdopen(screen, "w", buffering=1))
        return self._lab

    def _give_back(self) -> None:
        self._lab, self.stdout = None, sys.stdout
        self._borrowed.close()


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
