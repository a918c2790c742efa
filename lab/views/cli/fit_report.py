"""`lab verify --fit`: writes the conditions that fit real servers' replays, and says how well they do."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from statistics import median

import tomli_w

from lab.replay.reader import read_replay
from lab.replay.schema import Replay
from lab.seat import LEAGUE, Conditions
from lab.text import counted, gain, plain, say
from lab.tools.replay_files import replay_files
from lab.tools.verify.fitting import Fit, TimedSeat, fit_conditions, is_comparable
from lab.tools.verify.rerun import SeatComparison, seat_spec
from lab.tools.verify.times import has_real_times
from lab.views.cli.verify_report import played_again
from tournament.errors import LabError

_WORLD = "embedded"
_SHORTEST_SECONDS = 0.1  # A step's error is a share of at least this.


async def report_fit(paths: Sequence[Path], out: Path, unconfined: bool) -> None:
    _check_destination(out)
    replays = {file: _timed_replay(file) for path in paths for _, file in replay_files(path)}

    async def play_all(conditions: Conditions) -> list[tuple[Replay, SeatComparison]]:
        return [
            (replay, seat)
            for file, replay in replays.items()
            for seat in await played_again(file, replay, _WORLD, conditions, unconfined)
        ]

    before = await play_all(LEAGUE)
    timed = [TimedSeat(seat.times, it.is_from_league, seat_spec(it, _WORLD).game_speed) for it, seat in before]
    fit = fit_conditions(timed, out.name)
    # Walks would fail in other places than they did there.
    after = await play_all(replace(fit.conditions, walk_failure_rate=0.0))
    summary = [
        f"Fitted to {counted(fit.steps, 'step')} of {counted(len(replays), 'replay')}, with 95% margins:",
        *_figures(fit, any(replay.is_from_league for replay in replays.values())),
        f"Under league, {_errors([seat for _, seat in before])}",
        f"Under these, {_errors([seat for _, seat in after])}",
    ]
    _write(out, fit.conditions, summary)
    print(plain("\n".join(summary)))
    say(f"Wrote {out}. Play under it with --conditions {out}")


def _check_destination(out: Path) -> None:
    if out.suffix.lower() != ".toml":
        raise LabError(f"--fit takes the file to write, such as fitted.toml, and not {out}.")
    if out.exists():
        raise LabError(f"--fit: {out} exists. Delete it, or choose another name.")
    if not out.parent.is_dir():
        raise LabError(f"--fit: there is no folder {out.parent}.")


def _timed_replay(file: Path) -> Replay:
    if not has_real_times(replay := read_replay(file)):
        raise LabError(f"{file} has no real server's times. Give replays from the league, or from --world docker.")
    return replay


def _figures(fit: Fit, has_league_replay: bool) -> Iterator[str]:
    for name in ("command_delay_ms", "python_factor", "lua_factor"):
        if name == "python_factor" and not has_league_replay:
            yield f"  {name:<18} left as it is: only the league's replays show its Python"
        else:
            yield f"  {name:<18} {getattr(fit.conditions, name):g} ± {fit.margins[name]:.2g}"
    low, high = fit.failure_rate_range
    seen = f"{fit.failed_walks:,} seen in {counted(fit.walks, 'walk')}"
    yield f"  walk_failure_rate  {fit.conditions.walk_failure_rate:g} ({low:.2g} to {high:.2g}): {seen}"


def _errors(seats: Sequence[SeatComparison]) -> str:
    steps = [step for seat in seats for step in seat.times if is_comparable(step)]
    errors = [abs(step.our_seconds - step.recorded) / max(step.recorded, _SHORTEST_SECONDS) for step in steps]
    times = f"a step's time is typically {median(errors):.1%} off, and at worst {max(errors):.1%}" if errors else ""
    score = gain(sum(seat.our_score for seat in seats), sum(seat.recorded_score for seat in seats))
    return f"{times or 'no step goes the same way'}. The scores differ from the recorded ones by {score}."


def _write(out: Path, conditions: Conditions, summary: Sequence[str]) -> None:
    table = {key: value for key, value in asdict(conditions).items() if key != "name"}
    try:
        with out.open("x", encoding="utf-8") as file:
            file.write("".join(f"# {line}\n" for line in summary) + tomli_w.dumps(table))
    except OSError as error:
        raise LabError(f"--fit: cannot write {out}: {error.strerror}.") from None
