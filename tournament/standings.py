"""Ranks players by mean score, and checks a config's expectations against the ranking."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import fsum, inf, isclose
from typing import TYPE_CHECKING

from tournament.events import MatchFaulted, MatchFinished
from tournament.records import Fixture, Plan, Standing

if TYPE_CHECKING:
    from tournament.config import Expectation


class Tally:
    """Standings that grow a match at a time, and do not depend on the order of the matches."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)
        self._scores: dict[tuple[str, str], dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))

    def count(self, fixture: Fixture, ending: MatchFinished | MatchFaulted) -> None:
        if isinstance(ending, MatchFaulted):
            for entrant in fixture.players:
                self._counts[entrant.name]["faults"] += 1
            return
        seats = ending.seats
        scores = [seat.score for seat in seats]
        for entrant, seat in zip(fixture.players, seats, strict=True):
            self._scores[entrant.name, fixture.task][fixture.seed].append(seat.score)
            counts = self._counts[entrant.name]
            counts["episodes"] += 1
            counts["error_steps"] += seat.error_steps
            counts["noop_steps"] += seat.noop_steps
            counts["policy_failures"] += seat.policy_failures
            counts["unreliable"] += seat.unreliable is not None
            if len(seats) > 1:
                counts[_verdict(seat.score, scores)] += 1

    def rows(self) -> tuple[Standing, ...]:
        """Best first. Equal means share a rank, and players with no score yet come last."""
        tasks = {entrant.name: self._task_means(entrant.name) for entrant in self._plan.players}
        means = {name: self._overall(scores) for name, scores in tasks.items() if scores}
        ranks: dict[str, int] = {}
        rank, above = 0, inf
        for place, name in enumerate(sorted(means, key=lambda name: -means[name]), 1):
            if not isclose(means[name], above, rel_tol=1e-12):
                rank, above = place, means[name]
            ranks[name] = rank
        order = [*ranks, *(name for name in tasks if name not in ranks)]
        return tuple(self._row(name, ranks.get(name), means.get(name), tasks[name]) for name in order)

    def _task_means(self, name: str) -> dict[str, float]:
        # On one seed a policy may replay the same episode against each opponent: that is one sample.
        return {
            task: _mean([_mean(scores) for scores in by_seed.values()])
            for task in self._plan.references
            if (by_seed := self._scores[name, task])
        }

    def _overall(self, tasks: dict[str, float]) -> float:
        references = self._plan.references
        return _mean([mean / references[task] if len(references) > 1 else mean for task, mean in tasks.items()])

    def _row(self, name: str, rank: int | None, mean: float | None, tasks: dict[str, float]) -> Standing:
        counts = self._counts[name]
        return Standing(
            rank=rank,
            name=name,
            mean=mean,
            wins=counts["wins"],
            draws=counts["draws"],
            losses=counts["losses"],
            episodes=counts["episodes"],
            seeds=len({seed for task in tasks for seed in self._scores[name, task]}),
            error_steps=counts["error_steps"],
            noop_steps=counts["noop_steps"],
            policy_failures=counts["policy_failures"],
            unreliable=counts["unreliable"],
            faults=counts["faults"],
            tasks=tasks,
            world=self._plan.world,
        )


def _verdict(score: float, scores: Sequence[float]) -> str:
    """Which count a seat adds to: the best score wins, or draws if it is shared."""
    if score < max(scores):
        return "losses"
    return "wins" if scores.count(score) == 1 else "draws"


def unmet(expectations: Iterable["Expectation"], rows: Sequence[Standing]) -> Iterator[str]:
    """A message for each expectation that the standings do not bear out."""
    by_name = {row.name: row for row in rows}
    for expected in expectations:
        row = by_name[expected.player]
        if row.mean is None or row.rank is None:
            yield f"{row.name} has no scored match to check."
            continue
        if expected.beats is not None:
            rival = by_name[expected.beats]
            if rival.rank is None:
                yield f"{row.name} should beat {rival.name}, which has no scored match."
            elif row.rank >= rival.rank:
                yield f"{row.name} should beat {rival.name}, but its mean is {row.mean:g} to {rival.mean:g}."
        if expected.min_score is not None and row.mean < expected.min_score:
            yield f"{row.name} should reach {expected.min_score:g}, but its mean is {row.mean:g}."
        if (limit := expected.max_error_steps) is not None and row.error_steps > limit:
            yield f"{row.name} should have at most {limit} error steps, but has {row.error_steps}."


def _mean(values: Sequence[float]) -> float:
    return fsum(values) / len(values)
