"""The program process's loop: run what the host sends, and say how it ended."""

import mmap
import os
import random
import sys

import numpy.random
from fle.env import Position

from lab.process.channel import Channel
from lab.process.sandbox.lock import confine_or_report
from lab.seat.patches import LabInstance
from lab.seat.program.link import HostLink
from lab.seat.program.simulated_time import simulated_time_module
from lab.seat.program.watchdog import Watchdog
from lab.seat.types import OUT_OF_MEMORY_EXIT_CODE, OUTPUT_LIMIT, WARNING_LIMIT

_LEAST_FREE_MEMORY = 32 << 20  # bytes


def serve(channel: Channel, instance: LabInstance) -> None:
    setup, _ = channel.receive()
    link = HostLink(channel, setup["timeout_seconds"])
    watchdog = Watchdog(link, setup["timeout_seconds"], setup["on_wall_clock"])

    instance.use(link)
    instance.game_control._speed = setup["game_speed"]  # The host has told the world.
    instance.fast, instance.initial_score = setup["fast"], setup["initial_score"]
    random.seed(setup["seed"])
    numpy.random.seed(setup["seed"] % 2**32)
    sys.modules["time"] = simulated_time_module(link)
    os.register_at_fork(after_in_child=channel.close)
    if setup["confined"] and not confine_or_report(channel):
        return
    channel.send({})

    fle_sleep = instance.namespace.sleep
    while True:
        request, code = channel.receive()
        if request["position"]:
            instance.namespace.player_location = Position(**request["position"])
        link.begin(request["now"])
        with watchdog.watching():
            evaluation = instance.namespace._evaluate(code, link.report_line)
        link.end()
        _exit_if_memory_is_full()
        result = {
            "do": "end",
            "raised": type(evaluation.failure).__name__ if evaluation.failure is not None else "",
            "timed_out": link.timed_out,
            "replaced_score": evaluation.replaced_score,
            "replaced_sleep": getattr(instance.namespace, "sleep", None) is not fle_sleep,
            "warnings": [warning[:WARNING_LIMIT] for warning in evaluation.warnings],
        }
        channel.send(result, evaluation.output[:OUTPUT_LIMIT])


def _exit_if_memory_is_full() -> None:
    """Otherwise the variables that one program left would make every later program fail."""
    try:
        mmap.mmap(-1, _LEAST_FREE_MEMORY).close()
    except (OSError, MemoryError):
        os._exit(OUT_OF_MEMORY_EXIT_CODE)
