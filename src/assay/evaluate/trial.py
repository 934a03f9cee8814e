"""A table, its target and its folds: the ground on which models are tried."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from sklearn.base import clone, is_classifier

from assay._estimator.labels import amounts, class_codes
from assay._estimator.tasks import CLASSIFICATION, REGRESSION, task_of
from assay._runtime.arrays import Floats, Ints
from assay._runtime.errors import AssayError
from assay.data import Matrix
from assay.data.names import resolve
from assay.data.sequences import Sequences
from assay.evaluate.held_out import Truth, positive_class
from assay.evaluate.plans import Plan, as_series, moments_of
from assay.splits.folds import Fold, units_of


@dataclass(frozen=True, eq=False)
class Trial:
    """`table` and `truth` hold the same rows; `method` says in words how they were split."""

    table: Any
    truth: Truth
    folds: list[Fold]
    method: str

    @classmethod
    def of(
        cls,
        model: Any,
        X: Any,
        y: Any,
        *,
        cv: Any = 5,
        holdout: float | None = None,
        groups: Any = None,
        time: Any = None,
        positive: object = None,
        random_state: int = 0,
    ) -> "Trial":
        """The trial that the arguments of `validate` describe."""
        table, (y, groups, time) = _separated(X, [y, groups, time])
        classes, values = class_codes(y) if predicts_classes(model, y) else (None, amounts(y))
        for name, given in (("target", values), ("groups", groups), ("time", time)):
            if given is not None and len(given) != _height(table):
                raise AssayError(f"the table has {_height(table):,} rows, and the {name} {len(given):,}.")
        if classes is None and positive is not None:
            raise AssayError("positive names a class, and this model predicts numbers.")
        chosen = None if classes is None else positive_class(classes, values, positive)
        truth = Truth(
            values, np.arange(len(values)) if groups is None else units_of(as_series(groups)), classes, chosen
        )
        plan = Plan(cv, holdout, random_state)
        return cls(table, truth, *plan.folds(truth, None if time is None else moments_of(time)))

    def fit(self, model: Any, rows: Ints) -> Any:
        """A copy of the model, with all its preparation, fitted on some rows alone."""
        return settled(clone(model), self.truth).fit(take(self.table, rows), self.truth.labels(rows))

    def predict(self, fitted: Any, table: Any) -> tuple[Floats, Floats | None]:
        """A model's predictions in the terms of `truth`, and its scores for the positive class."""
        predicted, classes = np.ravel(fitted.predict(table)), self.truth.classes
        if classes is None:
            return predicted.astype(np.float64), None
        return np.searchsorted(classes, predicted).astype(np.float64), self._ranking(fitted, table)

    def _ranking(self, fitted: Any, table: Any) -> Floats | None:
        scorer = getattr(fitted, "predict_proba", None) or getattr(fitted, "decision_function", None)
        if self.truth.classes is None or self.truth.positive is None or scorer is None:
            return None
        scores = np.asarray(scorer(table), np.float64)
        scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
        # A rare class may be absent from the rows that this fold learned from.
        return np.asarray(scores[:, fitted.classes_ == self.truth.classes[self.truth.positive]].sum(axis=1))


def predicts_classes(model: Any, y: Any) -> bool:
    """Whether a model predicts classes. One that lets the target decide is asked about all of it."""
    if not hasattr(model, "fit") or isinstance(model, type):
        raise AssayError(f"a model is needed, such as DecisionTree() or model('svm'), not {model!r}.")
    return task_of(y) == CLASSIFICATION if _undecided(model) else bool(is_classifier(model))


def settled(model: Any, truth: Truth) -> Any:
    """The model with its task fixed, so that no fold's own rows can suggest another."""
    return model.set_params(
        **dict.fromkeys(_undecided(model), REGRESSION if truth.classes is None else CLASSIFICATION)
    )


def _undecided(model: Any) -> list[str]:
    parameters = model.get_params()
    return [name for name in parameters if name.rpartition("__")[2] == "task" and parameters[name] == "auto"]


def take(table: Any, rows: Ints) -> Any:
    """Some rows of a table, in its own type."""
    if isinstance(table, Matrix):
        return table.take(rows)
    if isinstance(table, list):
        return [table[row] for row in rows]
    return table.iloc[rows] if hasattr(table, "iloc") else table[rows]


def _height(table: Any) -> int:
    return (
        table.rows if isinstance(table, Matrix) else len(table) if isinstance(table, list) else table.shape[0]
    )


def _separated(table: Any, given: list[Any]) -> tuple[Any, list[Any]]:
    """The table without the columns that are given by name, and each of `given` as its values."""
    if isinstance(table, str) or not (hasattr(table, "__getitem__") or isinstance(table, Matrix)):
        raise AssayError(
            f"a table of rows is needed, not a {type(table).__name__}. Read a file with assay.read."
        )
    table = pl.DataFrame(table, strict=False) if isinstance(table, dict) else table
    table = table.collect() if isinstance(table, pl.LazyFrame) else table
    table = list(table) if isinstance(table, tuple) else table
    table = table.to_lists() if isinstance(table, Sequences) else table
    known = [str(name) for name in getattr(table, "columns", ())]
    names = {one: resolve(one, known, "the table") for one in given if isinstance(one, str)}
    values = [table[names[one]] if isinstance(one, str) else one for one in given]
    return table[[name for name in table.columns if name not in names.values()]] if names else table, values
