"""Plans one electric factory from its product's recipes, builds it, and lets it run.

Step 0 asks the game for the recipes. The next few steps build what `players.engineer.planner` made of them.
From then on nothing is touched: drills feed the boilers, and the product goes into chests or tanks.
"""

import re
from collections.abc import Iterator

from players import fle_helpers as H
from players.client import Json, Policy, main_for
from players.engineer import Infeasible, chores, recipes
from players.engineer.planner import plan
from players.engineer.workshop import CRAFTABLE

OPEN_PLAY_PRODUCT = "logistic-science-pack"  # the score pays most for goods of many ingredients
STEP_SHARE = 0.95  # of the game time that a step may take

# A throughput task scores only the final rate. That is steady once the belts have filled, and running the factory
# for longer would only fill its chests.
WARM_UP_MINUTES, STORAGE_MINUTES = 45, 90


class EngineerPolicy(Policy):
    def __init__(self) -> None:
        self.script: Iterator[str] | None = None

    def on_welcome(self, welcome: Json) -> None:
        episode = welcome["episode"]
        self.step_seconds = int(episode["program_timeout_seconds"] * episode["game_speed"] * STEP_SHARE)
        if goal := re.search("Create an automatic (.+?) factory", welcome["task"]["goal_description"]):
            self.product = goal[1].replace(" ", "-")
            self.running_minutes, self.storage_minutes = WARM_UP_MINUTES, STORAGE_MINUTES
        else:
            self.product = OPEN_PLAY_PRODUCT
            self.running_minutes = self.storage_minutes = episode["max_steps"] * self.step_seconds / 60

    def program(self, step: int, observation: Json) -> str:
        if self.script is None:
            research = recipes.research([self.product, *CRAFTABLE])
            if H.get_in(observation, "last_program", "code") != research:
                return research
            self.script = self.build_and_run(
                recipes.read_cookbook(H.last_output(observation)), H.inventory(observation)
            )
        return next(self.script, "pass")

    def build_and_run(self, cookbook: recipes.Cookbook, inventory: dict[str, int]) -> Iterator[str]:
        try:
            factory = plan(self.product, cookbook, inventory, self.storage_minutes)
        except Infeasible as obstacle:
            yield f"print({f'No factory for {self.product}: {obstacle}'!r})"
            return
        yield from chores.programs(factory, self.step_seconds)
        for _ in range(0, int(self.running_minutes * 60), self.step_seconds):
            yield f"sleep({self.step_seconds})"


if __name__ == "__main__":
    main_for(EngineerPolicy)
