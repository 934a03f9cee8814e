"""The local outlier factor: k-distances, reachability and densities."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay._runtime.recall import recalled
from assay.report.working.ask import Ask
from assay.report.working.blocks import Blocks, Equation, Step, Title
from assay.report.working.numerals import number, series
from assay.report.working.points import distances_between, rows_in_words


class _Around(NamedTuple):
    """A point's neighbours, nearest first, with how many rows stand at each."""

    point: int
    rows: Ints
    distances: Floats
    counts: Ints


def lof(model: Any, ask: Ask) -> Blocks:
    """The working of a fitted LOF: for every row of a small table, and the strangest of a large one."""
    space, k = model.space_, model.n_neighbors_
    yield Title("Local outlier factor")
    if model.counts_.max() > 1:
        ask, numbering = _by_point(model, ask)
        yield f"Equal rows are one point, which counts once for each. {numbering}"
    if space.rows == 1:
        yield "Every row is the same, and so has the factor 1."
        return
    yield from distances_between(space, ask)
    around = [_around(model, point) for point in ask.telling(model.factors_)]

    def table(names: tuple[str, ...], lines: Any) -> Any:
        numbered = ((ask.number_of(one.point), *line) for one, line in zip(around, lines, strict=True))
        return ask.table(("row", *names), numbered, space.rows)

    yield Step(f"Find each row's k-distance, for k = {k}, and the neighbours within it")
    yield "These are the rows with the highest factors." * (len(around) < space.rows)
    lines = (
        (rows_in_words(one.rows, ask), series(one.distances, most=6), model.reaches_[one.point])
        for one in around
    )
    yield table(("neighbours", "distances", "k-distance"), lines)
    yield Step("Find each row's local reachability density")
    yield Equation("reachability of p from o", "max(k-distance of o, d(p, o))")
    yield Equation("density of p", "1 / mean reachability of p from its neighbours")
    yield table(
        ("reachability from each neighbour", "mean", "density"), (_density(model, one) for one in around)
    )
    yield Step("Set the neighbours' density against the row's own")
    yield Equation("LOF of p", "mean density of its neighbours / density of p")
    yield table(("working", "LOF", ""), (_factor(model, one) for one in around))
    yield f"A factor near 1 is usual, and one over {number(model.threshold_)} is flagged."


def _by_point(model: Any, ask: Ask) -> tuple[Ask, str]:
    """The request with a row number for each distinct point, and how those are given."""
    if (places := recalled(model)) is None:
        return replace(ask, row_numbers=None), "Rows are numbered without their repeats."
    firsts = np.unique(places, return_index=True)[1]
    numbers = firsts + 1 if ask.row_numbers is None else ask.row_numbers[firsts]
    return replace(ask, row_numbers=numbers), "The first stands for them."


def _around(model: Any, point: int) -> _Around:
    parts = model._index.neighbourhoods(model.n_neighbors_, model.space_.take(np.array([point])))
    size = parts[-1].sizes[0]
    rows, distances = parts[-1].rows[0, :size], parts[-1].distances[0, :size]
    counts = model.counts_[rows] - (rows == point)
    return _Around(point, rows[counts > 0], distances[counts > 0], counts[counts > 0])


def _density(model: Any, one: _Around) -> tuple[Any, ...]:
    terms = [
        f"max({number(model.reaches_[row])}, {number(apart)})"
        for row, apart in zip(one.rows, one.distances, strict=True)
    ]
    return (
        series(_times(terms, one.counts), most=4),
        model.spacings_[one.point],
        1 / model.spacings_[one.point],
    )


def _factor(model: Any, one: _Around) -> tuple[Any, ...]:
    densities = _times(list(map(number, 1 / model.spacings_[one.rows])), one.counts)
    total = series(densities, " + ", 6)
    working = f"({total}) / {one.counts.sum():,} / {number(1 / model.spacings_[one.point])}"
    return working, model.factors_[one.point], "flagged" * int(model.factors_[one.point] > model.threshold_)


def _times(terms: list[str], counts: Ints) -> list[str]:
    return [term if count == 1 else f"{count:,} × {term}" for term, count in zip(terms, counts, strict=True)]
