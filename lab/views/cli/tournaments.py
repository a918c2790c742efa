"""The commands that play and rank policies.

Each imports what it needs when called, so that `lab` starts at once, and after entering the game, so that FLE loads
meanwhile.
"""

# ruff: noqa: B008 (the groups of flags are frozen)

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from lab.text import run_title
from lab.views.cli.flags import ExecutorFlags, Fresh, HostedConfig, MatchFlags, Out, Overrides, Unconfined
from lab.views.cli.stopping import stoppable

_POLICY = "a baseline's name, a .py file, a dotted module, image:TAG or prompt:TEXT"
_EXTRA_PLAYERS = "players to add: .py files, baselines, image:TAG or prompt:TEXT"


def tui(
    *inputs: Annotated[str, Parameter(help=f"A config, a run folder or a replay, and {_EXTRA_PLAYERS}.")],
    watch: Annotated[bool, Parameter(help="Play at once, and again whenever a policy or the config is saved.")] = False,
    out: Out = None,
    overrides: Overrides = Overrides(),
    execution: ExecutorFlags = ExecutorFlags(),
) -> int:
    """Open the app, ready to play the baselines or a config, or on a stored run or replay."""
    from lab.views.cli.open_app import open_app

    return open_app(inputs, out, overrides, execution, watch)


@stoppable
async def run(
    *inputs: Annotated[str, Parameter(help=f"A config or a run folder, and {_EXTRA_PLAYERS}.")],
    out: Out = None,
    overrides: Overrides = Overrides(),
    execution: ExecutorFlags = ExecutorFlags(),
) -> int:
    """Play a tournament and print its standings. With no config, the baselines play."""
    async with execution.executor() as executor:
        from lab.tools.inputs import Request
        from lab.views.cli.progress import Reporter
        from lab.views.text.tables import print_standings
        from tournament.play.runner import prepare_and_run, run_tournament

        request = Request.parse(inputs, out, vars(overrides))
        config = request.load(executor.game)
        with Reporter(config) as reporter:
            run = partial(run_tournament, jobs=execution.jobs)
            ended, _ = await prepare_and_run(run, config, executor, request.out, reporter.show)
        print_standings(reporter.plan, reporter.rows)
        reporter.conclude(ended)
    return 1 if ended.faults or ended.unmet else 0


@stoppable
async def match(
    *policies: Annotated[str, Parameter(help=f"One to four of: {_POLICY}.")],
    setting: MatchFlags = MatchFlags(),
    seed: Annotated[int, Parameter(help="Draws the timing luck; 0 is a quiet machine.")] = 0,
    out: Annotated[
        Path | None, Parameter(help="Takes results.json and replay.json. Default: a new folder under ./runs.")
    ] = None,
    show: Annotated[
        Literal["problems", "all", "none"], Parameter(help="Which steps to print with their code and output.")
    ] = "problems",
    unconfined: Unconfined = False,
    fresh: Fresh = False,
) -> int:
    """Play one episode, with a seat for each policy, and print its steps."""
    async with ExecutorFlags(unconfined=unconfined, fresh=fresh).executor(seed) as executor:
        from lab.tools.inputs import match_config
        from lab.views.cli.debugger import lending_terminal
        from lab.views.cli.match_report import MatchReporter
        from tournament.play.runner import prepare_and_run, run_match

        config = match_config(policies, {**vars(setting), "seed": seed}, executor.game)
        with MatchReporter(config, show) as reporter:
            async with lending_terminal(reporter.make_way_for_debugger):
                ended, _ = await prepare_and_run(run_match, config, executor, out, reporter.show, run_title(config))
        reporter.conclude(ended)
    return 1 if ended.faults else 0


@stoppable
async def compare(
    new: Annotated[str, Parameter(help=f"The policy to judge: {_POLICY}.")],
    old: Annotated[str, Parameter(help="The policy to judge it against.")],
    /,
    *,
    require: Annotated[
        Literal["not-worse", "better"] | None,
        Parameter(help="Make it a gate: what exit code 0 takes, on enough seeds to meet a failure on one in ten."),
    ] = None,
    max_pairs: Annotated[int, Parameter(help="Say undecided after this many seeds.")] = 100,
    alpha: Annotated[float, Parameter(help="The chance of a false verdict that you accept.")] = 0.05,
    config: HostedConfig = None,
    setting: MatchFlags = MatchFlags(),
    seed: Annotated[int, Parameter(help="The first pair's seed.")] = 1,
    format: Annotated[Literal["text", "json"], Parameter(help="How to print the verdict.")] = "text",
    out: Out = None,
    execution: ExecutorFlags = ExecutorFlags(),
) -> int:
    """Play two policies on fresh seeds until the new one proves better, worse or the same."""
    async with execution.executor(seed) as executor:
        from lab.tools.inputs import comparison_config
        from lab.views.cli.comparison_report import ComparisonReporter, print_comparison
        from tournament.play.comparison import least_pairs, run_comparison
        from tournament.play.runner import prepare_and_run

        flags = {**vars(setting), "seed": seed, "max_pairs": max_pairs, "config": config}
        resolved = comparison_config(new, old, alpha, flags, executor.game)
        least_pairs(require, alpha, resolved.rounds)  # refuses before a folder is made
        with ComparisonReporter(resolved, format) as reporter:
            run = partial(run_comparison, on_pair=reporter.show_pair, alpha=alpha, require=require, jobs=execution.jobs)
            found, _ = await prepare_and_run(run, resolved, executor, out, reporter.show, run_title(resolved))
        reporter.warn_of_failures()
        reporter.say_work_done()
    print_comparison(found, format)
    return 0 if found.passed else 1


def standings(
    run: Annotated[Path, Parameter(help="A run folder, finished or not.")],
    /,
    *,
    format: Annotated[Literal["table", "json", "csv", "markdown"], Parameter(help="How to print.")] = "table",
) -> None:
    """Print the standings of a stored run."""
    from lab.views.cli.standings import print_stored

    print_stored(run, format)
