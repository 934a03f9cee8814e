"""Every distance as data: a term for each column, and an ending. One kernel evaluates them all.

Points are `points[column, row]`, so the inner loops run along rows and are vectorised without changing
the order of any sum. Differences are taken before they are scaled, so close values never cancel.
"""

import math
from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay._runtime.kernel import kernel
from assay._runtime.steps import kernel_loop, kernel_step, widened

SQUARE, ABSOLUTE, MISMATCH, ASYMMETRIC, LARGEST, POWER, LOOKUP, SURPLUS = range(8)
SUM, ROOT, MEAN, POWER_ROOT, FILLED_ROOT = range(5)
TILE = 512
# Outside these, a sum of powers has overflowed or lost digits.
_TINY, _HUGE = 1e-290, 1e290


class Formula(NamedTuple):
    """`terms` and `scales` say what each column adds; a term with a missing value adds nothing.

    The ending `MEAN` divides by the `weights` of the columns that could be compared, and gives `blank`
    if none could. `LOOKUP` takes a column for positions in `table`. Under `MEAN`, a last column of `SURPLUS`
    counts items that only one of two sets can have. `FILLED_ROOT` scales the sum up for the query's gaps.
    """

    terms: Ints
    scales: Floats
    weights: Floats
    ending: int
    power: float
    blank: float
    table: Floats


def formula(terms: Ints, scales: Floats, ending: int) -> Formula:
    """A formula with equal weights."""
    return Formula(terms, scales, np.ones(len(terms)), ending, 1.0, 1.0, np.empty((0, 0)))


@kernel
def scratch() -> Floats:
    """The buffer that `measure` works in."""
    return np.empty((2, TILE))


@kernel_loop
def measure(
    how: Formula, queries: Floats, query: int, points: Floats, start: int, stop: int, out: Floats
) -> None:
    """Put the distances from one query to at most `TILE` consecutive points in `out[0]`."""
    count, first = stop - start, np.uint64(start)
    for at in range(count):
        out[0, at] = 0.0
    for column in range(len(points)):
        term, value, scale = how.terms[column], queries[column, query], how.scales[column]
        if term == SQUARE:
            for at in range(count):
                gap = (points[column, first + np.uint64(at)] - value) * scale
                out[0, at] += _known(gap * gap)
        elif term == ABSOLUTE:
            for at in range(count):
                out[0, at] += _known(abs(points[column, first + np.uint64(at)] - value) * scale)
        elif term <= ASYMMETRIC:
            for at in range(count):
                out[0, at] += scale if abs(points[column, first + np.uint64(at)] - value) > 0 else 0.0
        elif term == LOOKUP:
            for at in range(count):
                out[0, at] = how.table[int(value), int(points[column, start + at])]
        else:
            for at in range(count):
                gap = abs(points[column, start + at] - value)
                out[0, at] = _with_term(out[0, at], term, gap, scale, how.power)
    if how.ending == ROOT:
        for at in range(count):
            out[0, at] = math.sqrt(out[0, at])
    elif how.ending == FILLED_ROOT:
        _fill(queries, query, count, out)
    elif how.ending == MEAN:
        _average(how, queries, query, points, start, stop, out)
    elif how.ending == POWER_ROOT:
        for at in range(count):
            safe = _TINY < out[0, at] < _HUGE
            out[0, at] = (
                out[0, at] ** (1 / how.power) if safe else _norm(how, queries, query, points, start + at)
            )


@kernel_step
def _fill(queries: Floats, query: int, count: int, out: Floats) -> None:
    """Take each column that the query lacks to differ as its others do on average (Dixon, 1979)."""
    known = 0
    for column in range(len(queries)):
        known += queries[column, query] == queries[column, query]
    for at in range(count):
        out[0, at] = math.sqrt(out[0, at] * (len(queries) / known))


@kernel_step
def _norm(how: Formula, queries: Floats, query: int, points: Floats, point: int) -> float:
    """Minkowski's distance in units of the largest difference, in which no power can overflow."""
    largest = total = 0.0
    for column in range(len(points)):
        largest = max(largest, abs(points[column, point] - queries[column, query]))
    for column in range(len(points)):
        total += math.pow(abs(points[column, point] - queries[column, query]) / largest, how.power)
    return largest * math.pow(total, 1 / how.power) if largest else 0.0


@kernel_step
def _known(term: float) -> float:
    return term if term > 0 else 0.0


@kernel_step
def _with_term(total: float, term: int, gap: float, scale: float, power: float) -> float:
    if term == SQUARE:
        return total + (gap * scale) * (gap * scale)
    if term == ABSOLUTE:
        return total + gap * scale
    if term <= ASYMMETRIC:
        return total + (scale if gap > 0 else 0.0)
    if term == LARGEST:
        return max(total, gap * scale)
    return total + (math.pow(gap * scale, power) if term == POWER else 0.0)


@kernel_step
def _average(
    how: Formula, queries: Floats, query: int, points: Floats, start: int, stop: int, out: Floats
) -> None:
    count, first = stop - start, np.uint64(start)
    for at in range(count):
        out[1, at] = 0.0
    for column in range(len(points)):
        value = queries[column, query]
        weight = 0.0 if math.isnan(value) else how.weights[column]
        # Two absences of an asymmetric trait are no comparison. NaN equals nothing, so it skips none.
        skipped = 0.0 if how.terms[column] == ASYMMETRIC and value == 0 else math.nan
        for at in range(count):
            other = points[column, first + np.uint64(at)]
            out[1, at] += weight if (other == other) & (other != skipped) else 0.0
    last = len(points) - 1
    for at in range(count if how.terms[last] == SURPLUS else 0):
        items = points[last, start + at] + queries[last, query]
        out[0, at], out[1, at] = out[0, at] + items, out[1, at] + items
    for at in range(count):
        out[0, at] = out[0, at] / out[1, at] if out[1, at] > 0 else how.blank


@kernel_step
def bound(how: Formula, lows: Floats, highs: Floats, box: int, low: Floats, high: Floats) -> float:
    """No distance between a point in one of the boxes and a point from `low` to `high` is less than this.

    The bound is taken column by column, so it does not need the triangle inequality.
    """
    total = weight = 0.0
    for column in range(len(low)):
        gap = max(_known(lows[box, column] - high[column]), _known(low[column] - highs[box, column]))
        total = _with_term(total, how.terms[column], gap, how.scales[column], how.power)
        weight += how.weights[column]
    return _ended(total, how.ending, weight, how.power)


@kernel_loop
def bound_each(
    how: Formula, low: Floats, high: Floats, points: Floats, start: int, stop: int, out: Floats
) -> None:
    """Put in `out` the `bound` between one box and each of some consecutive points."""
    count, first, weight = stop - start, np.uint64(start), 0.0
    for at in range(count):
        out[at] = 0.0
    for column in range(len(low)):
        term, scale, floor, ceiling = how.terms[column], how.scales[column], low[column], high[column]
        weight += how.weights[column]
        for at in range(count):
            value = points[column, first + np.uint64(at)]
            out[at] = _with_term(
                out[at], term, _known(floor - value) + _known(value - ceiling), scale, how.power
            )
    for at in range(count):
        out[at] = _ended(out[at], how.ending, weight, how.power)


@kernel_step
def _ended(total: float, ending: int, weight: float, power: float) -> float:
    if ending == MEAN:
        return total / weight
    if ending == POWER_ROOT:
        return math.pow(min(total, _HUGE / 2), 1 / power) if total > _TINY else 0.0
    return total if ending == SUM else math.sqrt(total)


@kernel
def measure_row(
    how: Formula, queries: Floats, query: int, points: Floats, start: int, stop: int, out: Floats
) -> None:
    """Put the distances from one query to the points from `start` to `stop` at their places in `out`."""
    buffer = scratch()
    for first in range(start, stop, TILE):
        last = min(first + TILE, stop)
        measure(how, queries, query, points, first, last, buffer)
        for at in range(last - first):
            out[np.uint64(first + at)] = buffer[0, at]


@kernel_step
def swap_points(points: Floats, left: int, right: int) -> None:
    """Exchange two points."""
    for column in range(len(points)):
        points[column, left], points[column, right] = points[column, right], points[column, left]


@kernel
def measure_block(how: Formula, queries: Floats, start: int, stop: int, points: Floats, out: Floats) -> None:
    """Fill the rows from `start` to `stop` of the matrix of distances from queries to points."""
    for query in range(start, stop):
        measure_row(how, queries, query, points, widened(0), points.shape[1], out[query])
