"""What `lab verify` prints: each step at which a replay, played again, turns out differently."""

from pathlib import Path

from rich.console import Console
from rich.progress import Progress
from rich.table import Table
from rich.text import Text

from lab.replay.reader import read_replay
from lab.replay.schema import Replay
from lab.seat import Conditions
from lab.text import counted, gain, plain, world_name
from lab.tools.replay_files import only_replay_file
from lab.tools.verify.rerun import (
    SeatComparison,
    StepComparison,
    chosen_conditions,
    chosen_world,
    is_from_another_engine,
    rerun,
)
from lab.views.text.tables import new_table
from lab.views.text.terminal import Terminal
from tournament.errors import ConfigError, LabError

_MOST_SHOWN = 8  # differences a step: once two factories part, nearly everything differs


async def played_again(
    path: Path, replay: Replay, world: str, conditions: Conditions | None, unconfined: bool
) -> list[SeatComparison]:
    stderr = Terminal(stderr=True)
    with Progress(console=stderr, transient=True, disable=not stderr.is_terminal) as progress:
        bar = progress.add_task("Playing again", total=sum(len(seat.steps) for seat in replay.seats))
        try:
            return await rerun(replay, world, conditions, not unconfined, lambda: progress.advance(bar))
        except ConfigError as error:
            raise LabError(f"{path}: {error}") from None


async def report_differences(
    path: Path, world: str | None, asked_conditions: str | None, everything: bool, unconfined: bool
) -> int:
    replay, world = read_replay(only_replay_file(path)), chosen_world(world)
    conditions = chosen_conditions(asked_conditions, replay, world)
    steps = sum(len(seat.steps) for seat in replay.seats)
    stdout = Terminal(highlight=False, soft_wrap=True)
    seats = await played_again(path, replay, world, conditions, unconfined)
    differing = [(slot, verdict) for slot, seat in enumerate(seats) for verdict in seat.steps if not verdict.is_same]
    for slot, verdict in differing:
        when = "the final score" if verdict.step is None else f"step {verdict.step}"
        stdout.print(Text(f"Seat {slot} ({plain(replay.seats[slot].name)}), {when}", "bold"))
        _print_differences(stdout, verdict, None if everything else _MOST_SHOWN)
    if any(seat.times for seat in seats):
        stdout.print(_times_table(seats))
    outcome = f"differences in {counted(len(differing), 'place')}" if differing else "no differences"
    again = world_name(world, conditions.name if conditions else "")
    summary = f"{counted(steps, 'step')} recorded on {replay.lab.world_name}, played again on {again}: {outcome}."
    stdout.print(Text(plain(summary), "bold"))
    if differing and is_from_another_engine(replay, world):
        stdout.print("Another version of the lab recorded it. The changelog says how the engine has changed.")
    return 1 if differing else 0


def _times_table(seats: list[SeatComparison]) -> Table:
    table = new_table(["Seat", "Step", "Recorded s", "Ours s", "Apart"])
    for slot, seat in enumerate(seats):
        for step in seat.steps:
            if times := step.times:
                seconds = (f"{each:.2f}" for each in (times.recorded, times.our_seconds))
                table.add_row(str(slot), str(step.step), *seconds, gain(times.our_seconds, times.recorded))
    return table


def _print_differences(console: Console, verdict: StepComparison, most: int | None) -> None:
    for refusal in verdict.refusals:
        console.print(Text(f"  {plain(refusal)}", "yellow"))
    for difference in verdict.differences[:most]:
        recorded, replayed = (plain(difference.recorded), "red"), (plain(difference.replayed), "green")
        if difference.subject == "output":
            console.print(Text.assemble("  output was: ", recorded, "\n         now: ", replayed))
        else:
            console.print(Text.assemble(f"  {plain(difference.subject)}: was ", recorded, ", now ", replayed))
    if most and len(verdict.differences) > most:
        console.print(Text(f"  and {len(verdict.differences) - most:,} more, which --all shows", "dim"))
