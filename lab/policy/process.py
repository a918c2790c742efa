"""A policy's process, held through a warden."""

import asyncio
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from lab.process import subreaper

SUBREAPER = Path(subreaper.__file__)
PIPE_BYTES = 2**16


class PolicyProcess:
    def __init__(
        self, command: list[str], cwd: Path, environment: dict[str, str], on_output: Callable[[bytes], None]
    ) -> None:
        # Not asyncio's subprocesses: cancelled at the wrong moment, they would kill the warden alone.
        # A session of its own keeps Ctrl-C, and a kill of the lab's process group, away from it too.
        self._warden = subprocess.Popen(
            [sys.executable, "-I", "-S", str(SUBREAPER), *command],
            cwd=cwd,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        assert self._warden.stdin and self._warden.stdout and self._warden.stderr
        self.pid = self._warden.pid
        self._leash = self._warden.stdin
        self._status, self._output = self._warden.stdout.fileno(), self._warden.stderr.fileno()
        self._on_output = on_output
        self.returncode = 0  # once it has exited; negative for a signal
        self.exited = asyncio.Event()

        self._loop = asyncio.get_running_loop()
        os.set_blocking(self._output, False)
        self._loop.add_reader(self._output, self.read_output)
        self._loop.add_reader(self._status, self._collect)

    def read_output(self) -> None:
        """Pass on all that it has written so far."""
        if self.exited.is_set():
            return
        with suppress(BlockingIOError):
            if data := os.read(self._output, PIPE_BYTES):
                self._on_output(data)

    async def kill(self) -> None:
        """End it and whatever it started. That happens even if this call is cancelled."""
        self._leash.close()
        await self.exited.wait()

    def _collect(self) -> None:
        status = os.read(self._status, PIPE_BYTES)
        self.read_output()
        self._loop.remove_reader(self._status)
        self._loop.remove_reader(self._output)
        with self._warden:  # closes the pipes and reaps it: the status is its last act
            pass
        self.returncode = int(status) if status else self._warden.returncode
        self.exited.set()
