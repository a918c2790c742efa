"""The `builder` baseline. It plays through the tools, and knows only what their replies show."""

from contextlib import suppress

from lab.games.factory_sim import BELT, LINE
from lab.games.factory_sim.builder.belt import build_belt_line
from lab.games.factory_sim.builder.character import Call, CannotBuild
from lab.games.factory_sim.builder.line import build_smelting_line

_BUILDS = {LINE: build_smelting_line, BELT: build_belt_line}


def play_builder(task: str, call: Call) -> None:
    with suppress(CannotBuild):
        _BUILDS[task](call)
    call("finish", {})
