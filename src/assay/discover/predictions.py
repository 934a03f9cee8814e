"""A saved model on new rows: the columns that it adds, and its score."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from assay._estimator.labels import amounts
from assay._estimator.wording import holds_prose
from assay._runtime.arrays import Ints
from assay._runtime.errors import AssayError
from assay.conditions.condition import spell
from assay.data import Matrix
from assay.data.notes import Change
from assay.data.prose import sources
from assay.data.table import Table
from assay.evaluate.held_out import HeldOut, Truth, positive_class
from assay.evaluate.scores import Score, scores_of
from assay.evaluate.trial import Trial, take
from assay.io.later import Later
from assay.splits.folds import Fold

_TEXT_ROWS = 10_000


def predictions(
    model: Any, table: Table, positive: object, n_jobs: int | None
) -> tuple[pl.DataFrame, list[Change]]:
    """Each row's `prediction`, with its `probability` and `reason` where the model has them.

    A class of interest also gets a column of its own probability, to rank the rows by.
    """
    if table.frame.is_empty():
        raise AssayError(f"{table.source} has column names but no rows.")
    rows, changes = inputs_for(model, table, n_jobs)
    return pl.concat([_added(model, part, positive) for part in _parts(rows)]), changes


def _parts(rows: Any) -> list[Any]:
    """The rows in blocks if they hold text, which a model spreads over hundreds of columns."""
    if not (isinstance(rows, Matrix) and holds_prose(rows)):
        return [rows]
    return [rows.take(part) for part in np.array_split(np.arange(rows.rows), rows.rows // _TEXT_ROWS + 1)]


def _added(model: Any, rows: Any, positive: object) -> pl.DataFrame:
    added = (
        _classes(model, rows, positive) if hasattr(model, "predict_proba") else [_plain(model.predict(rows))]
    )
    if positive is not None and len(added) == 1:
        raise AssayError("--positive names a class, and this model gives no probabilities of classes.")
    reasons = [model.reasons(rows)] if hasattr(model, "rules_") else []
    return pl.DataFrame([*added, *reasons])


def inputs_for(model: Any, table: Table, n_jobs: int | None) -> tuple[Any, list[Change]]:
    """The table as a model takes it. Its columns match by name, in any order."""
    if hasattr(model, "inputs_from"):
        return model.inputs_from(table)  # type: ignore[no-any-return]
    if hasattr(model, "columns_"):
        later = Later.of(table, sources(model.columns_), n_jobs)
        return later.matrix, later.changes
    if not hasattr(model, "feature_names_in_"):
        raise AssayError("this model is not fitted, or was fitted on columns with no names to match.")
    return pl.DataFrame({name: table.frame[table.name_of(name)] for name in model.feature_names_in_}), []


def _classes(model: Any, rows: Any, positive: object) -> list[pl.Series]:
    chances, classes = model.predict_proba(rows), model.classes_
    # A rule's class is fixed, whatever its probabilities; any other of our models names the likeliest.
    likeliest = hasattr(model, "columns_") and not hasattr(model, "rules_")
    chosen = chances.argmax(axis=1) if likeliest else np.searchsorted(classes, model.predict(rows))
    added = [
        _plain(classes).gather(chosen),
        pl.Series("probability", chances[np.arange(len(chosen)), chosen]),
    ]
    wanted = getattr(model, "positive_", None) if positive is None else positive
    if wanted is not None and (position := positive_class(classes, np.empty(0), wanted)) is not None:
        added.append(pl.Series(f"probability_{spell(classes.tolist()[position])}", chances[:, position]))
    return added


def _plain(values: Any) -> pl.Series:
    return pl.Series("prediction", values.tolist() if values.dtype == object else values)


def score_on(
    model: Any, table: Table, rows: Ints, actual: pl.Series, metric: str, n_jobs: int | None
) -> Score:
    """A saved model's score on some rows of a table, whose targets are `actual`."""
    inputs, places = take(inputs_for(model, table, n_jobs)[0], rows), np.arange(len(rows))
    if not hasattr(model, "classes_"):
        truth = Truth(amounts(actual), places)
    else:
        # Classes are matched in words. One that is new gets a place of its own, and is always missed.
        names = [spell(label) for label in model.classes_.tolist()]
        code_of = {
            label: names.index(spell(label)) if spell(label) in names else len(names)
            for label in actual.unique()
        }
        codes = actual.replace_strict(code_of, return_dtype=pl.Float64).to_numpy()
        positive = positive_class(model.classes_, codes, getattr(model, "positive_", None))
        truth = Truth(codes, places, np.array([*names, ""], object), positive)
    everything = [Fold(places, places)]
    trial = Trial(inputs, replace(truth, classes=getattr(model, "classes_", None)), everything, "")
    scores = scores_of(HeldOut.of(truth, everything, [trial.predict(model, inputs)]))
    if metric not in scores:
        raise AssayError("these rows hold only one class.")
    return scores[metric]
