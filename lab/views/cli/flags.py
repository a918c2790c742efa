"""The flags that several commands share."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter
from cyclopts.validators import Number

if TYPE_CHECKING:
    from tournament.play.executor import Executor

_WORLDS = "embedded, docker, docker:IMAGE, or HOST:PORT,... of running servers."

Out = Annotated[Path | None, Parameter(help="The run folder; the same one resumes. Default: a new one under ./runs.")]
Calls = Annotated[int | None, Parameter(help="The most calls to models in the whole run. Default: 600.")]
Tokens = Annotated[int | None, Parameter(help="The most tokens of models in the whole run. Default: 20 million.")]
HostedConfig = Annotated[
    Path | None,
    Parameter(help="Take this config's task, rules and conditions, or its hosted game and partners."),
]
Conditions = Annotated[
    str | None,
    Parameter(help="The costs and failures of the league's server: league (the default), rough, ideal or a TOML file."),
]
Unconfined = Annotated[bool, Parameter(help="Run programs with all your rights. Only for policies that you trust.")]
Fresh = Annotated[bool, Parameter(help="Simulate every step: neither use nor fill the cache of steps.")]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class ExecutorFlags:
    jobs: Annotated[
        int | None,
        Parameter(help="Matches to play at once. Default: sized to the machine or cluster.", validator=Number(gte=1)),
    ] = None
    cluster: Annotated[str | None, Parameter(help="Play on the Dask scheduler at this address.")] = None
    unconfined: Unconfined = False
    fresh: Fresh = False

    def executor(self, first_seed: int = 0) -> "Executor":
        from lab.games.registry import AllGames
        from tournament.play.executor import executor_for

        return executor_for(AllGames(self.unconfined, self.fresh, first_seed), self.cluster)


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Overrides:
    task: Annotated[str | None, Parameter(help="One task, in place of the config's.")] = None
    steps: Annotated[int | None, Parameter(help="Steps for each seat. Default: the config's, else 30.")] = None
    rounds: Annotated[int | None, Parameter(help="Seeds to play each match on. Default: the config's.")] = None
    variant: Annotated[
        str | None, Parameter(help="A league variant, in place of the config's tasks and seats: such as solo.")
    ] = None
    world: Annotated[
        str | None, Parameter(help=f"{_WORLDS} Default: the config's, else COGAME_FACTORIO_SERVERS, else embedded.")
    ] = None
    conditions: Conditions = None
    max_model_calls: Calls = None
    max_model_tokens: Tokens = None


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class MatchFlags:
    task: Annotated[str | None, Parameter(help="The task, which also picks the game. Default: open_play.")] = None
    steps: Annotated[int | None, Parameter(help="Steps for each seat. Default: 30.")] = None
    split: Annotated[str | None, Parameter(help="Of a task with scenes: train (the default), val or holdout.")] = None
    mode: Annotated[str | None, Parameter(help="Of a task with scenes: tools (the default), or program.")] = None
    clock: Annotated[str | None, Parameter(help="league (the default), or paused while policies think.")] = None
    conditions: Conditions = None
    world: Annotated[str | None, Parameter(help=f"{_WORLDS} Default: COGAME_FACTORIO_SERVERS, else embedded.")] = None
    max_model_calls: Calls = None
    max_model_tokens: Tokens = None
