"""Opens the app as the command would, and uses it by keys alone."""

import asyncio
import json
from contextlib import asynccontextmanager

import pytest

from lab.tools.inputs import Request
from lab.views.cli.flags import ExecutorFlags
from lab.views.tui.app import LabApp
from lab.views.tui.launcher import Launcher
from lab.views.tui.replay import replay_board
from tests.tournament import counting
from tournament.play.executor import Local


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    def strips(self):
        return self.app.screen._compositor.render_strips()

    def screen(self):
        return "\n".join(strip.text for strip in self.strips())

    def notices(self):
        return "\n".join(notice.message for notice in self.app._notifications)

    async def press(self, *keys):
        await self.pilot.press(*keys)

    async def enters(self, text):
        await self.sees("Enter accepts")
        await self.pilot.press(*text, "enter")

    async def sees(self, *texts, without=None):
        def showing():
            shown = self.screen() + self.notices()
            return all(text in shown for text in texts) and not (without and without in shown)

        try:
            async with asyncio.timeout(60):
                while not showing():
                    await self.pilot.pause()
        except TimeoutError:
            pytest.fail(f"{texts} without {without!r} never appeared on\n{self.screen()}\n{self.notices()}")


@asynccontextmanager
async def using(app, size=(80, 24)):
    async with app.run_test(size=size) as pilot:
        try:
            yield User(pilot)
        finally:
            # Quitting stops workers and timers first. run_test alone takes the widgets away from under them.
            if app.is_running:
                app.exit()
            await app.task


def opened(*files, out=None, executor=None):
    launcher = Launcher(executor or ExecutorFlags().executor(), 1)
    return LabApp(launcher.open(Request.parse(files, out, {})), launcher)


def ready(folder, policies, head="", tail=""):
    """On the counting game, which needs no Factorio."""
    config = counting.write_config(folder, policies, head, tail)
    return opened(config, out=folder / "run", executor=Local(counting.Counting()))


async def stored(folder, policies, head=""):
    await counting.play(counting.write_config(folder, policies, head), folder / "run")
    return opened(folder / "run", executor=Local(counting.Counting()))


def league_replay():
    """Two seats of one name. The first builds a drill, which then runs out of fuel."""
    world = {"character": {"x": 3, "y": 3}, "belts": [[2.5, 0.5, 2], [3.5, 0.5, 4]]}
    steps = [
        {"step": 0, "code": "move_to(ore)", "output": "ok", "score": 4.0, "inventory": {"coal": 500}},
        {"step": 1, "code": "", "noop": True, "score": 6.0, "inventory": {"coal": 470}, "flows_output": {"stone": 77}},
    ]
    for step, status in zip(steps, ["working", "no_fuel"], strict=True):
        step.update(world, entities=[["burner-mining-drill", 0, 0, 4, status, 2, 2]])
    rival = [{"step": 0, "code": "win()", "score": 9.0, "entities": [["stone-furnace", 5, 5, 0, "working", 2, 2]]}]
    return {
        "format": "cogame-factorio-replay",
        "version": 1,
        "task": {"key": "open_play"},
        "map": {"resources": [["stone", -2, 0, 100]], "water": [[-5, 2, 3]], "trees": [[6, 6]]},
        "seats": [
            {"slot": 0, "name": "bot", "final_score": 6.0, "steps": steps},
            {"slot": 1, "name": "bot", "final_score": 9.0, "steps": rival},
        ],
        "result": {"end_reason": "steps_cap"},
    }


def written(folder, replay):
    (path := folder / "replay.json").write_text(json.dumps(replay))
    return path


def replaying(folder, replay):
    return LabApp(replay_board(written(folder, replay)), Launcher(ExecutorFlags().executor(), 1))
