"""Ranks players by mean score."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import permutations
from math import inf, isclose
from statistics import fmean

from tournament.events import MatchFaulted, MatchFinished
from tournament.records import Fixture, HeadToHead, Plan, SeatOutcome, Standing, Usage
from tournament.statistics.inference import Inference, Samples


class Tally:
    """Standings that grow a match at a time, and do not depend on the order of the matches."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._players = {entrant.name: _Player() for entrant in plan.players}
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
            self._players[name].add_meeting(rival, score, theirs)

    def samples(self) -> Samples:
        """Each player's score on each seed on which it has played every task."""
        return {name: self._by_seed(player) for name, player in self._players.items()}

    def rows(self, inference: Inference | None = None) -> tuple[Standing, ...]:
        """Best first. Equal means share a rank, and players with no score yet come last."""
        tasks = {name: self._by_task(player) for name, player in self._players.items()}
        means = {name: self._overall(scores) for name, scores in tasks.items() if scores}
        ranks = _ranks(means)
        order = [*ranks, *(name for name in tasks if name not in ranks)]
        inference = inference or Inference("", {}, {})
        return tuple(self._row(name, ranks.get(name), means.get(name), tasks[name], inference) for name in order)

    def _by_task(self, player: "_Player") -> dict[str, float]:
        return {task: fmean(seeds.values()) for task in self._plan.references if (seeds := player.means[task])}

    def _by_seed(self, player: "_Player") -> dict[int, float]:
        tasks = {task: player.means[task] for task in self._plan.references}
        seeds = sorted(set.intersection(*map(set, tasks.values())))
        return {seed: self._overall({task: means[seed] for task, means in tasks.items()}) for seed in seeds}

    def _overall(self, tasks: Mapping[str, float]) -> float:
        references = self._plan.references
        return fmean([mean / references[task] if len(references) > 1 else mean for task, mean in tasks.items()])

    def _row(
        self, name: str, rank: int | None, mean: float | None, tasks: dict[str, float], inference: Inference
    ) -> Standing:
        player = self._players[name]
        counts, asked = player.counts, max(1, player.counts["steps"] + player.counts["noop_steps"])
        low, high = inference.intervals.get(name, (None, None))
        usage = player.usage or Usage()
        return Standing(
            rank=rank,
            name=name,
            mean=mean,
            ci_low=low,
            ci_high=high,
            not_apart_from=tuple(inference.not_apart[name]) if name in inference.not_apart else None,
            wins=counts["wins"],
            draws=counts["draws"],
            losses=counts["losses"],
            episodes=counts["episodes"],
            seeds=len(set().union(*player.means.values())),
            error_steps=counts["error_steps"],
            noop_steps=counts["noop_steps"],
            fallback_steps=counts["fallback_steps"],
            error_rate=counts["error_steps"] / asked,
            strike_rate=counts["noop_steps"] / asked,
            fallback_rate=counts["fallback_steps"] / asked,
            policy_failures=counts["policy_failures"],
            unreliable=counts["unreliable"],
            faults=counts["faults"],
            tasks=tasks,
            versus={rival: player.versus[rival] for rival in self._players if rival in player.versus},
            world=self._plan.world,
            model_calls=usage.calls,
            input_tokens=usage.input_tokens,
            cached_tokens=usage.cached_tokens,
            output_tokens=usage.output_tokens,
            never_asked=player.usage is not None and not usage.calls,
        )


class _Player:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.usage: Usage | None = None
        self.versus: dict[str, HeadToHead] = {}
        self.means: dict[str, dict[int, float]] = defaultdict(dict)  # by task and seed
        self._scores: dict[tuple[str, int], list[float]] = defaultdict(list)

    def add_episode(self, task: str, seed: int, seat: SeatOutcome, scores: Sequence[float]) -> None:
        # On one seed a policy may replay the same episode against each opponent: that is one sample.
        repeats = self._scores[task, seed]
        repeats.append(seat.score)
        self.means[task][seed] = fmean(repeats)
        self.counts["episodes"] += 1
        self.counts["unreliable"] += seat.unreliable is not None
        for count in ("steps", "error_steps", "noop_steps", "fallback_steps", "policy_failures"):
            self.counts[count] += getattr(seat, count)
        if seat.usage is not None:
            self.usage = (self.usage or Usage()) + seat.usage
        if len(scores) > 1:
            self.counts[_verdict(seat.score, scores)] += 1

    def add_meeting(self, rival: str, ours: float, theirs: float) -> None:
        before = self.versus.get(rival, HeadToHead())
        self.versus[rival] = HeadToHead(
            before.wins + (ours > theirs), before.draws + (ours == theirs), before.losses + (ours < theirs)
        )


def _verdict(score: float, scores: Sequence[float]) -> str:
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
