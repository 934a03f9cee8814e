"""DIANA: how each splinter group gathers."""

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
    shown = ask.first(len(leavers), usual)
    for moved in range(shown + (shown == len(leavers)) if len(rows) > 2 else 0):
        if len(staying := np.setdiff1d(np.arange(len(rows)), leavers[:moved])) < 2:
            break
        sums = (
            space.take(leavers[:moved]).distances(space).sum(axis=0)[staying]
            if moved
            else np.zeros(len(rows))
        )
        own, other = (totals[staying] - sums) / (len(staying) - 1), sums / max(moved, 1)
        order = (
            range(len(staying))
            if ask.rows(len(staying)) == len(staying)
            else np.argsort(other - own, kind="stable")
        )
        leaver = leavers[moved] if moved < len(leavers) else -1
        lines = (
            (
                ask.number_of(rows[staying[at]]),
                own[at],
                *[other[at], round(own[at] - other[at], 12)] * bool(moved),
                "leaves" * int(staying[at] == leaver),
            )
            for at in order
        )
        yield f"With the splinter group {rows_in_words(rows[leavers[:moved]], ask)}:" * bool(moved)
        names = (
            "row",
            "mean distance to the rest",
            *["to the splinter group", "difference"] * bool(moved),
            "",
        )
        yield ask.table(names, lines, len(staying))
        yield "No difference is above 0, so no other row leaves." * int(leaver < 0)
    yield f"{counted(len(leavers) - shown, 'more row follows', 'more rows follow')}." * (shown < len(leavers))
    parts = np.sort(rows[leavers]), np.delete(rows, leavers)
    yield f"The parts are {' and '.join(rows_in_words(part, ask) for part in parts)}."
