"""How sure the standings are: an interval for each mean, and which players cannot be told apart."""

from collections.abc import Iterator, Mapping
from math import sqrt
from statistics import NormalDist, fmean, stdev

from msgspec import Struct

from tournament.digest import digest

ALPHA = 0.05
_LOWEST_KURTOSIS = -2  # excess kurtosis: that of a score with two equally likely values

Samples = Mapping[str, Mapping[int, float]]  # each player's score on each seed
Pair = tuple[str, str]


class Inference(Struct, frozen=True):
    """statistics.json."""

    samples: str  # a digest of what this was worked out from
    intervals: dict[str, tuple[float, float]]
    not_apart: dict[str, list[str]]

    def is_of(self, samples: Samples) -> bool:
        return self.samples == digest(samples)


def infer(samples: Samples) -> Inference:
    """Nothing can be said of a player with fewer than two seeds, so it has no entries and is apart from nobody."""
    enough = {name: scores for name, scores in samples.items() if len(scores) > 1}
    apart = _holm(dict(_paired_tests(enough))) if len(enough) > 1 else set()
    apart |= {(second, first) for first, second in apart}
    rivals = [name for name, scores in samples.items() if scores]
    return Inference(
        digest(samples),
        {name: _interval(list(scores.values())) for name, scores in enough.items()},
        {name: [rival for rival in rivals if rival != name and (name, rival) not in apart] for name in enough},
    )


def critical_value(seeds: int) -> float:
    """How many standard errors an interval reaches to each side: Student's t, on a tenth fewer degrees of freedom.

    Flat or two-humped scores often look alike on a few seeds, so their t has longer tails than Student's. These
    degrees of freedom make up for the lowest kurtosis that there is, to first order.
    docs/reference/statistics.md derives them.
    """
    from scipy.special import stdtrit

    z = NormalDist().inv_cdf(1 - ALPHA / 2)
    freedom = (seeds - 1) / (1 - _LOWEST_KURTOSIS * (z**2 - 3) / (3 * (z**2 + 1)))
    return float(stdtrit(freedom, 1 - ALPHA / 2))


def _interval(scores: list[float]) -> tuple[float, float]:
    mean = fmean(scores)
    margin = critical_value(len(scores)) * stdev(scores) / sqrt(len(scores))
    return mean - margin, mean + margin


def _paired_tests(samples: Samples) -> Iterator[tuple[Pair, float]]:
    """The p-value of each pair of players, from their differences on the seeds that both have played."""
    import numpy as np
    from scipy.special import stdtr

    names, seeds = list(samples), sorted({seed for scores in samples.values() for seed in scores})
    table = np.array([[scores.get(seed, np.nan) for seed in seeds] for scores in samples.values()])
    for row, name in enumerate(names):
        later = table[row + 1 :]
        # Averaging leaves rounding errors, which are no evidence however regular they are.
        differences = np.where(np.isclose(table[row], later, rtol=1e-12, atol=0), 0, table[row] - later)
        counts = np.isfinite(differences).sum(axis=1)
        with np.errstate(divide="ignore", invalid="ignore"):
            means = np.nansum(differences, axis=1) / counts
            variances = np.nansum((differences - means[:, None]) ** 2, axis=1) / (counts - 1)
            p_values = 2 * stdtr(counts - 1, -abs(means) / np.sqrt(variances / counts))
        # NaN comes of ties on every seed, or of fewer than two seeds in common.
        for rival, p_value in zip(names[row + 1 :], np.nan_to_num(p_values, nan=1.0).tolist(), strict=True):
            yield (name, rival), p_value


def _holm(p_values: Mapping[Pair, float]) -> set[Pair]:
    """The pairs that differ, with a chance of at most ALPHA that any of these claims is false."""
    apart: set[Pair] = set()
    for pair in sorted(p_values, key=p_values.__getitem__):
        if p_values[pair] > ALPHA / (len(p_values) - len(apart)):
            break
        apart.add(pair)
    return apart
