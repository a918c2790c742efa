"""A policy's process. It runs under a subreaper, which kills it and all that it started."""

from __future__ import annotations

import asyncio
import fcntl
import os
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING

from lab.policy.log import PolicyLog
from lab.policy.startup_timeout import CpuUse, cpu_use_of_tree
from lab.process import subreaper
from lab.process.child import Child

if TYPE_CHECKING:
    from lab.containers.policy import PolicyContainer
    from lab.policy.forking import ForkedSubreaper

PIPE_BYTES = 2**20  # so that a policy that prints is not blocked while the lab is busy or suspended


def under_subreaper(command: list[str], cwd: Path, env: Mapping[str, str], output: int | IO[bytes]) -> Child:
    return Child("-I", "-S", subreaper.__file__, *command, env=env, cwd=cwd, output=output)


class PolicyProcess:
    def __init__(
        self, start: Callable[[int], Child | ForkedSubreaper], log: PolicyLog, container: PolicyContainer | None = None
    ) -> None:
        """`start` is given the descriptor for the output, and returns the subreaper."""
        self._output, their_output = os.pipe()
        try:
            if sys.platform == "linux":
                with suppress(PermissionError):  # the user's allowance for pipes is used up
                    fcntl.fcntl(self._output, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
            self._child = start(their_output)
        except OSError:
            os.close(self._output)
            raise
        finally:
            os.close(their_output)
        self.log, self._container = log, container
        self.returncode = 0  # once it has exited; negative for a signal
        self.exited = asyncio.Event()

        self._loop = asyncio.get_running_loop()
        os.set_blocking(self._output, False)
        self._loop.add_reader(self._output, self.read_output)
        self._loop.add_reader(self._child.socket, self._collect_exit_code)

    def read_output(self) -> None:
        """Log all that it has written so far."""
        if self.exited.is_set():
            return
        with suppress(BlockingIOError):
            if data := os.read(self._output, PIPE_BYTES):
                self.log.write(data)

    async def cpu_use(self) -> CpuUse:
        if not self._container:
            return await asyncio.to_thread(cpu_use_of_tree, self._child.pid)
        seconds = await self._container.cpu_seconds()
        return CpuUse(seconds, queued=not seconds)

    async def kill(self) -> None:
        """End it and whatever it started. That happens even if this call is cancelled."""
        self._child.hang_up()
        await self.exited.wait()

    def _collect_exit_code(self) -> None:
        reported = self._child.socket.recv(16)
        self.read_output()
        self._loop.remove_reader(self._child.socket)
        self._loop.remove_reader(self._output)
        os.close(self._output)
        own_code = self._child.close()  # no wait: the subreaper exits right after its report
        self.returncode = int(reported) if reported else own_code
        self.exited.set()
