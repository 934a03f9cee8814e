"""The rows and columns that a model of a table learns from."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from assay._estimator.labels import class_codes
from assay._estimator.tasks import CLASSIFICATION, REGRESSION
from assay._runtime.arrays import Floats, Ints
from assay._runtime.errors import AssayError
from assay.conditions.condition import spell
from assay.data import Matrix
from assay.data.prose import Prose
from assay.discover.groups import Groups
from assay.discover.usable import part_of
from assay.evaluate.held_out import Truth, positive_class
from assay.evaluate.plans import Plan
from assay.evaluate.trial import Trial
from assay.quality.profile import Profile
from assay.quality.target import Target


@dataclass(frozen=True, eq=False)
class Examples:
    """`matrix` and `truth` hold the table's `rows`: those with a target, and each record once."""

    name: str
    rows: Ints
    matrix: Matrix
    truth: Truth

    @classmethod
    def of(
        cls,
        profile: Profile,
        target: Target,
        columns: list[str],
        *,
        classes: bool,
        groups: Groups | None = None,
        most_rows: int | None = None,
    ) -> "Examples":
        """The examples in a table, or a sample of them."""
        if not columns:
            raise AssayError("no column is left to predict the target from. Give --keep COL to use one.")
        rows = profile.sample(most_rows or profile.rows, target.values)
        units = np.unique(groups.units[rows], return_inverse=True)[1] if groups else np.arange(len(rows))
        positions = [profile.matrix.positions[name] for name in columns]
        matrix = _with_own_texts(part_of(profile.matrix, positions, rows), profile, rows)
        return cls(target.column.name, rows, matrix, _truth(target, rows, units, classes))

    @property
    def task(self) -> str:
        """The task, as models name it."""
        return REGRESSION if self.truth.classes is None else CLASSIFICATION

    @cached_property
    def labels(self) -> pl.Series:
        """The target as a model takes it, under its name."""
        values = self.truth.labels(np.arange(len(self.rows)))
        return pl.Series(self.name, values.tolist() if values.dtype == object else values)

    def trial(self, plan: Plan, moments: Floats | None = None) -> Trial:
        """These examples, split into folds."""
        return Trial(self.matrix, self.truth, *plan.folds(self.truth, moments))

    def only(self, names: set[str]) -> "Examples":
        """These examples in the columns that are among `names`; in all if none is."""
        kept = [position for name, position in self.matrix.positions.items() if name in names]
        if len(kept) in (0, len(self.matrix.columns)):
            return self
        columns = tuple(self.matrix.columns[position] for position in kept)
        return replace(self, matrix=Matrix(columns, self.matrix.values[kept]))

    def marked(self, model: Any) -> Any:
        """A fitted model, told which class is of interest, so that `assay apply` can give its probability."""
        if self.truth.classes is not None and self.truth.positive is not None:
            model.positive_ = self.truth.classes.tolist()[self.truth.positive]
        return model


def holds_classes(profile: Profile, target: Target) -> bool:
    """Whether a model predicts classes. Naming one value of an amount as positive does not make it so."""
    return bool(target.classes and Target.of(profile, target.column.name).classes)


def _with_own_texts(matrix: Matrix, profile: Profile, rows: Ints) -> Matrix:
    """The matrix of some `rows` with a corpus of theirs, embedded on all threads before any fold starts."""
    columns = list(matrix.columns)
    for position, column in enumerate(columns):
        if isinstance(column, Prose) and 2 * len(rows) < profile.rows:
            # A corpus judges its words on a sample, which would hold too few of these rows.
            cells = profile.table.frame[column.name].gather(rows)
            column = columns[position] = column.holding(cells)
            matrix.values[position] = column.encode(cells)
        if isinstance(column, Prose) and column.embedder is not None:
            column.vectors(np.zeros(0))
    return Matrix(tuple(columns), matrix.values)


def _truth(target: Target, rows: Ints, units: Ints, classes: bool) -> Truth:
    if not classes:
        return Truth(target.values[rows], units)
    present, places = np.unique(target.values[rows], return_inverse=True)
    values = [target.column.to_value(code) for code in present]
    # A fraction or a date can name a class only as text.
    labels = values if all(isinstance(value, str | int) for value in values) else list(map(spell, values))
    known, order = class_codes(pl.Series(labels))
    chosen = (
        labels[present.tolist().index(target.classes[0])]
        if target.task == "binary" and target.classes[0] in present
        else None
    )
    return Truth(order[places], units, known, positive_class(known, order[places], chosen))
