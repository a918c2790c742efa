"""Ranks players by mean score."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import permutations
from math import inf, isclose
from statistics import fmean
from typing import Any

from tournament.events import MatchFaulted, MatchFinished
from tournament.records import Fixture, HeadToHead, Plan, SeatOutcome, Standing, Usage
from tournament.statistics.inference import Inference, Samples

Scores = dict[str, dict[int, float]]  # by task and seed

# Fields of a Standing that are plain totals.
_MATCH_COUNTS = ("wins", "draws", "losses", "episodes", "unreliable", "faults")
_STEP_COUNTS = ("error_steps", "noop_steps", "fallback_steps", "policy_failures")


class Tally:
    """Standings that grow a match at a time, and do not depend on the order of the matches."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._players = {entrant.name: _Player() for entrant in plan.players}
        self._scheduled = Counter(entrant.name for fixture in plan.matches for entrant in fixture.players)
        self._sample_of = {
            fixture.id: number if plan.each_match_a_sample else fixture.seed
            for number, fixture in enumerate(plan.matches)
        }

    def count(self, fixture: Fixture, ending: MatchFinished | MatchFaulted) -> None:
        names = [entrant.name for entrant in fixture.players]
        if isinstance(ending, MatchFaulted):
            for name in names:
                self._players[name].counts["faults"] += 1
            return
        scores = [seat.score for seat in ending.seats]
        for name, seat in zip(names, ending.seats, strict=True):
            self._players[name].add_episode(fixture.task, self._sample_of.get(fixture.id, fixture.seed), seat, scores)
        for (name, score), (rival, theirs) in permutations(zip(names, scores, strict=True), 2):
            self._players[name].add_head_to_head(rival, score, theirs)

    def samples(self) -> Samples:
        """Each ranked player's score on each seed that counts, once those seeds cover every task."""
        return {
            name: {seed: self._overall({task: tasks[task][seed] for task in tasks}) for seed in _in_all(tasks)}
            for name, tasks in self._counted().items()
            if len(tasks) == len(self._plan.references)
        }

    def rows(self, inference: Inference | None = None) -> tuple[Standing, ...]:
        """Best first. Equal means share a rank, and players with no score to compare come last."""
        counted = self._counted()
        ranks = _ranks({name: self._overall(_task_means(tasks)) for name, tasks in counted.items()})
        order = [*ranks, *(name for name in self._players if name not in ranks)]
        return tuple(
            self._row(name, ranks.get(name), counted.get(name, {}), inference or Inference()) for name in order
        )

    def _counted(self) -> dict[str, Scores]:
        """The scores that players are ranked on: those of the tasks and seeds that all of them have played."""
        played = {name: player.scores for name, player in self._players.items() if player.scores}
        # Where each match is a sample of its own, players cannot have the same ones.
        return played if self._plan.each_match_a_sample else _shared_scores(played, self._plan.references)

    def _overall(self, tasks: Mapping[str, float]) -> float:
        references = self._plan.references
        return fmean([mean / references[task] if len(references) > 1 else mean for task, mean in tasks.items()])

    def _row(self, name: str, rank: int | None, scores: Scores, inference: Inference) -> Standing:
        player, tasks = self._players[name], _task_means(scores)
        counts, asked = player.counts, max(1, player.counts["steps"] + player.counts["noop_steps"])
        low, high = inference.intervals.get(name, (None, None))
        usage = player.usage or Usage()
        totals: dict[str, Any] = {count: counts[count] for count in (*_MATCH_COUNTS, *_STEP_COUNTS)}
        return Standing(
            rank=rank,
            name=name,
            mean=self._overall(tasks) if tasks else None,
            ci_low=low,
            ci_high=high,
            not_apart_from=tuple(inference.not_apart[name]) if name in inference.not_apart else None,
            seeds=min(map(len, scores.values()), default=0),
            error_rate=counts["error_steps"] / asked,
            strike_rate=counts["noop_steps"] / asked,
            fallback_rate=counts["fallback_steps"] / asked,
            tasks=tasks,
            versus={rival: player.versus[rival] for rival in self._players if rival in player.versus},
            world=self._plan.world,
            model_calls=usage.calls,
            input_tokens=usage.input_tokens,
            cached_tokens=usage.cached_tokens,
            output_tokens=usage.output_tokens,
            never_asked=player.usage is not None and not usage.calls,
            unearned=dict(sorted(player.unearned.items(), key=lambda each: (-each[1], each[0]))),
            unplayed=max(0, self._scheduled[name] - counts["episodes"] - counts["faults"]),
            **totals,
        )


class _Player:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.usage: Usage | None = None
        self.versus: dict[str, HeadToHead] = {}
        self.unearned: Counter[str] = Counter()
        self.scores: Scores = {}
        self._episodes: dict[tuple[str, int], list[float]] = defaultdict(list)

    def add_episode(self, task: str, seed: int, seat: SeatOutcome, scores: Sequence[float]) -> None:
        # On one seed a policy may replay the same episode against each opponent: that is one sample.
        repeats = self._episodes[task, seed]
        repeats.append(seat.score)
        self.scores.setdefault(task, {})[seed] = fmean(repeats)
        self.unearned.update(seat.unearned)
        self.counts["episodes"] += 1
        self.counts["unreliable"] += seat.unreliable is not None
        for count in ("steps", *_STEP_COUNTS):
            self.counts[count] += getattr(seat, count)
        if seat.usage is not None:
            self.usage = (self.usage or Usage()) + seat.usage
        if len(scores) > 1:
            self.counts[_result(seat.score, scores)] += 1

    def add_head_to_head(self, rival: str, ours: float, theirs: float) -> None:
        before = self.versus.get(rival, HeadToHead())
        self.versus[rival] = HeadToHead(
            before.wins + (ours > theirs), before.draws + (ours == theirs), before.losses + (ours < theirs)
        )


def _shared_scores(played: Mapping[str, Scores], tasks: Collection[str]) -> dict[str, Scores]:
    """Whole seeds if there are any. A player who shares nothing with those who have played more is left out."""
    shared: dict[str, set[int]] = {}
    ranked: set[str] = set()
    for name, scores in sorted(played.items(), key=lambda each: -sum(map(len, each[1].values()))):
        left = {task: scores.get(task, {}).keys() & seeds for task, seeds in (shared or scores).items()}
        if any(left.values()):
            shared, ranked = left, ranked | {name}
    whole_seeds = _in_all({task: shared.get(task, ()) for task in tasks})
    counted = {task: seeds for task in tasks if (seeds := whole_seeds or shared.get(task))}
    return {
        name: {task: {seed: scores[task][seed] for seed in seeds} for task, seeds in counted.items()}
        for name, scores in played.items()
        if name in ranked
    }


def _task_means(scores: Scores) -> dict[str, float]:
    return {task: fmean(seeds.values()) for task, seeds in scores.items()}


def _in_all(tasks: Mapping[str, Iterable[int]]) -> list[int]:
    """The seeds that every task has."""
    return sorted(set.intersection(*map(set, tasks.values())))


def _result(score: float, scores: Sequence[float]) -> str:
    """Which count a seat adds to: the best score wins, or draws if it is shared."""
    if score < max(scores):
        return "losses"
    return "wins" if scores.count(score) == 1 else "draws"


def _ranks(means: Mapping[str, float]) -> dict[str, int]:
    ranks: dict[str, int] = {}
    rank, above = 0, inf
    for place, name in enumerate(sorted(means, key=lambda name: -means[name]), 1):
        if not isclose(means[name], above, rel_tol=1e-12):
            rank, above = place, means[name]
        ranks[name] = rank
    return ranks
