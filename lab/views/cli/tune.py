"""The command that searches a policy's parameters."""

# ruff: noqa: B008 (the groups of flags are frozen)

from functools import partial
from typing import Annotated, Literal

from cyclopts import Parameter

from lab.views.cli.flags import ExecutorFlags, HostedConfig, MatchFlags, Out
from lab.views.cli.stopping import stoppable


@stoppable
async def tune(
    policy: Annotated[str, Parameter(help="A policy that calls param(). Values set in its name are held fixed.")],
    /,
    *,
    trials: Annotated[int, Parameter(help="Sets of values to try, the defaults included.")] = 30,
    seeds: Annotated[int, Parameter(help="Seeds for each trial that is not dropped early.")] = 4,
    max_pairs: Annotated[int, Parameter(help="The most seeds for confirming the best against the defaults.")] = 40,
    alpha: Annotated[float, Parameter(help="The chance of confirming a gain that is none.")] = 0.05,
    config: HostedConfig = None,
    setting: MatchFlags = MatchFlags(),
    seed: Annotated[int, Parameter(help="The search's first seed.")] = 1,
    format: Annotated[Literal["text", "json"], Parameter(help="How to print the outcome.")] = "text",
    out: Out = None,
    execution: ExecutorFlags = ExecutorFlags(),
) -> int:
    """Search a policy's parameters, confirm the best values on fresh seeds, and print the line to use."""

    async with execution.executor(seed) as executor:
        from lab.tools.tuning.request import TuningRequest
        from lab.views.cli.tuning_report import TuningReporter, print_tuning
        from tournament.play.runner import prepare_and_run

        flags = {**vars(setting), "seed": seed, "max_pairs": max_pairs, "config": config}
        request = TuningRequest.parse(policy, trials, seeds, alpha, flags, executor.game)
        from lab.tools.tuning.search import run_tuning  # only now is Optuna known to be there

        with TuningReporter(request.config, format) as reporter:
            run = partial(run_tuning, on_progress=reporter.show_tuning, request=request, jobs=execution.jobs)
            tuning, _ = await prepare_and_run(run, request.config, executor, out, reporter.show)
        reporter.warn_of_failures()
        reporter.say_work_done()
    print_tuning(tuning, format)
    found = tuning.confirmation
    return int(found is not None and (found.verdict == "failed" or found.faults > 0))
