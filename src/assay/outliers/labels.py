"""What the other columns imply about a column of labels, and which of its labels are strays."""

import math
from dataclasses import dataclass

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay._runtime.lazy import lazy
from assay.outliers.trees import Candidates, Codes, Limits, Tree, commonest, places_among
from assay.outliers.verdict import Verdict

_MOST_CLASSES = 250
# Requiring a real gain keeps a few wrong cells from being given a leaf of their own.
_LIMITS = Limits(depth=math.inf, leaf=5, gain=2.0)
# A label is wrong if this share of like rows agree on another, and it has at most the second share.
_AGREEMENT, _RARITY = 0.97, 0.01
# It must also be this many times rarer there than elsewhere; the second figure holds if they do not agree.
_AVOIDED, _SHUNNED = 15.0, 100.0
# A stray label is on at most three rows, or one in 2,000, and every regular label is 25 times as common.
_STRAY_ROWS, _STRAY_SHARE, _STRAY_GAP = 3, 0.0005, 25.0


@dataclass(frozen=True, eq=False)
class LabelExpectation:
    """A tree, with `counts[node, class]`. Class 0 is any label that is not among `levels`."""

    tree: Tree
    levels: Floats
    counts: Ints

    @classmethod
    def of(cls, among: Candidates, codes: Floats) -> "LabelExpectation":
        """The expectation of a column. Each split parts its node's commonest label from the others."""
        rows = np.flatnonzero(~np.isnan(codes))
        levels = commonest(codes[rows], _MOST_CLASSES)
        classes = places_among(levels, codes)

        def is_commonest(own: Ints) -> Floats:
            found = classes[own]
            return np.asarray(found == np.bincount(found, minlength=2)[1:].argmax() + 1, np.float64)

        tree, reached = Tree.grow(among, rows, is_commonest, _LIMITS)
        counts = [np.bincount(classes[own], minlength=len(levels) + 1) for own in reached]
        return cls(tree, levels, np.array(counts))

    @property
    def used(self) -> Ints:
        """The columns whose bins it reads."""
        return self.tree.used

    @property
    def informed(self) -> bool:
        """Whether other columns tell anything."""
        return len(self.counts) > 1

    @property
    def greatest_surprise(self) -> float:
        """The most that any label could surprise."""
        return float(self._table.max())

    def surprises(self, codes: Codes, labels: Floats) -> Floats:
        """The surprise of each of `labels`, given its row's bins."""
        return np.asarray(self._table[self.tree(codes), places_among(self.levels, labels)])

    def __call__(self, codes: Codes, labels: Floats) -> Verdict:
        """The verdict on `labels`, given their rows' bins."""
        nodes, classes = self.tree(codes), places_among(self.levels, labels)
        overall = (self.counts[0] + 0.5) / self.counts[0].sum()
        shares = (self.counts + overall) / (self.counts.sum(axis=1, keepdims=True) + 1)
        usual = self.levels[self.counts[:, 1:].argmax(axis=1)]
        surprises = self._table[nodes, classes]
        # In a small leaf, the share of an exception overstates its chance.
        costs = np.maximum(-np.log(shares[nodes, classes]), -math.log(_RARITY) * surprises * (surprises > 1))
        return Verdict(surprises, usual[nodes], costs)

    @lazy
    def _table(self) -> Floats:
        return np.maximum(self._contradictions(), self._strays())

    def _contradictions(self) -> Floats:
        """By node and class: the surprise of a label that is common elsewhere and rare here."""
        sizes, seen = self.counts.sum(axis=1, keepdims=True), np.maximum(self.counts, 1)
        most = self.counts[:, 1:].max(axis=1, keepdims=True)
        avoidance = np.maximum(sizes * self.counts[0] / sizes[0] / seen, 1)
        needed = np.where(most >= _AGREEMENT * sizes, _AVOIDED, _SHUNNED)
        rare = (self.counts * (self.counts <= _RARITY * sizes)).sum(axis=1, keepdims=True)
        # A leaf that holds nearly all of its usual label marks a rule. Any other may be a mere tendency.
        exclusive = most >= 0.9 * self.counts[0, 1 + self.counts[:, 1:].argmax(axis=1), None]
        rarity = np.log(np.maximum(seen, rare) / sizes) / np.log(np.where(exclusive, _RARITY, _RARITY / 4))
        alone = np.minimum(rarity, np.log(avoidance) / np.log(needed))
        few = (
            (self.counts <= np.maximum(1, sizes // 12)) & (most >= 0.8 * sizes) & (self.counts[0] > 3 * seen)
        )
        surprises = np.maximum(alone, few * self._lawfulness())
        surprises[self.tree.columns >= 0] = surprises[:, 0] = 0
        return np.asarray(surprises)

    def _lawfulness(self) -> float:
        """The surprise of any exception, if the leaves together all but decide the label.

        That speaks for a leaf too small to speak for itself, such as one city's rows about their country.
        """
        leaves, whole = self.counts[self.tree.columns < 0], self.counts[0]
        exceptions = leaves.sum() - leaves[:, 1:].max(axis=1).sum() + 1
        if whole.sum() - whole.max() < _AVOIDED * exceptions:
            return 0.0
        return math.log(exceptions / leaves.sum()) / math.log(1 - _AGREEMENT)

    def _strays(self) -> Floats:
        """By class: the surprise of a label that is far rarer than every regular one."""
        counts = self.counts[0]
        rare = counts <= max(_STRAY_ROWS, _STRAY_SHARE * counts.sum())
        if rare.all() or not rare[0] or counts[rare].sum() > max(1, 2 * _RARITY * counts.sum()):
            return np.zeros(len(counts))
        gaps = counts[~rare].min() / np.maximum(counts, 1) / _STRAY_GAP
        # In a yes-or-no column, a rare yes is no stray.
        stray = rare & (gaps > 1) & ((counts == 0) | (len(self.levels) > 2))
        return np.where(stray, 1 + np.log(gaps) / math.log(_STRAY_GAP), 0)

    def is_stray(self, label: float) -> bool:
        """Whether a label is odd whatever the rest of its row holds."""
        return bool(self._strays()[places_among(self.levels, np.array([label]))[0]])
