"""`bias`: the audit of a model, or of predictions that were made elsewhere."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats, Ints
from assay._runtime.errors import AssayError
from assay.data import Matrix
from assay.data.names import as_names
from assay.evaluate.held_out import HeldOut, Truth
from assay.evaluate.plans import as_series
from assay.evaluate.trial import Trial
from assay.evaluate.validation import run_trial
from assay.predict import catalogue
from assay.privacy.fairness import Bias, Predictions
from assay.privacy.protected import protected_aside, protected_names
from assay.quality.profile import Profile, profile
from assay.quality.set_aside import set_aside
from assay.quality.target import Target


def bias(
    source: Any,
    target: str,
    protected: str | Iterable[str],
    *,
    model: Any = "tree",
    predicted: Any = None,
    positive: object = None,
    ignore: str | Iterable[str] = (),
    group: str | None = None,
    cv: Any = 5,
    random_state: int = 0,
    **options: Any,
) -> Bias:
    """Selection and error rates by group, with intervals, and the columns that stand in for `protected`.

    Args:
        source: a frame, or anything that `assay.read` takes; `options` are those of `assay.read`.
        target: the column to predict.
        protected: the columns whose groups to compare. The model does not see them.
        model: an estimator, or the name of one of assay's. Its rates come from `cv` folds.
        predicted: predictions to audit instead of a model's: a column's name, or one for each row.
        positive: the class that counts as selected. By default, the rarer of two.
        ignore: further columns to leave out.
        group: the column that tells whose each row is, where a person has several.
    """
    seen = profile(source, **options)
    goal = Target.of(seen, target, positive)
    if not (names := protected_names(seen, protected, goal.column.name)):
        raise AssayError('name a protected column, as in protected="sex".')
    unused = [*as_names(ignore), *(name for name in (predicted, group) if isinstance(name, str))]
    columns = _columns(seen, goal, names, unused)
    rows = (
        np.flatnonzero(~np.isnan(goal.values))
        if predicted is not None
        else seen.sample(seen.rows, goal.values)
    )
    if isinstance(model, str):
        model = catalogue.model(model, task="classification" if goal.classes else "regression")
    labels, units = (
        _labels(goal, goal.values[rows]),
        group and seen.table.frame[seen.table.name_of(group)][rows],
    )
    chosen = _labels(goal, np.array(goal.classes))[0] if goal.task == "binary" else None
    table = _features(seen, columns, rows, model)
    trial = Trial.of(model, table, labels, cv=cv, groups=units, positive=chosen, random_state=random_state)
    if predicted is not None:
        held = _given(trial.truth, goal, _encoded(seen, goal, predicted)[rows])
    elif columns:
        held = run_trial(model, trial, seen.n_jobs).held_out
    else:
        raise AssayError("no column is left to predict the target from.")
    return Bias.of(seen, names, columns, Predictions(goal.column.name, held, rows))


def _columns(seen: Profile, goal: Target, protected: list[str], unused: list[str]) -> list[str]:
    aside = set_aside(seen, goal, [*unused, *protected_aside(seen, protected, {goal.column.name})])
    left_out = {goal.column.name, *(one.column for one in aside)}
    return [name for name in seen.table.schema.names if name not in left_out]


def _features(seen: Profile, columns: list[str], rows: Ints, model: Any) -> Any:
    """The rows as a model takes them: assay's own have the profile's repairs."""
    if not type(model).__module__.startswith("assay."):
        return seen.table.frame[columns][rows]
    positions = np.array([seen.matrix.positions[name] for name in columns], np.int64)
    return Matrix(
        tuple(seen.matrix.columns[one] for one in positions), seen.matrix.values[np.ix_(positions, rows)]
    )


def _labels(goal: Target, codes: Floats) -> pl.Series:
    """Encoded values of the target as a model takes them."""
    if not goal.classes:
        return pl.Series(goal.column.name, codes)
    distinct, places = np.unique(codes, return_inverse=True)
    values = [goal.column.to_value(code) for code in distinct]
    plain = all(isinstance(value, str | int) for value in values)
    return pl.Series(goal.column.name, values if plain else list(map(str, values))).gather(places)


def _encoded(seen: Profile, goal: Target, predicted: Any) -> Floats:
    values = (
        seen.table.frame[seen.table.name_of(predicted)]
        if isinstance(predicted, str)
        else as_series(predicted)
    )
    if len(values) != seen.rows:
        raise AssayError(f"the table has {seen.rows:,} rows, and the predictions {len(values):,}.")
    return goal.column.encode(goal.column.parsing.apply(values))


def _given(truth: Truth, goal: Target, codes: Floats) -> HeldOut:
    """Predictions from elsewhere, as one fold."""
    if np.isnan(codes).any() or (goal.classes and not np.isin(codes, goal.tally.values).all()):
        raise AssayError(
            f"each prediction must be a value of {goal.column.name}, and some are missing or are not. "
            "Turn probabilities into classes first."
        )
    if truth.classes is not None:
        codes = np.searchsorted(truth.classes, _labels(goal, codes).to_numpy()).astype(np.float64)
    rows = np.arange(len(codes))
    return HeldOut(truth, rows, np.zeros_like(rows), codes, np.full(len(rows), truth.trivial(rows)))
