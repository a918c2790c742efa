"""The commands that play. Each enters the game before it imports anything else, so that FLE loads meanwhile."""

import asyncio
import signal
from collections.abc import Coroutine, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from lab.views.cli.flags import ExecutorFlags

if TYPE_CHECKING:
    from tournament.config.model import Config
    from tournament.play.comparison import Comparison, Requirement

T = TypeVar("T")


def until_stopped(work: Coroutine[Any, Any, T]) -> T:
    """Run `work`. Ctrl-C, SIGTERM and a closed terminal all cancel it, so that it cleans up first."""
    received: list[int] = []

    async def supervised() -> T:
        task = asyncio.ensure_future(work)

        def stop(number: int) -> None:
            if not received:  # a second Ctrl-C must not cut the clean-up short
                task.cancel()
            received.append(number)

        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                asyncio.get_running_loop().add_signal_handler(number, stop, number)
        return await task

    try:
        return asyncio.run(supervised())
    except asyncio.CancelledError:
        raise SystemExit(128 + received[0]) from None


def _title(config: "Config") -> str:
    from lab.text import run_title

    return run_title(config.name, [player.name for player in config.players])


async def play_tournament(
    inputs: Sequence[str], out: Path | None, flags: Mapping[str, Any], hosting: ExecutorFlags
) -> int:
    async with hosting.executor() as executor:
        from lab.tools.inputs import Request
        from lab.views.cli.progress import Reporter
        from lab.views.text.tables import print_standings
        from tournament.play.runner import prepare_and_run, run_tournament

        request = Request.parse(inputs, out, flags)
        config = request.load(executor.game)
        with Reporter(config) as reporter:
            run = partial(run_tournament, jobs=hosting.jobs)
            ended, _ = await prepare_and_run(run, config, executor, request.out, reporter.show)
        print_standings(reporter.plan, reporter.rows)
        reporter.conclude(ended)
    return 1 if ended.faults or ended.unmet else 0


async def play_match(
    policies: Sequence[str], out: Path | None, flags: Mapping[str, Any], hosting: ExecutorFlags, show: str
) -> int:
    async with hosting.executor() as executor:
        from lab.tools.inputs import match_config
        from lab.views.cli.debugger import lending_terminal
        from lab.views.cli.match_report import MatchReporter
        from tournament.play.runner import prepare_and_run, run_match

        config = match_config(policies, flags, executor.game)
        with MatchReporter(config, show) as reporter:
            async with lending_terminal(reporter.make_way_for_debugger):
                ended, _ = await prepare_and_run(run_match, config, executor, out, reporter.show, _title(config))
        reporter.conclude(ended)
    return 1 if ended.faults else 0


async def play_comparison(
    new: str,
    old: str,
    out: Path | None,
    flags: Mapping[str, Any],
    hosting: ExecutorFlags,
    alpha: float,
    require: "Requirement | None",
) -> "Comparison":
    async with hosting.executor() as executor:
        from lab.tools.inputs import comparison_config
        from lab.views.cli.comparison_report import ComparisonReporter
        from tournament.play.comparison import least_pairs, run_comparison
        from tournament.play.runner import prepare_and_run

        config = comparison_config(new, old, alpha, flags, executor.game)
        least_pairs(require, alpha, config.rounds)  # refuses before a folder is made
        with ComparisonReporter(config) as reporter:
            run = partial(run_comparison, on_pair=reporter.show_pair, alpha=alpha, require=require, jobs=hosting.jobs)
            found, _ = await prepare_and_run(run, config, executor, out, reporter.show, _title(config))
        reporter.warn_of_failures()
        reporter.say_work_done()
    return found
