"""The classical scores of single columns, and the ranking that discounts what is already chosen."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay.data import Kind, Matrix
from assay.features.coded import Coded, in_parts
from assay.features.goal import Goal
from assay.features.links import Links, links_alone, parts_for
from assay.features.redundancy import share_told, standardised
from assay.measures.dependence import chi_square, cramers_v, information_gain
from assay.measures.impurity import entropy
from assay.quality.pairs import pearson, spread_rows
from assay.splits.counts import cross_table
from assay.splits.mdl import mdl_cuts

MEASURES = ("strength", "information_gain", "gain_ratio", "chi2", "correlation", "variance")
_BANDS, _FINE_PARTS = 5, 100
_EXACT_ROWS, _COMPARED_ROWS = 20_000, 10_000
_FEW_LEVELS, _MANY_LEVELS = 20, 250


class Filters:
    """The scores of a matrix's columns against a goal. Each is computed when it is first asked for."""

    def __init__(self, matrix: Matrix, goal: Goal) -> None:
        self.matrix, self.goal = matrix, goal

    @cached_property
    def coded(self) -> Coded:
        """The columns, cut without looking at the goal."""
        return Coded.of(self.matrix, parts_for(self.matrix.rows))

    @cached_property
    def links(self) -> Links:
        """Each column's strength and p-value."""
        return links_alone(self.coded, self.goal)

    def scores(self, measure: str) -> Floats:
        """One of `MEASURES` for each column."""
        if measure in OF_TABLES:
            return np.array([OF_TABLES[measure](table) for table in self._tables])
        if measure == "correlation":
            return np.array([self._correlation(at) for at in range(len(self.matrix.columns))])
        return variances(self.matrix) if measure == "variance" else self.links.strengths

    def order(self, scores: Floats) -> Ints:
        """The columns by the size of some scores. Strength breaks ties."""
        order = self.links.order
        return order[np.argsort(-np.abs(scores[order]), kind="stable")]

    def discounted(self, count: int) -> tuple[Ints, Floats]:
        """The order and scores of choosing `count` columns, each by its strength less what is said already.

        After Peng, Long and Ding (2005), but the largest overlap counts, not the mean, which lets copies in.
        """
        rows = spread_rows(self.matrix.rows, _COMPARED_ROWS)
        codes, sizes, ordered = np.take(self.coded.codes, rows, axis=1), self.coded.sizes, self.coded.ordered
        numbers = standardised(self.matrix.take(rows)) * ordered[:, None]
        scores, waiting, chosen = self.links.strengths.copy(), self.links.order.tolist(), []
        for _ in range(count):
            chosen.append(best := max(waiting, key=scores.__getitem__))
            waiting.remove(best)
            overlaps = (numbers @ numbers[best] / len(rows)) ** 2
            for other in (one for one in waiting if not (ordered[one] and ordered[best])):
                overlaps[other] = share_told(
                    cross_table(codes[best], codes[other], sizes[best], sizes[other])
                )
            fresh = self.links.strengths * (1 - overlaps).clip(0)
            scores[waiting] = np.minimum(scores, fresh)[waiting]
        return np.array(chosen + sorted(waiting, key=lambda one: -scores[one]), np.int64), scores

    @cached_property
    def bands(self) -> Ints:
        """Each row's class, or the band of its amount."""
        return self.goal.bands(_BANDS).astype(np.int64)

    @cached_property
    def _tables(self) -> list[Floats]:
        """Each column against the classes, with a last row for gaps. Numbers are cut where MDL says."""
        return [self.counted(self.groups(at)) for at in range(len(self.matrix.columns))]

    def counted(self, groups: Ints) -> Floats:
        """The table of some groups of the rows against the classes."""
        width = int(self.bands.max()) + 1
        counts = np.bincount(groups * width + self.bands, minlength=(int(groups.max()) + 1) * width)
        return counts.reshape(-1, width).astype(np.float64)

    def groups(self, at: int) -> Ints:
        """Each row's level in a column, or its interval."""
        column, values = self.matrix.columns[at], self.matrix.values[at]
        if column.categorical:
            # Labels that hardly repeat, as ids do, would fit any target perfectly.
            if len(column.levels) > np.clip(len(values) // 2, _FEW_LEVELS, _MANY_LEVELS):
                return np.array(self.coded.codes[at], np.int64)
            return np.array(np.nan_to_num(values, nan=len(column.levels)), np.int64)
        if len(values) <= _EXACT_ROWS:
            return _between(mdl_cuts(values, self.bands.astype(np.float64)), values)
        codes, size = in_parts(values, _FINE_PARTS)
        table = self.counted(codes.astype(np.int64))[: size - 1]
        parts, classes = np.indices(table.shape, np.float64).reshape(2, -1)
        return _between(mdl_cuts(parts, classes, table.ravel()), np.append(np.arange(size - 1), np.nan))[
            codes
        ]

    def _correlation(self, at: int) -> float:
        """Pearson's r where both sides have an order, the correlation ratio where one has, or Cramér's V."""
        values, goal = self.matrix.values[at], self.goal
        if self.matrix.columns[at].kind != Kind.NOMINAL:
            return (pearson(values, goal.values) or 0.0) if goal.ordered else _ratio(self.bands, values)
        groups = self.groups(at)
        return _ratio(groups, goal.values) if goal.numeric else cramers_v(self.counted(groups))


def variances(matrix: Matrix) -> Floats:
    """Each column's variance. That of labels is half the chance that two rows differ: p(1 - p) for two."""

    def variance(values: Floats, labels: bool) -> float:
        if labels:
            shares = np.bincount(np.nan_to_num(values + 1).astype(np.int64)) / len(values)
            return float(shares @ (1 - shares)) / 2
        known = values[~np.isnan(values)]
        with np.errstate(over="ignore"):
            return float(np.nan_to_num((known - known[0]).var())) if len(known) else 0.0

    pairs = zip(matrix.columns, matrix.values, strict=True)
    return np.array(
        [variance(values, column.kind in (Kind.NOMINAL, Kind.BINARY)) for column, values in pairs]
    )


def _between(cuts: Floats, values: Floats) -> Ints:
    return np.where(np.isnan(values), len(cuts) + 1, np.searchsorted(cuts, values, "right"))


def _ratio(groups: Ints, amounts: Floats) -> float:
    known = ~np.isnan(amounts)
    if not known.any() or not (extent := np.ptp(amounts[known])):
        return 0.0
    centred = (amounts[known] - amounts[known].mean()) / extent
    between = np.bincount(groups[known], centred) ** 2 / np.bincount(groups[known]).clip(1)
    return math.sqrt(between.sum() / (centred @ centred))


OF_TABLES: dict[str, Callable[[Floats], float]] = {
    "information_gain": information_gain,
    "gain_ratio": lambda table: information_gain(table) / (entropy(table.sum(axis=1)) or 1.0),
    "chi2": chi_square,
}
