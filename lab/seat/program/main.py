"""The program process's loop: run what the host sends, and say how it ended."""

import os
import random
import sys

import numpy.random
from fle.env import Position

from lab.seat.channel import Channel
from lab.seat.hooks import LabInstance
from lab.seat.program.link import HostLink
from lab.seat.program.simulated_time import simulated_time_module
from lab.seat.program.watchdog import Watchdog
from lab.seat.values import OUTPUT_LIMIT


def serve(channel: Channel, instance: LabInstance) -> None:
    setup, _ = channel.receive()
    link = HostLink(channel, setup["timeout_seconds"])
    watchdog = Watchdog(link, setup["timeout_seconds"])

    instance.use(link)
    instance.game_control._speed = setup["game_speed"]  # The host has told the world.
    random.seed(setup["seed"])
    numpy.random.seed(setup["seed"] % 2**32)
    sys.modules["time"] = simulated_time_module(link)
    os.register_at_fork(after_in_child=channel.close)

    while True:
        request, code = channel.receive()
        if request["position"]:
            instance.namespace.player_location = Position(**request["position"])
        link.begin(request["now"])
        with watchdog.watching():
            evaluation = instance.namespace._evaluate(code, link.report_line)
        link.end()
        result = {
            "do": "end",
            "raised": type(evaluation.failure).__name__ if evaluation.failure is not None else "",
            "timed_out": link.timed_out,
            "replaced_score": evaluation.replaced_score,
        }
        channel.send(result, evaluation.output[:OUTPUT_LIMIT])
