"""Plans one electric factory from its product's recipes, builds it, and lets it run.

Step 0 asks the game for the recipes. The next few steps build what `players.engineer.planner` made of them.
From then on nothing is touched: drills feed the boilers, and the product goes into chests or tanks.
"""

import re
from collections.abc import Iterator
from math import ceil

from players import fle_helpers as H
from players.client import Json, Policy, main_for
from players.engineer import Infeasible, chores, recipes
from players.engineer.planner import plan
from players.engineer.workshop import CRAFTABLE

OPEN_PLAY_PRODUCT = "logistic-science-pack"  # the score pays well for goods of many ingredients
STEP_SHARE = 0.95  # of the game time that a step may take

# A throughput task scores only the final rate. That is steady once the belts have filled, and running the factory
# for longer would only fill its chests.
WARM_UP_MINUTES, STORAGE_MINUTES = 45, 90


class EngineerPolicy(Policy):
    def __init__(self) -> None:
        self.script = self.play()
        self.sent = ""

    def on_welcome(self, welcome: Json) -> None:
        episode = welcome["episode"]
        self.game_speed = episode["game_speed"]
        self.step_seconds = ceil(episode["program_timeout_seconds"] * self.game_speed * STEP_SHARE)
        if goal := re.search("Create an automatic (.+?) factory", welcome["task"]["goal_description"]):
            self.product = goal[1].replace(" ", "-")
            self.running_minutes, self.storage_minutes = WARM_UP_MINUTES, STORAGE_MINUTES
        else:
            self.product = OPEN_PLAY_PRODUCT
            self.running_minutes = self.storage_minutes = ceil(episode["max_steps"] * self.step_seconds / 60)

    def program(self, step: int, observation: Json) -> str:
        # Each program builds on the one before, so one that did not reach the game is sent again.
        if self.sent in ("", H.get_in(observation, "last_program", "code")):
            self.observation = observation
            self.sent = next(self.script, "pass")
        return self.sent

    def play(self) -> Iterator[str]:
        """The episode's programs. After each `yield`, `self.observation` shows what came of it."""
        yield recipes.research([self.product, *CRAFTABLE])
        cookbook = recipes.read_cookbook(H.last_output(self.observation))
        try:
            factory = plan(self.product, cookbook, H.inventory(self.observation), self.storage_minutes)
        except Infeasible as obstacle:
            yield f'print("No factory for {self.product}: {obstacle}")'
            return
        yield from chores.programs(factory, self.step_seconds, self.game_speed)
        wait = f"sleep({self.step_seconds})"
        yield from [wait] * ceil(self.running_minutes * 60 / self.step_seconds)
        while H.score(self.observation) < factory.rate / 2:  # a small factory with long belts is slow to fill them
            yield wait


if __name__ == "__main__":
    main_for(EngineerPolicy)
