"""Labels and ranks as numbers."""

import polars as pl

from assay.report.working.ask import Ask, rest
from assay.report.working.blocks import Blocks, Step
from assay.report.working.change import Change
from assay.report.working.numerals import named, series

_METHODS = {
    "onehot": ("One-hot code", "Each label has a column, which is 1 for that label alone."),
    "integer": ("Integer code", "Each level becomes its rank, from 1."),
    "thermometer": ("Thermometer code", "Each level but the lowest has a column, which is 1 from there up."),
    "threshold": ("Thresholds", "Each threshold has a column, which is 1 from there up."),
}
_MOST_COLUMNS = 8


def encoding(change: Change, ask: Ask) -> Blocks:
    """The code of each level of a column."""
    step, code = change.step, change.step.fitted[change.name]
    title, rule = _METHODS[step.method]
    yield change.title(title)
    yield Step("Give each value its code")
    ranked = step.method in ("integer", "thermometer")
    yield f"The order is {series(list(map(named, code.levels)), ' < ')}. {rule}" if ranked else rule
    values = pl.Series(change.name, code.levels or code.thresholds)
    if code.thresholds and change.before.height:
        values = change.values
    shown = values.head(ask.rows(len(values)))
    columns = step.change(shown, code, change.before)
    kept = columns[: ask.first(len(columns), _MOST_COLUMNS)]
    names = ["code"] if step.method == "integer" else [named(one.name) for one in kept]
    yield ask.table(
        (named(change.name), *names), zip(map(named, shown), *kept, strict=True), len(values), "value"
    )
    yield rest(len(columns) - len(kept), "column")
