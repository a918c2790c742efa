"""`lab run` and `lab match`. The game is entered before anything else is imported, to start up meanwhile."""

import asyncio
import signal
from collections.abc import Coroutine, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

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


async def play_tournament(files: Sequence[Path], out: Path | None, jobs: int | None, world: str | None) -> int:
    from lab.game.factorio import Factorio

    async with Factorio() as game:
        from lab.cli.inputs import Request
        from lab.cli.progress import Reporter
        from lab.cli.standings import print_standings
        from tournament.runner import run_tournament
        from tournament.store import claim

        request = Request.parse(files, out, world)
        config = request.load(game)
        with claim(request.out, config.name) as folder, Reporter(config) as reporter:
            ended = await run_tournament(config, game, folder, reporter.show, jobs=jobs)
        print_standings(reporter.plan, reporter.rows, "table")
        reporter.conclude(ended)
    return 1 if ended.faults or ended.unmet else 0


async def play_match(policies: Sequence[str], flags: Mapping[str, Any], out: Path | None, show: str) -> int:
    from lab.game.factorio import Factorio

    async with Factorio() as game:
        from lab.cli.inputs import match_config
        from lab.cli.match_report import MatchReporter
        from tournament.runner import run_tournament
        from tournament.store import claim

        config = match_config(policies, flags, game)
        with claim(out, "-vs-".join(player.name for player in config.players)) as folder:
            folder.feature(None)
            with MatchReporter(config, show) as reporter:
                ended = await run_tournament(config, game, folder, reporter.show, resume=False)
                if not ended.faults:
                    folder.feature(reporter.plan.matches[0].id)
        reporter.conclude(ended)
    return 1 if ended.faults else 0
