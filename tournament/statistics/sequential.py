"""A test of "which of two scores higher on more seeds?" that stays valid however often it is looked at.

A gambler bets a fixed share of their wealth on one side of each pair. If the sides are equal the bets are
fair, and the chance that fair bets ever multiply wealth by k is at most 1/k (Ville's inequality).
"""

from math import ceil, log
from statistics import fmean
from typing import Literal

Verdict = Literal["better", "worse", "same", "undecided"]

_STAKES = (0.1, 0.3, 0.5, 0.7, 0.9)  # small stakes find a slight edge, and large ones find a clear edge soon
_RAREST_DIFFERENCE = 0.2  # "same" rules out differing on this share of seeds, or more


class BettingTest:
    def __init__(self, alpha: float) -> None:
        """`alpha` bounds the chance of "better" or "worse" between equals. Each side gets half of it."""
        self.wins = self.ties = self.losses = 0
        self._goal = 2 / alpha
        self._ties_for_same = ceil(log(alpha) / log(1 - _RAREST_DIFFERENCE))
        self._wealth = {stake * side: 1.0 for stake in _STAKES for side in (1, -1)}

    def add(self, difference: float) -> None:
        """Take one fresh pair. Pairs must come in an order that does not depend on their scores."""
        sign = (difference > 0) - (difference < 0)
        self.wins += sign > 0
        self.ties += sign == 0
        self.losses += sign < 0
        for stake in self._wealth:
            self._wealth[stake] *= 1 + stake * sign

    @property
    def verdict(self) -> Verdict:
        """Stop at the first that is not "undecided"."""
        if self._wealth_on(1) >= self._goal:
            return "better"
        if self._wealth_on(-1) >= self._goal:
            return "worse"
        return "same" if self.wins == self.losses == 0 and self.ties >= self._ties_for_same else "undecided"

    @property
    def progress(self) -> float:
        """How far the evidence has come towards a verdict, from 0 to 1. It can fall."""
        if self.wins == self.losses == 0:
            return min(1, self.ties / self._ties_for_same)
        return min(1, log(max(1, self._wealth_on(1), self._wealth_on(-1)), self._goal))

    def _wealth_on(self, side: int) -> float:
        return fmean(self._wealth[stake * side] for stake in _STAKES)
