"""Each column against the target: its table of counts, its gain and its chi-square."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from assay._runtime.arrays import Floats
from assay._runtime.errors import AssayError
from assay._runtime.recall import recalled
from assay.data import Column
from assay.distance.encoding import learn
from assay.features.filters import Filters
from assay.report.working import counts
from assay.report.working.ask import Ask, rest
from assay.report.working.blocks import Blocks, Step, Title
from assay.report.working.numerals import decoded, named, number

_MOST_COLUMNS = 4


def feature_scores(result: Any, ask: Ask) -> Blocks:
    """The working of `score_features`, for the best columns."""
    from assay._estimator.labels import class_codes
    from assay.features.labelled import labelled

    matrix, y, task = (learn(ask.X), ask.y, "auto") if ask.X is not None else recalled(result) or [None] * 3
    if y is None:
        raise AssayError("this working needs the table and its target: show_work(scores, X, y).")
    filters = Filters(*labelled(matrix, y, task))
    yield from scored(filters, list(result), [] if filters.goal.numeric else class_codes(y)[0].tolist(), ask)


def scored(filters: Filters, names: list[str], classes: Sequence[Any], ask: Ask) -> Blocks:
    """The working of the first of some columns. An amount as the target has no `classes`."""
    goal, width = filters.goal, int(filters.bands.max()) + 1
    labels = [
        _span(goal.values[filters.bands == at]) if goal.numeric else named(classes[at]) for at in range(width)
    ]
    for name in names[: ask.first(len(names), _MOST_COLUMNS)]:
        if (at := filters.matrix.positions.get(name)) is None:
            raise AssayError(f'the table has no column "{named(name)}". Pass the one that was scored.')
        column, groups = filters.matrix.columns[at], filters.groups(at)
        table = filters.counted(groups)
        used = np.flatnonzero(table.any(axis=1))
        words = [_word(column, filters.matrix.values[at][groups == group]) for group in used]
        yield Title(f"What {named(name)} tells about the target")
        yield Step("Count the classes in each group")
        yield (
            ""
            if column.categorical
            else "Numbers are cut by entropy, wherever a cut pays for its description."
        )
        yield counts.counted_table(table[used], words, labels, ask)
        yield from counts.gain(table[used], words, labels, ask)
        yield from counts.chi_square(table[used], words, labels, ask)
    yield rest(len(names) - ask.first(len(names), _MOST_COLUMNS), "column")


def _word(column: Column, values: Floats) -> str:
    """A group, from its values."""
    if np.isnan(values).all():
        return "missing"
    low, high = (decoded(column, end) for end in (np.nanmin(values), np.nanmax(values)))
    if low == high:
        return low
    return "others" if column.categorical else f"{low} to {high}"


def _span(amounts: Floats) -> str:
    return f"{number(amounts.min())} to {number(amounts.max())}" if len(amounts) else ""
