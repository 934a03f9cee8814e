"""The rows that a supervised model is explained on."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl
from sklearn.base import clone

from assay._runtime.errors import AssayError
from assay._runtime.recall import recalled
from assay._runtime.words import counted
from assay.data import Matrix
from assay.distance.encoding import as_table
from assay.evaluate.trial import take
from assay.report.working.ask import Ask
from assay.report.working.blocks import Title
from assay.report.working.numerals import named

NEEDS_ROW = "To see the steps for one row, pass it: assay.show_work(model, row)."


class Example(NamedTuple):
    """One row, as a table that a model takes, and its target or None."""

    row: Any
    target: Any


def title_for(method: str, model: Any, ask: Ask, example: Example | None = None) -> Title:
    """The title of a model's working."""
    row = f", on row {ask.number_of(ask.row - 1)}" if example else ""
    return Title(f"{method} for {named(model.target_name_)}{row}")


def fitted_again(model: Any, ask: Ask) -> Any:
    """A copy of the model, fitted on the same rows so that its steps can be heard; None without the rows."""
    if ask.X is not None and ask.y is not None:
        return clone(model).fit(ask.X, ask.y)
    if (training := recalled(model)) is None:
        return None
    return clone(model).fit(training.matrix, _targets(model, training.target), training.weights)


def unless_same(model: Any, again: Any) -> str:
    """A warning, if the steps that were heard are not those of the model."""
    if str(model).split("\n")[1:] == str(again).split("\n")[1:]:
        return ""
    return (
        "Fitting again on these rows gave another model, whose steps these are. The first had other rows, "
        "sample weights, or no fixed random_state."
    )


def one_row(model: Any, ask: Ask) -> Example | None:
    """The row to explain, from those given or else from those that the model was fitted on."""
    if ask.X is None:
        if (training := recalled(model)) is None:
            return None
        table, targets = training.matrix, _targets(model, training.target)
    else:
        table, targets = _as_rows(ask.X, model.n_features_in_), ask.y
    size = table.rows if isinstance(table, Matrix) else len(table)
    if ask.row > size:
        raise AssayError(f"there is no row {ask.row:,}: the table has {counted(size, 'row')}.")
    known = np.ravel(np.asarray(targets, object))
    if targets is not None and len(known) != size:
        raise AssayError(f"the table has {counted(size, 'row')}, and the target has {len(known):,}.")
    return Example(take(table, np.array([ask.row - 1])), None if targets is None else known[ask.row - 1])


def _as_rows(given: Any, width: int) -> Any:
    """A table, from one or from a single row's values."""
    if isinstance(given, dict) and all(np.ndim(value) == 0 for value in given.values()):
        return as_table([given])
    is_flat = isinstance(given, list | tuple | np.ndarray) and all(map(np.isscalar, given[:1]))
    return as_table([list(given)] if is_flat and len(given) == width else given)


def _targets(model: Any, target: Any) -> pl.Series:
    values = model.classes_[target.astype(np.int64)].tolist() if hasattr(model, "classes_") else target
    return pl.Series(model.target_name_, values)
