"""Columns that tell about the target only in company, as the two sides of an exclusive-or do."""

from itertools import combinations

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay._runtime.blocks import spans
from assay.data import Matrix
from assay.features.coded import Coded, rank_scores
from assay.features.goal import Goal
from assay.features.links import STEPS_PER_STRATUM, p_values_given
from assay.quality.pairs import spread_rows

Partners = dict[int, tuple[int, ...]]

_STEPS, _PRODUCTS = 200_000_000, 10_000_000_000
_FEWEST_ROWS, _ROWS_FOR_QUARTERS, _ROWS_FOR_TRIPLES = 500, 400, 5000
_BANDS, _LEVELS, _RESPONSES = 3, 12, 3


def find_partners(matrix: Matrix, goal: Goal, columns: Ints, alpha: float, n_jobs: int | None) -> Partners:
    """For each of `columns` that matters given one other column, or two, those others."""
    if not len(columns) or len(matrix.columns) < 2:
        return {}
    found = _with_one(matrix, goal, columns, alpha / 2, n_jobs)
    rows, rest = spread_rows(matrix.rows, _ROWS_FOR_TRIPLES), np.setdiff1d(columns, list(found))
    return found | _with_two(matrix.take(rows), goal.take(rows), rest, alpha / 2, n_jobs)


def coarse(matrix: Matrix) -> Coded:
    """Columns in few enough groups to be crossed."""
    return Coded.of(matrix, 4 if matrix.rows >= _ROWS_FOR_QUARTERS else 2, _LEVELS)


def _with_one(matrix: Matrix, goal: Goal, columns: Ints, alpha: float, n_jobs: int | None) -> Partners:
    coded, width = coarse(matrix), len(matrix.columns)
    tests = len(columns) * (width - 1)
    if tests * (matrix.rows + STEPS_PER_STRATUM * coded.sizes.mean()) <= _STEPS:
        pairs = np.array([(column, other) for column in columns for other in range(width) if other != column])
    else:
        pairs = np.column_stack([columns, _likeliest_partners(coded, goal, columns)])
    p_values = p_values_given(coded, coded, goal.bands(_BANDS), pairs, n_jobs)
    return {column: (other,) for column, other in _best(pairs, p_values * tests, alpha).items()}


def _with_two(matrix: Matrix, goal: Goal, columns: Ints, alpha: float, n_jobs: int | None) -> Partners:
    width = len(matrix.columns)
    tests = len(columns) * (width - 1) * (width - 2) // 2
    if not 0 < tests * (matrix.rows + 4 * STEPS_PER_STRATUM) <= _STEPS:
        return {}
    coded, couples = Coded.of(matrix, 2, 3), list(combinations(range(width), 2))
    pairs = np.array(
        [(column, at) for column in columns for at, two in enumerate(couples) if column not in two]
    )
    left, right = np.array(couples).T
    crossed = (coded.codes[left] * coded.sizes[right, None] + coded.codes[right]).astype(np.uint8)
    strata = Coded(crossed, coded.sizes[left] * coded.sizes[right], np.zeros(len(couples), bool))
    p_values = p_values_given(coded, strata, goal.bands(_BANDS), pairs, n_jobs)
    return {column: couples[at] for column, at in _best(pairs, p_values * tests, alpha).items()}


def _best(pairs: Ints, p_values: Floats, alpha: float) -> dict[int, int]:
    """Each column's best partner among those that pass: being last, it overwrites the others."""
    passed = np.flatnonzero(p_values < alpha)
    return dict(pairs[passed[np.argsort(-p_values[passed], kind="stable")]].tolist())


def _likeliest_partners(coded: Coded, goal: Goal, columns: Ints) -> Ints:
    """For each column, the one whose product with it goes most with the goal. Products are far quicker."""
    width = len(coded.sizes)
    rows = spread_rows(len(goal.values), max(_FEWEST_ROWS, _PRODUCTS // (width * len(columns))))
    scores = np.empty((width, len(rows)), np.float32)
    for position, codes in enumerate(coded.codes[:, rows]):
        scores[position] = rank_scores(np.bincount(codes).astype(np.float64))[codes]
    banded = Goal(goal.bands(_BANDS)[rows].astype(np.float64), goal.numeric)
    responses, partners = banded.responses()[:_RESPONSES].astype(np.float32), []
    for span in spans(len(columns), 8 * width):
        some = columns[slice(*span)]
        sizes = np.sum([((scores[some] * response) @ scores.T) ** 2 for response in responses], axis=0)
        sizes[np.arange(len(some)), some] = -1
        partners.append(sizes.argmax(axis=1))
    return np.concatenate(partners)
