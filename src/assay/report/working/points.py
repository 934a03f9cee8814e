"""Rows as points: their values, how one distance is measured, and the matrix of all."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay.distance import formula as f
from assay.distance.space import Space
from assay.report.working.ask import Ask
from assay.report.working.blocks import Blocks, Equation, Step, Table
from assay.report.working.numerals import (
    MOST_TERMS,
    added,
    braced,
    dates_in,
    decoded,
    named,
    number,
    series,
    term,
)

MOST_POINTS = 12
_MOST_COLUMNS = 6
_METRICS = {
    "auto": "Euclidean, with each difference in units of its column's standard deviation",
    "gower": "Gower's: the mean of each column's difference as a share of its range, or 1 for a mismatch",
    "precomputed": "as given",
}
# Under these, a point is no longer the row's own values.
_RECODED = ("cosine", "pearson", "mahalanobis", "precomputed", "levenshtein", "jaccard")


def metric_of(space: Space) -> str:
    """The distance, in a sentence."""
    return f"The distance is {_METRICS.get(space.metric.name, space.metric.name.capitalize())}."


def shows_values(space: Space) -> bool:
    """Whether a space's points are the rows' values, column by column."""
    return space.metric.name not in _RECODED and f.SURPLUS not in space.how.terms


def column_names(space: Space) -> list[str]:
    """The first few columns, if points have any."""
    return [named(column.name) for column in space.columns[:_MOST_COLUMNS]] * shows_values(space)


def other_columns(space: Space) -> str:
    """A remark, if the tables of points leave some columns out."""
    if len(space.columns) <= _MOST_COLUMNS or not shows_values(space):
        return ""
    return f"Tables of rows show {_MOST_COLUMNS} of the {len(space.columns):,} columns. All of them count."


def values_of(space: Space, point: Floats) -> list[str]:
    """A point's values in those columns."""
    return [decoded(*pair) for pair in zip(space.columns[: len(column_names(space))], point, strict=False)]


def rows_in_words(positions: Sequence[int] | Ints, ask: Ask) -> str:
    """Some rows as a set of their numbers."""
    few = positions if len(positions) <= MOST_TERMS else [*positions[:MOST_TERMS], positions[-1]]
    return braced([ask.number_of(position) for position in few])


def distances_between(space: Space, ask: Ask) -> Blocks:
    """The step that introduces a space: its points, one distance in full, and all of them if they are few."""
    yield Step("Measure the distances between the rows")
    if names := column_names(space):
        lines = ((ask.number_of(at), *values_of(space, point)) for at, point in enumerate(space.points.T))
        yield ask.table(("row", *names), lines, space.rows)
        yield other_columns(space)
    yield metric_of(space)
    labels = [f"row {ask.number_of(at)}" for at in range(min(space.rows, 2))]
    if space.rows > 1 and shows_values(space) and (len(space.columns) > 1 or space.how.scales[0] != 1):
        yield from one_distance(space.take(np.array([0])), space.take(np.array([1])), labels, ask)
    if space.rows == ask.first(space.rows, MOST_POINTS):
        yield matrix_of([str(ask.number_of(at)) for at in range(space.rows)], space.distances(), "row")


def matrix_of(names: Sequence[str], distances: Floats, corner: str = "") -> Table:
    """A symmetric matrix, as its lower half."""
    rows = (
        (name, *map(number, distances[at, :at]), "0", *[""] * (len(names) - at - 1))
        for at, name in enumerate(names)
    )
    return Table((corner, *names), tuple(rows))


def one_distance(left: Space, right: Space, names: Sequence[str], ask: Ask, symbol: str = "d") -> Blocks:
    """The distance from the one point of a space to that of another, column by column."""
    how, label, total = left.how, f"{symbol}({', '.join(names)})", number(left.distances(right)[0, 0])
    if not shows_values(left):
        yield Equation(label, total)
        return
    width, (x, y) = len(left.columns), (left.points[:, 0], right.points[:, 0])
    terms = [_term(left, right, at) for at in range(ask.rows(width))]
    lines = (
        (named(column.name), decoded(column, x[at]), decoded(column, y[at]), _working(how, at, x, y), added_)
        for at, (column, added_) in enumerate(zip(left.columns, terms, strict=False))
    )
    yield ask.table(("column", *names, "working", "term"), lines, width, "column")
    yield dates_in(left.columns[: len(terms)])
    parts = [*terms, "…"] if len(terms) < width else terms
    compared = how.weights[~np.isnan(x + y) & ~((how.terms == f.ASYMMETRIC) & (x == 0) & (y == 0))].sum()
    endings = {
        f.SUM: f"max({series(parts)})" if how.terms[0] == f.LARGEST else added(parts),
        f.ROOT: f"√({added(parts)})",
        f.MEAN: f"({added(parts)}) / {number(compared)}",
        f.POWER_ROOT: f"({added(parts)})^(1/{number(how.power)})",
    }
    yield Equation(label, endings.get(how.ending, ""), total)


def _term(left: Space, right: Space, at: int) -> float:
    """What one column adds, as the kernel measures it."""
    one, how = slice(at, at + 1), left.how
    alone = how._replace(terms=how.terms[one], scales=how.scales[one], weights=how.weights[one], ending=f.SUM)
    first, second = (replace(space, how=alone, points=space.points[one].copy()) for space in (left, right))
    return float(first.distances(second)[0, 0])


def _working(how: f.Formula, at: int, x: Floats, y: Floats) -> str:
    kind, scale, gap = how.terms[at], how.scales[at], f"{term(x[at])} − {term(y[at])}"
    if np.isnan(x[at] + y[at]):
        return "a gap, left out"
    if kind in (f.MISMATCH, f.ASYMMETRIC) or not scale:
        return "the same" if x[at] == y[at] else "they differ"
    unit = "" if scale == 1 else f" / {number(1 / scale)}"
    if kind == f.SQUARE:
        return f"(({gap}){unit})²" if unit else f"({gap})²"
    return f"|{gap}|{unit}" + f"^{number(how.power)}" * int(kind == f.POWER)
