"""DIANA: how each splinter group gathers."""

from dataclasses import replace
from typing import Any

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay._runtime.words import counted
from assay.cluster.dendrogram import leaf_order
from assay.cluster.evaluation import distance_sums
from assay.cluster.splinter import splinter_group
from assay.distance.space import Space
from assay.report.working.ask import Ask, rest
from assay.report.working.blocks import Blocks, Step, Title
from assay.report.working.linkage import hierarchy
from assay.report.working.numerals import number
from assay.report.working.points import MOST_POINTS, distances_between, rows_in_words

_FIRST_SPLITS, _FIRST_MOVES = 4, 3


def diana(model: Any, ask: Ask) -> Blocks:
    """The working of a fitted Diana."""
    space, matrix = model.space_, model.linkage_matrix_
    yield Title("DIANA")
    yield (
        "The widest cluster splits. The row that is farthest from the others on average starts a splinter "
        "group, and each row that is nearer to that group than to those who stay follows, the keenest first."
    )
    yield from distances_between(space, ask)
    is_small = space.rows == ask.first(space.rows, MOST_POINTS)
    splits, order = ask.first(len(matrix), _FIRST_SPLITS) if is_small else 1, leaf_order(matrix)[0]
    for merge in range(len(matrix) - 1, len(matrix) - 1 - splits, -1):
        rows = _rows_under(matrix, merge, order)
        yield Step(f"Split {rows_in_words(rows, ask)}, whose diameter is {number(matrix[merge, 2])}")
        yield from _split(space.take(rows), rows, ask, MOST_POINTS if is_small else _FIRST_MOVES)
    yield rest(len(matrix) - splits, "split")
    yield from hierarchy(model, ask)


def _rows_under(matrix: Floats, merge: int, order: Ints) -> Ints:
    """The rows of the cluster that a merge makes: a run of the leaves, from its leftmost on."""
    first = len(order) + merge
    while first >= len(order):
        first = int(matrix[first - len(order), 0])
    start = int(np.flatnonzero(order == first)[0])
    return np.sort(order[start : start + int(matrix[merge, 3])])


def _split(space: Space, rows: Ints, ask: Ask, usual: int) -> Blocks:
    leavers, totals = splinter_group(space), distance_sums(space, np.array([0, space.rows]))[0]
    own = replace(ask, row_numbers=np.array(list(map(ask.number_of, rows))))
    shown = ask.first(len(leavers), usual)
    for moved in range(min(shown + (shown == len(leavers)), len(rows) - 1) if len(rows) > 2 else 0):
        yield from _move(space, totals, leavers, moved, own)
    if shown < len(leavers):
        yield f"{counted(len(leavers) - shown, 'more row follows', 'more rows follow')}."
    parts = np.sort(rows[leavers]), np.delete(rows, leavers)
    yield f"The parts are {' and '.join(rows_in_words(part, ask) for part in parts)}."


def _move(space: Space, totals: Floats, leavers: Ints, moved: int, ask: Ask) -> Blocks:
    """The means by which the next row leaves, once some have `moved`."""
    staying = np.setdiff1d(np.arange(space.rows), leavers[:moved])
    sums = sum(
        (space.take(leavers[[at]]).distances(space)[0, staying] for at in range(moved)),
        np.zeros(len(staying)),
    )
    own, other = (totals[staying] - sums) / (len(staying) - 1), sums / max(moved, 1)
    figures = {"mean distance to the rest": own}
    if moved:
        figures |= {
            "to the splinter group": other,
            "difference": np.where(np.isclose(own, other, 1e-12, 0), 0, own - other),
        }
        yield f"With the splinter group {rows_in_words(leavers[:moved], ask)}:"
    marks = np.where(np.isin(staying, leavers[moved : moved + 1]), "leaves", "")
    lines = (
        (ask.number_of(staying[at]), *(values[at] for values in figures.values()), marks[at])
        for at in ask.telling(own - other)
    )
    yield ask.table(("row", *figures, ""), lines, len(staying))
    if moved == len(leavers):
        yield "No difference is above 0, so no other row leaves."
