"""`lab mcp`."""

import asyncio
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter
from cyclopts.validators import Number
from cyclopts.validators import Path as ExistingPath

from lab.games import factory_sim
from lab.seat import OPEN_PLAY, TASK_KEYS
from lab.views.cli.flags import Conditions, Unconfined
from tournament.errors import ConfigError, LabError, choose, how_to_install

if TYPE_CHECKING:
    from tournament.config.model import Config

_FLAG_OF_RULE = {"max_steps": "steps"}


def mcp(
    *,
    task: Annotated[
        str, Parameter(help=f"open_play, a throughput task, or factory-sim's {' or '.join(factory_sim.TASKS)}.")
    ] = OPEN_PLAY,
    seed: Annotated[int, Parameter(help="In factory-sim, the scene.", validator=Number(gte=0, lt=2**32))] = 0,
    steps: Annotated[int | None, Parameter(help="FLE's tasks: the number of programs. Default: 30.")] = None,
    forks: Annotated[bool, Parameter(help="FLE's tasks: offer tries and undo.", negative="--no-forks")] = True,
    project: Annotated[
        Path | None,
        Parameter(
            help="FLE's tasks: the folder whose functions the client may run. Default: the working folder.",
            validator=ExistingPath(exists=True, file_okay=False),
        ),
    ] = None,
    conditions: Conditions = None,
    split: Annotated[str | None, Parameter(help="factory-sim: train (the default), val or holdout.")] = None,
    decision_budget: Annotated[int | None, Parameter(help="factory-sim. Default: the task's, 600 or 2,500.")] = None,
    game_notes: Annotated[bool, Parameter(help="factory-sim: tell the mechanics.", negative="--no-game-notes")] = True,
    out: Annotated[Path | None, Parameter(help="Takes every episode. Default: a new folder under ./runs.")] = None,
    unconfined: Unconfined = False,
) -> None:
    """Let an MCP client play one episode of a task, on stdio."""
    from tournament.config.model import Config, Player

    given = {"max_steps": steps, "split": split, "decision_budget": decision_budget}
    rules = {key: value for key, value in given.items() if value is not None} | (
        {} if game_notes else {"game_notes": False}
    )
    try:
        task = choose("task", "task", task, (*TASK_KEYS, *factory_sim.TASKS))
        is_fle = task in TASK_KEYS
        if project and not is_fle:
            raise ConfigError("project", f"{task} runs no functions.")
        if foreign := [key for key in rules if (key == "max_steps") != is_fle]:
            raise ConfigError(foreign[0], f"{task} has no such setting. Name another task with --task.")
        stand_in = Player(name="idle", baseline="idle")
        asked = Config(name="mcp", tasks=(task,), rounds=1, seats=1, seed=seed, rules=rules, players=(stand_in,))
        asked = asked.model_copy(update={"conditions": conditions or ""})
        if not is_fle:
            _serve_rollout(asked, out)
        elif find_spec("mcp"):
            from lab.tools.workbench.agent.session import serve_episode

            # Some clients start a server in the home folder or the root, which is no one's project.
            project = project or (None if Path.home().resolve().is_relative_to(Path.cwd()) else Path.cwd())
            asyncio.run(serve_episode(asked, out, allow_forks=forks, confined=not unconfined, project=project))
        else:
            raise LabError(f"`lab mcp` needs the mcp extra. {how_to_install('mcp')}")
    except ConfigError as error:
        key = error.key.removeprefix("rules.").partition(".")[0]
        raise LabError(f"--{_FLAG_OF_RULE.get(key, key).replace('_', '-')}: {error.problem}") from None


def _serve_rollout(asked: "Config", out: Path | None) -> None:
    factory_sim.require("mcp")
    from lab.games.factory_sim.game import FactorySim
    from lab.games.factory_sim.mcp_episode import McpRollout
    from lab.games.mcp_server import McpSession

    config = FactorySim().resolve(asked)
    asyncio.run(McpSession(config, McpRollout(config), out).run())
