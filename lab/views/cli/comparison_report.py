"""What `lab compare` prints: each pair on stderr as it is counted, and the verdict on stdout."""

import json
import shlex
from collections import Counter
from collections.abc import Iterator

import msgspec

from lab.text import change, counted, number, plain
from lab.views.cli.progress import Reporter
from lab.views.text.standings import unearned_note
from tournament.config.model import Config
from tournament.events import Event, MatchFinished
from tournament.play.comparison import RAREST_FAILURE, Comparison
from tournament.statistics.sequential import seeds_to_meet


class ComparisonReporter(Reporter):
    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self._failed_seeds: Counter[str] = Counter()

    def show(self, event: Event) -> None:
        if isinstance(event, MatchFinished):
            seats = zip(self._fixtures[event.match].players, event.seats, strict=True)
            self._failed_seeds.update(player.name for player, seat in seats if seat.policy_failures)
        super().show(event)

    def warn_of_failures(self) -> None:
        """A crash scores like any bad policy, so the verdict alone would hide it."""
        for name, seeds in self._failed_seeds.items():
            self._say(f"! {name} raised or exited on {counted(seeds, 'seed')}. The verdict counts those.", "yellow")

    def show_pair(self, so_far: Comparison) -> None:
        means = f"means {number(so_far.new_mean)} and {number(so_far.old_mean)}"
        record = f"higher {so_far.wins}, tied {so_far.ties}, lower {so_far.losses}"
        self._say(f"[{so_far.pairs}] {record}; {means}; evidence {so_far.progress:4.0%}")

    def _started(self) -> None:
        new, old = (player.name for player in self.plan.players)
        limit = counted(len(self.plan.matches), "seed")
        self._say(f"Comparing {new} with {old} on up to {limit}, on world {self.plan.world}, in {self.folder}", "bold")

    def _finished(self, event: MatchFinished) -> None:
        self._warn_if_unreliable(event)


def print_comparison(comparison: Comparison, format: str) -> None:
    if format == "json":
        print(json.dumps(msgspec.to_builtins(comparison), indent=2))
    else:
        print(plain("\n".join(_explain(comparison))))


def _explain(found: Comparison) -> Iterator[str]:
    new, old, seeds = found.new, found.old, counted(found.pairs, "seed")
    sure = f"Equal policies get such a verdict at most {found.alpha * 100:g}% of the time."
    yield {
        "better": f"better: {new} scores higher than {old} over {seeds}. {sure}",
        "worse": f"worse: {new} scores lower than {old} over {seeds}. {sure}",
        "same": f"same: {new} and {old} tied on every seed.",
        "undecided": f"undecided: {seeds} cannot tell whether {new} or {old} has the higher mean.",
        "failed": f"failed: {found.problem}",
    }[found.verdict]
    if found.verdict == "failed":
        return
    record = f"higher on {found.wins}, tied on {found.ties} and lower on {found.losses}"
    yield f"It was {record} of {seeds} of {found.task}, on world {found.world}."
    if found.new_mean is not None and found.old_mean is not None:
        gain = found.new_mean - found.old_mean
        share = f" ({gain / found.old_mean:+.1%})" if gain and found.old_mean > 0 else ""
        yield f"Its mean is {number(found.new_mean)} to {number(found.old_mean)}: {change(gain) or 0}{share}."
    yield from (unearned_note(name, items) for name, items in found.unearned.items())
    if found.problem:
        yield f"It does not pass: {found.problem}"
    enough = seeds_to_meet(RAREST_FAILURE, found.alpha)
    if found.verdict in ("better", "worse", "same") and found.pairs < enough:
        missed = f"{seeds} can miss a failure on up to {1 - found.alpha ** (1 / found.pairs):.0%} of seeds."
        yield f"{missed} For a gate, add --require: it plays {enough} or more."
    if found.faults:
        yield f"The host spoilt {counted(found.faults, 'pair')}, left out here."
    if found.verdict == "undecided":
        yield f"To play on, repeat the command with a higher --max-pairs and --out {shlex.quote(found.folder)}"
