"""Cleaning a file: fitting a recipe to it, with the log of every change and the cells to review."""

import logging
from dataclasses import replace

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints
from assay._runtime.blocks import run_blocks
from assay._runtime.errors import AssayError
from assay._runtime.words import quoted
from assay.data import Column, Kind
from assay.data.inference import threads_for
from assay.data.kinds import describe
from assay.data.parsing import Parsing, storage_of
from assay.prepare import log
from assay.prepare.columns import workable
from assay.prepare.diagnosis import Diagnosis
from assay.prepare.recipe import Recipe, advanced, blamed
from assay.prepare.repair import Stages, changes
from assay.prepare.review import Correction, applicable, doubtful_cells, review_sheet
from assay.prepare.steps.aggregate import Aggregate
from assay.prepare.steps.base import ColumnStep, Selection, Step
from assay.prepare.steps.discretize import SUPERVISED, Discretize
from assay.prepare.steps.impute import Impute, variance_kept, variance_note
from assay.prepare.steps.rows import Drop, Keep
from assay.prepare.training import TrainingRows

# These steps change some cells. The others rewrite whole columns, and get a line for each column.
_CELL_BY_CELL = {"impute": "imputed", "smooth": "smoothed", "generalize": "generalized"}
_BY_EXTREMES = ("minmax", "decimal", "equal_width", "log", "sqrt")


class Cleaning:
    """Runs a recipe on construction, fitting each step that needs it, and makes the calls that a replay does.

    `frame` is the result, and `recipe` gives it again. Of a sample, only the first `typical` rows are drawn
    evenly; a partition `may_be_empty` after a step.
    """

    def __init__(
        self,
        recipe: Recipe,
        cells: pl.DataFrame,
        written: pl.DataFrame,
        diagnosis: Diagnosis,
        n_jobs: int | None = None,
        *,
        typical: int | None = None,
        may_be_empty: bool = False,
    ) -> None:
        self._typical, self._may_be_empty = typical, may_be_empty
        self.recipe, self._written = recipe, recipe.matched(written)
        corrections = applicable(recipe.corrections, self._written)
        stages = recipe.repaired(recipe.matched(cells), corrections, n_jobs)
        self.frame = pl.DataFrame([one.values for one in stages])

        def account(one: Stages) -> tuple[pl.DataFrame, pl.DataFrame]:
            name = one.values.name
            entries = changes(self._written.get_column(name), one, mapping=bool(recipe.columns[name].map))
            return entries, doubtful_cells(one, diagnosis.suspects_in(one))

        accounts = run_blocks(account, stages, n_jobs=threads_for(cells, n_jobs))
        self._log = [entries for entries, _ in accounts]
        self.doubtful = pl.concat([doubtful for _, doubtful in accounts])
        # Each row's position in the source; None once rows have been merged.
        self._positions: Ints | None = np.arange(self.frame.height)
        self._kinds = {name: repair.kind for name, repair in recipe.columns.items()}
        self._correct(corrections)
        self.recipe = replace(
            self.recipe, steps=tuple(self._run(*pair) for pair in enumerate(recipe.steps, 1))
        )

    @property
    def log(self) -> pl.DataFrame:
        """Every change: its `row`, `column`, `before`, `after` and `reason`."""
        return log.joined(self._log)

    @property
    def review(self) -> pl.DataFrame:
        """The review sheet."""
        return review_sheet(self.doubtful, self._written, self.recipe.columns)

    def _correct(self, corrections: list[Correction]) -> None:
        before, self.frame = self.frame, self.recipe.corrected(self.frame, corrections)
        for name in dict.fromkeys(one.column for one in corrections):
            self._log.append(
                log.differences(before[name], self.frame[name], np.arange(before.height), "correction")
            )
        settled = pl.DataFrame(
            [(one.row, one.column) for one in corrections],
            {"row": pl.Int64, "column": pl.String},
            orient="row",
        )
        self.doubtful = self.doubtful.join(settled, on=["row", "column"], how="anti", maintain_order="left")

    def _run(self, number: int, step: Step) -> Step:
        if self.frame.is_empty():
            return step
        with blamed(f"step {number} ({step.name})"):
            step = step if step.ready else self._fit(step)
            before, earlier = self.frame, self._positions
            self.frame, self._positions = advanced(step, before, earlier)
        if isinstance(step, Selection):
            self._follow_rows(step, before, earlier)
        elif isinstance(step, Aggregate):
            self._log.append(
                log.whole_column(None, f"aggregate: {before.height:,} rows became {self.frame.height:,}")
            )
        else:
            self._follow_cells(step, before)
        for values in self.frame:
            if not _same_kind(before.get_column(values.name, default=None), values):
                self._kinds[values.name] = None
        return step

    def _fit(self, step: Step) -> Step:
        name = self.recipe.target
        _refuse_leaks(step, name)
        frame = self._examples(step)
        columns = {values.name: _column(values, self._kinds.get(values.name)) for values in frame}
        target = None if name is None else frame.get_column(name, default=None)
        fitted = step.fit(TrainingRows(frame, columns, target))
        if isinstance(step, ColumnStep) and not fitted.reads:
            _note(f"The step {step.name} found no column to work on. Name one, or set its kind with --kind.")
        return fitted

    def _examples(self, step: Step) -> pl.DataFrame:
        if self._typical is None or self._positions is None:
            return self.frame
        selects = any(isinstance(one, Keep) and one.where for one in self.recipe.steps)
        by_extremes = not selects and (step.name == "encode" or getattr(step, "method", "") in _BY_EXTREMES)
        return self.frame.filter((self._positions < self._typical) != by_extremes)

    def _follow_rows(self, step: Selection, before: pl.DataFrame, earlier: Ints | None) -> None:
        if self.frame.is_empty() and not self._may_be_empty:
            raise AssayError(f"no row is left after the step {step.name}.")
        if isinstance(step, Drop) and earlier is not None and self._positions is not None:
            self._log.append(
                log.entries(np.setdiff1d(earlier, self._positions), None, None, None, "row dropped")
            )
        elif self.frame.height != before.height:
            self._log.append(
                log.whole_column(None, f"{step.name}: {self.frame.height:,} rows of {before.height:,}")
            )
        if isinstance(step, Keep) and self._positions is not None:
            self._forget_outside(self._positions, set(before.columns) - set(self.frame.columns))

    def _forget_outside(self, positions: Ints, left_out: set[str]) -> None:
        """The log and the review sheet concern only the rows and columns that were asked for."""
        rows = pl.Series(positions + 1).implode()
        wanted = pl.col("row").is_in(rows) & ~pl.col("column").is_in(list(left_out))
        self._log, self.doubtful = [self.log.filter(wanted.fill_null(True))], self.doubtful.filter(wanted)

    def _follow_cells(self, step: Step, before: pl.DataFrame) -> None:
        for values in self.frame:
            old = before.get_column(values.name, default=None)
            if old is not None and old.equals(values):
                continue
            if old is not None and step.name in _CELL_BY_CELL and self._positions is not None:
                self._log.append(log.differences(old, values, self._positions, _CELL_BY_CELL[step.name]))
            else:
                self._log.append(
                    log.whole_column(values.name, f"{step.name}: {'added' if old is None else 'every cell'}")
                )
        present = set(self.frame.columns)
        gone = [name for name in before.columns if name not in present]
        self._log += [log.whole_column(name, f"{step.name}: replaced") for name in gone]
        if isinstance(step, Impute) and (kept := variance_kept(before, self.frame)):
            _note(variance_note(kept))


def _refuse_leaks(step: Step, target: str | None) -> None:
    """A file does not say which rows will be used for training, so none may be filled from its label."""
    if isinstance(step, Impute) and step.strategy == "group_mean":
        if step.by is None or (target and step.by.strip().casefold() == target.casefold()):
            raise AssayError(
                "a mean by class would write the answer into the table, and inflate every later score. "
                'Use Imputer("class_mean") in a Pipeline, or group by another column with --by.'
            )
    elif isinstance(step, Impute) and step.strategy in ("knn", "iterative") and target is None:
        _note(
            "Gaps are estimated from all columns. If you mean to predict one, give --target to keep it out."
        )
    elif isinstance(step, Discretize) and step.method in SUPERVISED and target:
        _note(f"The cuts are chosen by {quoted(target)}, so score a model on other rows than these.")


def _column(values: pl.Series, kind: Kind | None) -> Column:
    if kind is None and values.dtype == pl.Int8:
        # Steps give this type to their 0-or-1 columns alone.
        return Column(values.name, Kind.BINARY)
    if kind is None and not isinstance(values.dtype, pl.Enum):
        found = workable(describe(values, Parsing(storage_of(values.dtype))), values)
        # A step makes amounts, even if they happen to run from 1 to n.
        return (
            replace(found, kind=Kind.NUMERIC)
            if values.dtype.is_numeric() and found.kind == Kind.IDENTIFIER
            else found
        )
    levels = tuple(values.dtype.categories) if isinstance(values.dtype, pl.Enum) else ()
    return Column(values.name, kind or Kind.ORDINAL, levels=levels)


def _same_kind(before: pl.Series | None, after: pl.Series) -> bool:
    if before is None:
        return False
    return before.dtype.base_type() == after.dtype.base_type() or (
        before.dtype.is_numeric() and after.dtype.is_numeric()
    )


def _note(text: str) -> None:
    logging.getLogger("assay").info("%s", text)
