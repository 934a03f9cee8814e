"""Tests of whether a column has to do with the target: by itself, or given other columns."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from assay._runtime.arrays import Bytes, Floats, Ints
from assay._runtime.blocks import run_blocks, spans
from assay._runtime.kernel import kernel
from assay.features.coded import Coded, rank_scores
from assay.features.goal import Goal
from assay.measures.dependence import chi_square, column_totals, information_gain, used_shape
from assay.measures.impurity import total
from assay.splits.counts import cross_table

STEPS_PER_STRATUM = 1000
_MOST_BANDS = 10


class Links(NamedTuple):
    """For each column, a strength from 0 to 1, on the scale of a correlation, and a p-value."""

    strengths: Floats
    p_values: Floats

    @property
    def order(self) -> Ints:
        """The columns, strongest first."""
        return np.lexsort((self.p_values, -self.strengths))


def parts_for(rows: int) -> int:
    """The number of parts to cut a number into."""
    return int(np.clip(math.sqrt(rows) / 3, 5, 40))


def links_alone(coded: Coded, goal: Goal) -> Links:
    """Each column's link with the goal, in time linear in the cells."""
    bands = goal.bands(min(parts_for(len(goal.values)), _MOST_BANDS))
    width, goal_ordered = int(bands.max()) + 1, goal.ordered
    found = [
        _link(cross_table(codes, bands, size, width), ordered, goal_ordered)
        for codes, size, ordered in zip(coded.codes, coded.sizes, coded.ordered, strict=True)
    ]
    return Links(*np.array(found).reshape(-1, 2).T)


def _link(table: Floats, ordered: bool, goal_ordered: bool) -> tuple[float, float]:
    """The best of up to three tests: of any dependence, of unequal mean ranks, and of a trend."""
    pearson, likelihood, freedom = _evidence(table)
    if not freedom:
        return 0.0, 1.0
    sizes, totals = table.sum(axis=1), table.sum(axis=0)
    levels, classes = (count - 1 for count in used_shape(table))
    # A gap has no rank, and so stands in the middle.
    ranks = np.append(rank_scores(sizes[:-1]), 0.0)
    tests = [(pearson, freedom, classes)]
    if goal_ordered:
        sums = table @ rank_scores(totals)
        tests += [(sums**2 @ (1 / sizes.clip(1)), levels, 1)] * (classes > 1)
        tests += [((ranks @ sums) ** 2 / max(sizes[:-1].sum(), 1), 1, 1)] * bool(ordered and levels > 1)
    elif ordered and levels > 1:
        tests.append(((ranks @ table) ** 2 @ (1 / totals.clip(1)), classes, classes))
    # What chance gives, and one standard error more, is no strength.
    share = max((found - free - math.sqrt(2 * free)) / (sizes.sum() * most) for found, free, most in tests)
    p_value = min(chdtrc(free, min(found, likelihood)) for found, free, _ in tests)
    return math.sqrt(max(share, 0)), min(1.0, len(tests) * p_value)


def p_values_given(coded: Coded, strata: Coded, bands: Bytes, pairs: Ints, n_jobs: int | None) -> Floats:
    """For each pair of a column and a row of `strata`: is the column independent of `bands` within each?"""
    width = int(bands.max()) + 1

    def test(span: tuple[int, int]) -> Floats:
        some = np.ascontiguousarray(pairs[slice(*span)])
        return _within(coded.codes, coded.sizes, strata.codes, strata.sizes, bands, width, some)

    blocks = spans(len(pairs), len(bands) + STEPS_PER_STRATUM * float(strata.sizes.mean()))
    found = run_blocks(test, blocks, n_jobs=n_jobs, label="testing columns together")
    statistics, freedoms = np.concatenate([np.empty((0, 2)), *found]).T
    return np.where(freedoms > 0, chdtrc(freedoms.clip(1), statistics), 1.0)


@kernel
def _evidence(table: Floats) -> tuple[float, float, int]:
    """Pearson's statistic, the likelihood ratio's, and their degrees of freedom.

    Each overstates where the other does not: the first with rare cells, the second with many small ones.
    So a test takes the smaller.
    """
    rows, columns = used_shape(table)
    if rows < 2 or columns < 2:
        return 0.0, 0.0, 0
    likelihood = 2 * math.log(2) * total(column_totals(table)) * information_gain(table)
    return chi_square(table), likelihood, (rows - 1) * (columns - 1)


@kernel
def _within(
    codes: Bytes, sizes: Ints, strata: Bytes, strata_sizes: Ints, bands: Bytes, width: int, pairs: Ints
) -> Floats:
    found = np.zeros((len(pairs), 2))
    for pair in range(len(pairs)):
        column, given = pairs[pair, 0], pairs[pair, 1]
        tables = np.zeros((strata_sizes[given], sizes[column], width))
        for row in range(len(bands)):
            tables[strata[given, row], codes[column, row], bands[row]] += 1
        pearson = likelihood = 0.0
        for stratum in range(len(tables)):
            evidence = _evidence(tables[stratum])
            pearson, likelihood = pearson + evidence[0], likelihood + evidence[1]
            found[pair, 1] += evidence[2]
        found[pair, 0] = pearson if pearson < likelihood else likelihood
    return found
