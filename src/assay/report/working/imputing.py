"""Filling gaps."""

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats
from assay._runtime.words import counted
from assay.report.working.ask import Ask
from assay.report.working.blocks import Blocks, Equation, Step
from assay.report.working.change import Change
from assay.report.working.numerals import averaged, cell, named, number, series, term

_ESTIMATES = {
    "knn": "A gap takes the mean or the vote of the nearest rows that have a value, by Gower's distance.",
    "iterative": "A gap takes the value at which regressions on the other columns settle.",
}


def imputing(change: Change, ask: Ask) -> Blocks:
    """The value for a column's gaps, and the rows that take it."""
    step, fill = change.step, change.step.fitted.values[change.name]
    yield change.title(f"Imputing by {step.strategy.replace('_', ' ')}")
    yield Step("Find the value to fill with")
    if step.strategy in _ESTIMATES:
        yield _ESTIMATES[step.strategy]
    elif change.source is None or step.strategy == "constant":
        yield Equation("value for a gap", named(fill))
    elif isinstance(fill, float) and step.strategy != "mode":
        yield from (median if step.strategy == "median" else mean)(change.known, fill)
    else:
        yield from _mode(change.source, fill, ask)
    if groups := step.fitted.groups.get(change.name):
        yield f"Where its {named(step.by)} is known, a gap takes the value of that group instead."
        yield ask.table((named(step.by), "value"), groups.items(), noun="group")
    if change.before.height:
        gaps = change.values.is_null().arg_true()
        yield Step(f"Fill {counted(len(gaps), 'gap')}")
        lines = ((ask.number_of(at), None, named(change.results[at])) for at in gaps)
        yield ask.table(("row", "before", "after"), lines, len(gaps))


def mean(known: Floats, value: float) -> Blocks:
    """How some numbers give their mean."""
    sums = averaged(known), averaged([known.sum()], len(known))
    yield Equation("mean", "Σ x / n", *sums, number(value))


def median(known: Floats, value: float) -> Blocks:
    """How some numbers give their median."""
    ordered, half = np.sort(known), len(known) // 2
    yield f"In order, the {counted(len(known), 'known value')}: {series(ordered)}."
    if len(known) % 2:
        yield Equation("median", f"the value at place {half + 1:,}", number(value))
    else:
        middle = f"({term(ordered[half - 1])} + {term(ordered[half])}) / 2"
        yield Equation("median", f"the mean of places {half:,} and {half + 1:,}", middle, number(value))


def _mode(values: pl.Series, fill: object, ask: Ask) -> Blocks:
    if values.dtype.is_temporal():
        yield Equation("value for a gap", cell(fill))
        return
    counts = (
        values.drop_nulls().alias("value").value_counts().sort("count", "value", descending=[True, False])
    )
    yield "Labels have no mean or median, and take their mode." * (not values.dtype.is_numeric())
    lines = ((named(value), count) for value, count in counts.iter_rows())
    yield ask.table(("value", "count"), lines, counts.height, "value")
    yield Equation("mode", "the commonest value, or the first of several", named(fill))
