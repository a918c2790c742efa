"""`lab mcp`."""

import asyncio
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from cyclopts.validators import Number

from lab.games.factory_sim import LINE, TASKS, require
from tournament.errors import ConfigError, LabError, choose


def mcp(
    *,
    task: Annotated[str, Parameter(help=f"{' or '.join(TASKS)}.")] = LINE,
    split: Annotated[str, Parameter(help="train, val, or holdout for a final evaluation.")] = "train",
    seed: Annotated[int, Parameter(help="The scene's number in its split.", validator=Number(gte=0, lt=2**32))] = 0,
    decision_budget: Annotated[int | None, Parameter(help="Default: the task's own, 600 or 2,500.")] = None,
    game_notes: Annotated[bool, Parameter(help="Tell the model the mechanics.", negative="--no-game-notes")] = True,
    out: Annotated[Path | None, Parameter(help="Takes the rollout. Default: a new folder under ./runs.")] = None,
) -> int:
    """Serve one rollout of a factory-sim task to an MCP client, on stdio."""
    require("fsim", "mcp")
    from lab.games.factory_sim.game import FactorySim
    from tournament.config.model import Config, Player

    rules = {
        "split": split,
        "game_notes": game_notes,
        "decision_budget": {} if decision_budget is None else decision_budget,
    }
    try:
        tasks, stand_in = (choose("task", "task", task, TASKS),), Player(name="idle", baseline="idle")
        asked = Config(name="mcp", tasks=tasks, rounds=1, seats=1, seed=seed, rules=rules, players=(stand_in,))
        config = FactorySim().resolve(asked)
    except ConfigError as error:
        flag = error.key.removeprefix("rules.").partition(".")[0].replace("_", "-")
        raise LabError(f"--{flag}: {error.problem}") from None

    from lab.games.factory_sim.mcp_session import McpSession

    asyncio.run(McpSession(config).run(out))
    return 0
