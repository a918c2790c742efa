"""How sure the standings are: an interval for each mean, and which players cannot be told apart.

Neither method assumes that scores are bell-shaped, since a policy that fails on some seeds has two far-apart scores.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import combinations
from math import ceil, comb, hypot, isclose, log2
from statistics import NormalDist, fmean

from msgspec import Struct

from tournament.digest import digest

ALPHA = 0.05
SEEDS_FOR_INTERVAL = 5  # fewer may all miss a high score that half of all seeds give

_METHOD = 2  # raise it with any change of method, so that stored results are worked out again
_MOST_EXACT_SEEDS = 64
_SIZE_LEVELS = 32  # differences are rounded up to this many sizes, which keeps the exact test quick

Samples = Mapping[str, Mapping[int, float]]  # each player's score on each seed
Pair = tuple[str, str]


class Inference(Struct, frozen=True):
    """statistics.json."""

    samples: str = ""  # a digest of the method and of what it was applied to
    intervals: dict[str, tuple[float, float]] = {}
    not_apart: dict[str, list[str]] = {}

    def is_of(self, samples: Samples) -> bool:
        return self.samples == digest([_METHOD, samples])


def infer(samples: Samples) -> Inference:
    """A player has no entry where its seeds are too few to say anything."""
    played = {name: scores for name, scores in samples.items() if scores}
    intervals = {
        name: _interval(list(scores.values()))
        for name, scores in played.items()
        if len(scores) >= SEEDS_FOR_INTERVAL and any(scores.values())  # zeros give no scale to a score not yet seen
    }
    tested = [name for name, scores in played.items() if len(scores) >= seeds_to_tell_apart(len(played))]
    apart = _holm({(a, b): _p_value(played[a], played[b]) for a, b in combinations(tested, 2)})
    apart |= {(b, a) for a, b in apart}
    not_apart = {name: [rival for rival in played if rival != name and (name, rival) not in apart] for name in tested}
    return Inference(digest([_METHOD, samples]), intervals, not_apart)


def seeds_to_tell_apart(players: int) -> int:
    """With fewer, a player could be ahead on every seed and that might still be luck."""
    return ceil(log2(2 * max(1, comb(players, 2)) / ALPHA))


def _interval(scores: Sequence[float]) -> tuple[float, float]:
    """Each end allows for a score that no seed has shown: 0, or one beyond the others by as much as they spread."""
    least, most = min(scores), max(scores)
    lowest = 0 if least >= 0 else least - (most - least)
    highest = 0 if most <= 0 else most + (most - least)
    return _mean_quantile([*scores, lowest], ALPHA / 2), _mean_quantile([*scores, highest], 1 - ALPHA / 2)


def _mean_quantile(values: Sequence[float], level: float) -> float:
    """Of the mean under uniformly random weights, by the beta distribution of the same range, mean and variance."""
    from scipy.special import betaincinv

    least, spread = min(values), max(values) - min(values)
    if not spread:
        return least
    shares = [(value - least) / spread for value in values]
    mean = fmean(shares)
    variance = fmean((share - mean) ** 2 for share in shares) / (len(values) + 1)
    size = mean * (1 - mean) / variance - 1
    return least + spread * float(betaincinv(mean * size, (1 - mean) * size, level))


def _p_value(ours: Mapping[int, float], theirs: Mapping[int, float]) -> float:
    """The chance of so large a gap over the shared seeds, if each seed's difference could as well have either sign."""
    pairs = [(score, theirs[seed]) for seed, score in ours.items() if seed in theirs]
    # Averaging leaves rounding errors, which are no evidence however regular they are.
    differences = [a - b for a, b in pairs if not isclose(a, b, rel_tol=1e-12)]
    if not differences:
        return 1
    largest = max(map(abs, differences))
    sizes = [ceil(abs(difference) / largest * _SIZE_LEVELS) for difference in differences]
    ahead = sum(size for size, difference in zip(sizes, differences, strict=True) if difference > 0)
    smaller_side = min(ahead, sum(sizes) - ahead)
    if len(sizes) > _MOST_EXACT_SEEDS:  # the normal approximation, with a continuity correction
        return 2 * NormalDist(sum(sizes) / 2, hypot(*sizes) / 2).cdf(smaller_side + min(sizes) / 2)
    return 2 * _chance_of_at_most(smaller_side, tuple(sorted(sizes)))


@lru_cache(maxsize=1024)
def _chance_of_at_most(total: int, sizes: tuple[int, ...]) -> float:
    """For the sum of `sizes`, when a coin decides whether each is included."""
    ways = [1] + [0] * total  # to reach each sum
    for size in sizes:
        ways[size:] = [without + with_it for without, with_it in zip(ways[size:], ways, strict=False)]
    return sum(ways) / (1 << len(sizes))


def _holm(p_values: Mapping[Pair, float]) -> set[Pair]:
    """The pairs that differ, with a chance of at most ALPHA that any of these claims is false."""
    apart: set[Pair] = set()
    for pair in sorted(p_values, key=p_values.__getitem__):
        if p_values[pair] > ALPHA / (len(p_values) - len(apart)):
            break
        apart.add(pair)
    return apart
