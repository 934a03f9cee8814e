"""The steps of preparation, column by column."""

from dataclasses import replace
from typing import Any

import polars as pl

from assay._runtime.arrays import Floats
from assay._runtime.errors import AssayError
from assay._runtime.recall import recalled
from assay.data import Column, Kind
from assay.prepare.columns import take
from assay.prepare.steps.base import Step
from assay.prepare.steps.discretize import SUPERVISED
from assay.prepare.training import TrainingRows
from assay.report.working.ask import NEEDS_TABLE, Ask, rest
from assay.report.working.blocks import Blocks, Title
from assay.report.working.change import Change
from assay.report.working.discretizing import discretizing
from assay.report.working.encoding import encoding
from assay.report.working.imputing import imputing
from assay.report.working.scaling import scaling
from assay.report.working.smoothing import smoothing

_EXPLAINERS = {
    "impute": imputing,
    "smooth": smoothing,
    "discretize": discretizing,
    "scale": scaling,
    "encode": encoding,
}
_MOST_COLUMNS = 4


def transformer(model: Any, ask: Ask) -> Blocks:
    """The working of a transformer, on the rows given or else on those that it was fitted on."""
    examples = recalled(model)
    target = examples and examples.target
    if ask.X is not None:
        frame = model._parsed(model._later_frame(ask.X))
        if ask.y is not None and examples is None:
            target = pl.Series(ask.y)
    else:
        frame = examples.frame if examples else pl.DataFrame()
    for step in model.steps_:
        after = step.apply(frame) if frame.height else frame
        yield from step_working(step, frame, after, ask, target, examples and examples.frame)
        frame = after
    yield "" if frame.height else NEEDS_TABLE


def step_working(
    step: Step,
    before: pl.DataFrame,
    after: pl.DataFrame,
    ask: Ask,
    target: pl.Series | None = None,
    source: pl.DataFrame | None = None,
) -> Blocks:
    """The working of a fitted step. Without a `source`, the rows count as one if they fit the same."""
    if not (explain := _EXPLAINERS.get(step.name)):
        yield f"The step {step.name} has no arithmetic to show."
        return
    names = _columns(step, before)
    for name in names[: ask.first(len(names), _MOST_COLUMNS)]:
        fitted_on = _source(step, name, before, target) if source is None else take(source, name)
        supervised = getattr(step, "method", "") in SUPERVISED and fitted_on is not None
        yield from explain(
            Change(step, name, before, after, fitted_on, _codes(target) if supervised else None), ask
        )
    yield rest(len(names) - ask.first(len(names), _MOST_COLUMNS), "column")
    if not names:
        yield Title(step.name.capitalize())
        yield "There is no gap to fill." if step.name == "impute" else "There is no column to work on."


def _columns(step: Any, before: pl.DataFrame) -> list[str]:
    if step.name != "impute":
        return list(step.fitted)
    return [name for name in step.fitted.values if not before.height or take(before, name).has_nulls()]


def _source(step: Any, name: str, rows: pl.DataFrame, target: pl.Series | None) -> pl.Series | None:
    """The column, if fitting on it gives what the step holds."""
    if not rows.height or step.name == "encode":
        return None
    values = take(rows, name)
    kind = Kind.NUMERIC if values.dtype.is_numeric() else Kind.NOMINAL
    examples = TrainingRows(values.alias(name).to_frame(), {name: Column(name, kind)}, target)
    try:
        if step.name == "impute":
            return values if step.learn(examples.frame[name], examples) == step.fitted.values[name] else None
        again = replace(step, columns=(name,), skip=(), fitted=None).fit(examples).fitted
    except AssayError:
        return None
    return values if again.get(name) == step.fitted[name] else None


def _codes(target: pl.Series | None) -> Floats | None:
    return None if target is None else TrainingRows(pl.DataFrame(), {}, target).classes("")


def recipe_working(steps: list[tuple[Any, ...]], target: str | None, ask: Ask) -> Blocks:
    """The working of steps that ran, each with the table before and after it, and its rows' positions."""
    steps = [facts for facts in steps if facts[0].name in _EXPLAINERS]
    for step, before, after, positions in steps:
        classes = [values for values in before if values.name.casefold() == (target or "").strip().casefold()]
        numbered = replace(ask, row_numbers=None if positions is None else positions + 1)
        yield from step_working(step, before, after, numbered, classes[0] if classes else None)
    if not steps:
        yield "There is working to show with --impute, --smooth, --discretize, --scale or --encode."
