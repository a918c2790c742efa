"""The lab's handle on one seat."""

import asyncio
import json
import socket
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import asdict, replace
from typing import Any, Self

import msgspec

from lab.process import channel
from lab.process.forks import ForkedChild
from lab.seat.edits import Edit
from lab.seat.types import Briefing, FinalOutcome, SeatLost, SeatSpec, Server, StepOutcome

_UNPAUSE_SECONDS = 0.5  # short, since Ctrl-C waits for it


class Seat:
    """One seat's world and programs. Await one call at a time; any of them may raise `SeatLost`.

    Cancelling a call closes the seat, since its world is then in the middle of a step.
    """

    briefing: Briefing
    opening: StepOutcome  # the world before any step; its observation is that of step 0
    programs_run_again: int  # by its start or its latest tries: the last so many, whose variables had no copy

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, host: ForkedChild):
        self._reader, self._writer, self._host = reader, writer, host
        self._paused_server: Server | None = None

    async def run(self, code: str, think_seconds: int = 0) -> StepOutcome:
        """Run a program that the policy took `think_seconds` (whole seconds, rounded down) to send."""
        return await self._step({"do": "run", "seconds": think_seconds}, code)

    async def skip(self, seconds: int = 0) -> StepOutcome:
        """Let a noop step pass, which the game waited `seconds` (whole seconds, rounded down) for."""
        return await self._step({"do": "skip", "seconds": seconds})

    async def edit(self, edit: Edit) -> StepOutcome:
        """On the embedded engine. After an outcome with `error` the edit may be half made, so drop the seat."""
        return await self._step({"do": "edit"}, msgspec.json.encode(edit).decode())

    async def try_all(self, programs: Sequence[str], think_seconds: int, jobs: int) -> list[StepOutcome | None]:
        """What each would give as the next step, but for its scene and its observation's entities and text.

        The host forks for this, and stays as it is. None stands for a program that it could not try.
        """
        request = {"do": "try", "seconds": think_seconds, "jobs": jobs}
        reply, _ = await self._ask(request, json.dumps(list(programs)).encode())
        self.programs_run_again = reply["programs_run_again"]
        if not reply["can_try"]:
            return [None] * len(programs)
        answers = [await self._ask(None) for _ in programs]
        return [_outcome(fields, body) if fields else None for fields, body in answers]

    async def finish(self) -> FinalOutcome:
        """Score the seat, with the holdout verification in a throughput task."""
        reply, _ = await self._ask({"do": "finish"})
        self._paused_server = None  # the host has resumed it
        return FinalOutcome(**reply)

    async def save(self) -> bytes | None:
        """The seat as it is now, for `ForkServer.open_seat`. None if it holds something that a save cannot."""
        _, save = await self._ask({"do": "save"})
        return save or None

    def close(self) -> None:
        """End the seat's processes at once, even in the middle of a program. Closing twice is harmless."""
        self._writer.close()
        self._host.release()
        server, self._paused_server = self._paused_server, None
        if server:
            _unpause(server)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()

    @classmethod
    async def _start(cls, requests: socket.socket) -> Self:
        try:
            host = ForkedChild(requests, requests.fileno())
        except OSError as error:
            raise SeatLost(f"the fork server could not start a seat: {error}") from None
        try:
            return cls(*await asyncio.open_unix_connection(sock=host.socket), host)
        except asyncio.CancelledError:
            host.release()
            raise

    async def _open(
        self, spec: SeatSpec, saveable: bool, save: bytes | None, api_docs: str, lab_map: dict[str, Any]
    ) -> None:
        task, _ = await self._ask({"spec": asdict(spec), "saveable": saveable}, save or b"")
        self._paused_server = spec.server if spec.clock == "paused" else None
        self.programs_run_again = task.pop("programs_run_again")
        self.briefing = Briefing(**task, api_docs=api_docs, map=lab_map)
        self.opening = replace(await self._step({"do": "open"}), run_seconds=0.0)

    async def _step(self, request: channel.Message, code: str = "") -> StepOutcome:
        began = time.monotonic()
        reply, body = await self._ask(request, code.encode(errors="surrogatepass"))
        return _outcome(reply | {"run_seconds": time.monotonic() - began}, body)

    async def _ask(self, request: channel.Message | None, body: bytes = b"") -> tuple[channel.Message, bytes]:
        """Send the request, if any, and wait for the next message."""
        if self._writer.is_closing():
            raise SeatLost("the seat is closed")
        try:
            if request:
                self._writer.write(channel.frame(json.dumps(request).encode(), body))
            head, text = await channel.read_frame(self._reader)
        except (EOFError, OSError):
            self.close()
            raise SeatLost("the seat's host process ended") from None
        except asyncio.CancelledError:
            self.close()
            raise
        reply = json.loads(head.decode())
        if "failure" in reply or "crashed" in reply:
            self.close()
            raise SeatLost(reply.get("failure") or f"the seat's host failed:\n{text.decode(errors='replace')}")
        return reply, text


def _outcome(fields: channel.Message, body: bytes) -> StepOutcome:
    scene, _, observation = body.decode(errors="surrogatepass").partition("\n")
    return StepOutcome(scene_json=scene, observation_json=observation, **fields)


def _unpause(server: Server) -> None:
    """For a seat that ends early. The server outlives it, and may already be gone."""
    from factorio_rcon import RCONBaseError, RCONClient

    address = (server.host, server.port, server.password)
    with suppress(RCONBaseError), closing(RCONClient(*address, timeout=_UNPAUSE_SECONDS)) as client:
        client.send_command("/sc game.tick_paused = false")
