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
from assay._runtime.words import counted, quoted
from assay.conditions.condition import spell
from assay.data import Kind, Matrix
from assay.data.names import suggests_identifier
from assay.data.notes import Change
from assay.evaluate.held_out import Truth, positive_class
from assay.evaluate.plans import Plan, units_of
from assay.evaluate.trial import Trial
from assay.quality.profile import Profile
from assay.quality.target import Target

_FEWEST_GROUPS, _MOST_ALONE = 10, 0.9


@dataclass(frozen=True, eq=False)
class Examples:
    """`matrix` and `truth` hold the table's `rows`: those with a target, and each record once."""

    name: str
    rows: Ints
    matrix: Matrix
    truth: Truth
    changes: tuple[Change, ...]

    @classmethod
    def of(
        cls,
        profile: Profile,
        target: Target,
        columns: list[str],
        *,
        classes: bool,
        group: str | None = None,
        find_group: bool = True,
        most_rows: int | None = None,
    ) -> "Examples":
        """The examples in a table, or a sample of them. `find_group` takes an id that repeats for `group`."""
        if not columns:
            raise AssayError("no column is left to predict the target from. Give --keep COL to use one.")
        rows, changes = profile.sample(most_rows or profile.rows, target.values), []
        if find_group and group is None and (group := _repeating_id(profile)):
            changes.append(
                Change(f"Kept the rows of each {quoted(group)} in one fold, since that id repeats.")
            )
        units = np.arange(len(rows)) if group is None else units_of(profile.table.frame[group].gather(rows))
        positions = [profile.matrix.positions[name] for name in columns]
        matrix = Matrix(
            tuple(profile.matrix.columns[position] for position in positions),
            profile.matrix.values[np.ix_(np.array(positions), rows)],
        )
        return cls(target.column.name, rows, matrix, _truth(target, rows, units, classes), tuple(changes))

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

    def without(self, column: str) -> "Examples":
        """These examples, less one column."""
        position = self.matrix.positions[column]
        columns = self.matrix.columns[:position] + self.matrix.columns[position + 1 :]
        return replace(self, matrix=Matrix(columns, np.delete(self.matrix.values, position, axis=0)))

    def marked(self, model: Any) -> Any:
        """A fitted model, told which class is of interest, so that `assay apply` can give its probability."""
        if self.truth.classes is not None and self.truth.positive is not None:
            model.positive_ = self.truth.classes.tolist()[self.truth.positive]
        return model


def left_out(profile: Profile, target: Target) -> list[Change]:
    """What to tell about the rows that are not examples."""
    blank, copies = profile.rows - target.tally.rows, len(profile.copied_rows)
    return [
        *[Change(f"Left out {counted(blank, 'row')} with no {quoted(target.column.name)}.")] * bool(blank),
        *[
            Change(
                f"Left out {counted(copies, 'copy', 'copies')} of other rows, which would flatter the score."
            )
        ]
        * bool(copies),
    ]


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


def _repeating_id(profile: Profile) -> str | None:
    """The identifier with the most values among those that many rows share, as a customer's visits do."""
    repeating = [
        summary
        for summary in profile.columns
        if summary.column.kind == Kind.IDENTIFIER
        and _FEWEST_GROUPS
        <= summary.distinct
        <= _MOST_ALONE * (profile.rows - len(profile.copied_rows) - summary.missing)
        and 2 * summary.missing < profile.rows
        and suggests_identifier(summary.column.name)
    ]
    return max(repeating, key=lambda summary: summary.distinct).column.name if repeating else None
