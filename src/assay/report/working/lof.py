"""The local outlier factor: k-distances, reachability and densities."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay.report.working.ask import Ask
from assay.report.working.blocks import Blocks, Equation, Step, Title
from assay.report.working.numerals import added, number, series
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
        yield "Equal rows are one point, which counts once for each. Below, rows are numbered without repeats."
        ask = replace(ask, row_numbers=None)
    if space.rows == 1:
        yield "Every row is the same, and so has the factor 1."
        return
    yield from distances_between(space, ask)
    is_whole = ask.rows(space.rows) == space.rows
    points = (
        np.arange(space.rows)
        if is_whole
        else np.argsort(-model.factors_, kind="stable")[: ask.rows(space.rows)]
    )
    around = [_around(model, point) for point in points]

    def table(names: tuple[str, ...], lines: Any) -> Any:
        numbered = ((ask.number_of(one.point), *line) for one, line in zip(around, lines, strict=True))
        return ask.table(("row", *names), numbered, space.rows)

    yield Step(f"Find each row's k-distance, for k = {k}, and the neighbours within it")
    yield "" if is_whole else "These are the rows with the highest factors."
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
    total = added(densities) if len(densities) <= 6 else series(densities, " + ", 6)
    working = f"({total}) / {one.counts.sum():,} / {number(1 / model.spacings_[one.point])}"
    return working, model.factors_[one.point], "flagged" * int(model.factors_[one.point] > model.threshold_)


def _times(terms: list[str], counts: Ints) -> list[str]:
    return [term if count == 1 else f"{count:,} × {term}" for term, count in zip(terms, counts, strict=True)]
