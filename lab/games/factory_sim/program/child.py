"""The program's process. Its `world` is a proxy that sends each call to the lab."""

import signal
import traceback
from collections.abc import Callable
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

from evolve import sandbox

from lab.process.channel import Channel
from lab.process.child import exit_with_parent, socket_to_parent
from lab.process.sandbox.lock import confine_or_report

_COUNTERS = ("refusals", "failures")
_LONGEST_ERROR = 2000  # characters


class _Stopped(Exception):
    """The lab has ended the scene. Programs have no `try`, so this unwinds them."""


class _EntityCopy(SimpleNamespace):
    def __hash__(self) -> int:  # type: ignore[override]
        return hash((self.kind, self.x, self.y))


class _WorldProxy:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel

    def __getattr__(self, name: str) -> Any:
        return self._call(name) if name in _COUNTERS else lambda *given, **named: self._call(name, *given, **named)

    def _call(self, name: str, /, *given: Any, **named: Any) -> Any:
        named = {key: _pack(value) for key, value in named.items()}
        self._channel.send({"call": name, "given": [_pack(value) for value in given], "named": named})
        answer, _ = self._channel.receive()
        if "stop" in answer:
            raise _Stopped(answer["stop"])
        value = answer["value"]
        if name == "entities":
            return [_EntityCopy(**{key: _unpack(field) for key, field in each.items()}) for each in value]
        return [tuple(tile) for tile in value] if name.endswith("_tiles") else _unpack(value)


def _pack(value: Any) -> Any:
    return {"entity": [value.row, value.kind, value.x, value.y]} if isinstance(value, _EntityCopy) else value


def _unpack(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value


def _run(source: str, world: _WorldProxy) -> str | None:
    """Run the program. Returns its error with the line number, or None."""
    try:
        build: Callable[[_WorldProxy], object] = sandbox.load(source)  # for each scene, so that no state carries over
        build(world)
    except Exception as error:
        lines = [
            line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == "<program>"
        ]
        what = str(error) if isinstance(error, _Stopped) else f"{type(error).__name__}: {error}".removesuffix(": ")
        return (f"line {lines[-1]}: {what}" if lines else what)[:_LONGEST_ERROR]
    return None


def serve(channel: Channel) -> None:
    setup, source = channel.receive()
    if setup["confined"] and not confine_or_report(channel):
        return
    exit_with_parent(channel.socket)
    channel.send({})
    while True:
        channel.receive()
        # Nothing handles this timer's signal, so it ends the process even during one long operation in C.
        signal.setitimer(signal.ITIMER_PROF, setup["seconds"])
        channel.send({"ended": _run(source, _WorldProxy(channel))})


if __name__ == "__main__":
    with suppress(EOFError):
        serve(Channel(socket_to_parent()))
