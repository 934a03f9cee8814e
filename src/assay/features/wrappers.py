"""Searches among subsets of columns, each scored by a model (Kohavi and John, 1997)."""

import math
from collections.abc import Iterable
from functools import cache
from itertools import combinations

import numpy as np

from assay._runtime.errors import AssayError
from assay.features.judges import Judge, Subset

MOST_SUBSETS = 40_000
_BEYOND = 2
# The most columns that each search is given; the screening chooses among more.
SHORTLISTS = {"forward": 200, "stepwise": 200, "rfe": 200, "backward": 50}


class Search:
    """Finds `count` of `width` columns, or as many as are worth their price. `best` is by size."""

    def __init__(self, judge: Judge, width: int, count: int | None) -> None:
        self.judge, self.everything, self.count = judge, tuple(range(width)), count
        self.score = cache(judge.score)
        self.best: dict[int, Subset] = {}

    def run(self, method: str) -> Subset:
        """The subset that a method settles on."""
        check_size(method, len(self.everything), self.count)
        getattr(self, method)()
        if self.count:
            return self.best[self.count]
        price = self.judge.price(max(map(self.score, self.best.values())))
        return max(self.best.values(), key=lambda subset: self.score(subset) - price * len(subset))

    def forward(self, floating: bool = False) -> None:
        """Add the column that helps most, until there are enough or none helps."""
        chosen: Subset = ()
        # A column may show itself needless only once later ones have joined it.
        most = min(len(self.everything), self.count + _BEYOND * floating if self.count else math.inf)
        while len(chosen) < most:
            grown = self._top(tuple(sorted((*chosen, one))) for one in self.everything if one not in chosen)
            self._offer(grown)
            if chosen and not self.count and not self._worth(grown, chosen):
                return
            chosen = grown
            while floating and len(chosen) > 2 and self._offer(smaller := self._shrunk(chosen)):
                chosen = smaller

    def stepwise(self) -> None:
        """`forward`, dropping a column whenever that beats the best smaller subset (Pudil et al., 1994)."""
        self.forward(floating=True)

    def backward(self) -> None:
        """From all the columns, drop the one that is missed least."""
        chosen = self.best[len(self.everything)] = self.everything
        while len(chosen) > (self.count or 1):
            chosen = self.best[len(chosen) - 1] = self._shrunk(chosen)

    def rfe(self) -> None:
        """Drop the column that the model leans on least, and fit again (Guyon et al., 2002)."""
        chosen = self.best[len(self.everything)] = self.everything
        while len(chosen) > (self.count or 1):
            weakest = chosen[int(np.argmin(self.judge.importances(chosen)))]
            chosen = self.best[len(chosen) - 1] = tuple(one for one in chosen if one != weakest)

    def exhaustive(self) -> None:
        """Try every subset."""
        for size in [self.count] if self.count else range(1, len(self.everything) + 1):
            self.best[size] = self._top(combinations(self.everything, size))

    def _top(self, subsets: Iterable[Subset]) -> Subset:
        return max(subsets, key=self.score)

    def _shrunk(self, chosen: Subset) -> Subset:
        return self._top(combinations(chosen, len(chosen) - 1))

    def _worth(self, grown: Subset, chosen: Subset) -> bool:
        return self.score(grown) - self.score(chosen) > self.judge.price(self.score(grown))

    def _offer(self, subset: Subset) -> bool:
        """Note a subset if it is the best of its size so far, and say whether it is."""
        size = len(subset)
        if better := size not in self.best or self.score(subset) > self.score(self.best[size]):
            self.best[size] = subset
        return better


def check_size(method: str, width: int, count: int | None) -> None:
    """Stop a search that would try too many subsets."""
    if method == "exhaustive":
        tries = math.comb(width, count) if count else 2**width - 1
    else:
        tries = width * (width - (count or 0) if method in ("backward", "rfe") else count or 1)
    if tries > MOST_SUBSETS:
        advice = 'a smaller k, or the method "stepwise"' if method == "exhaustive" else 'a filter, or "lasso"'
        raise AssayError(
            f'the method "{method}" would try over {MOST_SUBSETS:,} subsets of {width:,} columns. '
            f"Use {advice}."
        )
