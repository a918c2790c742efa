"""The `[rules]` table of these tasks."""

from typing import Annotated, Any, Literal, get_args

from pydantic import Field

from lab.games.factory_sim import BELT, LINE, TASKS
from lab.games.rules import Positive, StrictTable, parse_table
from tournament.errors import ConfigError, choose

Split = Literal["train", "val", "holdout"]
Mode = Literal["tools", "program"]

BUDGETS = {LINE: 600, BELT: 2500}
TRAIN_SCENES = 100_000  # the scenes after these are `val`


class SimRules(StrictTable):
    split: Split = "train"
    mode: Mode = "tools"
    game_notes: bool = True
    decision_budget: dict[str, Annotated[int, Field(ge=1, le=10_000)]] = BUDGETS
    max_steps: Annotated[int, Field(ge=1, le=20_000)] = 2000  # tool calls
    max_turns: Annotated[int, Field(ge=1, le=20_000)] = 800
    step_deadline_seconds: Positive = 300.0  # for one reply of a model
    scenes: Annotated[int, Field(ge=1, le=256)] = 16  # in a batch, in program mode
    program_timeout_seconds: Annotated[float, Field(ge=0.01, le=3600)] = 5.0  # processor time, for each scene

    def scene_numbers(self, seed: int) -> range:
        """The scenes of the match with this seed."""
        size = self.scenes if self.mode == "program" else 1
        return range(seed * size, (seed + 1) * size)


def parse_rules(table: dict[str, Any]) -> SimRules:
    resolved = {**table, "decision_budget": _budgets(table.get("decision_budget", {}))}
    for key, choices in (("split", Split), ("mode", Mode)):
        if isinstance(table.get(key), str):
            resolved[key] = choose(f"rules.{key}", key, table[key], get_args(choices))
    return parse_table(SimRules, resolved)


def _budgets(given: object) -> dict[str, Any]:
    """One number is every task's budget, and a table names the tasks whose budget it changes."""
    if not isinstance(given, dict):
        return dict.fromkeys(TASKS, given)
    return BUDGETS | {choose("rules.decision_budget", "task", task, TASKS): budget for task, budget in given.items()}


def check_seeds(rules: SimRules, first: int, rounds: int) -> None:
    """Refuse `train` seeds that would reach the scenes of `val`."""
    if rules.split == "train" and (last := rules.scene_numbers(first + rounds - 1)[-1]) >= TRAIN_SCENES:
        problem = f"that reaches scene {last:,}, and train ends at {TRAIN_SCENES - 1:,}."
        raise ConfigError("seed", f"{problem} Use a lower seed or fewer rounds.")
