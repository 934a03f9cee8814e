"""Cleaning a partitioned table: repairs learned from all rows, steps fitted on a sample."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints
from assay._runtime.errors import AssayError
from assay._runtime.words import counted, listed
from assay.data import Column
from assay.data.hints import Hints
from assay.data.parsing import DTYPES
from assay.io.partitioned import PartitionedTable
from assay.io.partitions import Partitions
from assay.io.row_writer import Piece
from assay.prepare import log, losses
from assay.prepare.cleaning import Cleaning
from assay.prepare.diagnosis import Diagnosis, for_examination, learned_repair, with_missing
from assay.prepare.partitioned import Plan, draw_of, over_partitions
from assay.prepare.recipe import Recipe
from assay.prepare.repair import Repair, Stages
from assay.prepare.review import MOST_LINES, worst_lines
from assay.quality.appraisal import Flag
from assay.quality.census import Census, flagged


class Cleaned(NamedTuple):
    """What cleaning makes of a partition: its rows and log, encoded, and its lines to review."""

    rows: Piece | None
    log: Piece
    counts: pl.DataFrame
    review: pl.DataFrame
    doubtful: int


@dataclass(frozen=True, eq=False)
class _Flagged(Diagnosis):
    """A diagnosis that finds its suspects in whichever rows it is shown."""

    flags: dict[str, tuple[Column, list[Flag]]]

    def suspects_in(self, stages: Stages) -> list[tuple[str, Ints]]:
        """The positions of the cells that each kind of problem touches."""
        if stages.values.name not in self.flags:
            return []
        column, flags = self.flags[stages.values.name]
        values = stages.parsed
        if column.parsing.storage != "string" and values.dtype != DTYPES[column.parsing.storage]:
            values = column.parsing.apply(values)
        marks = flagged(column, flags, values)
        return [(flag.kind, np.flatnonzero(own)) for flag, own in zip(flags, marks, strict=True)]


def diagnose_partitions(
    cells: Partitions, recipe: Recipe, hints: Hints, given: Mapping[str, Repair], sample: pl.DataFrame
) -> Diagnosis:
    """What `diagnose` finds, from the tallies of all rows. `sample` has every way of writing the cells."""
    sample = recipe.matched(sample)
    asked = {name: given.get(name, Repair()) for name in sample.columns}
    examined = pl.DataFrame([for_examination(values, asked[values.name]) for values in sample])
    if sample.columns != cells.raw.frame.columns or any(one.kind or one.map for one in asked.values()):
        cells = cells.rewritten(partial(_for_examination, recipe, asked))
    table = PartitionedTable(cells, with_missing(hints.resolved(sample.columns, cells.raw.source), asked))
    census = Census.of(table, [name for name, one in asked.items() if one.as_is], size=cells.telling_rows)
    described = replace(census.sample, changes=tuple(one for one in table.changes if one.columns))
    commas = any(column.parsing.decimal == "," for column in table.schema) or hints.decimal == ","
    repairs = {
        column.name: learned_repair(column, described, sample, examined, asked[column.name], commas=commas)
        for column in described.schema
    }
    flags = {name: (one.column, one.flags) for name, one in census.appraisals.items() if one.flags}
    found = Diagnosis.of(described, asked, repairs, {})
    changes = tuple(one for one in found.changes if one not in cells.raw.changes)
    return _Flagged(repairs, {}, changes, found.problems, flags)


def _for_examination(recipe: Recipe, asked: Mapping[str, Repair], cells: pl.DataFrame) -> pl.DataFrame:
    with losses.gathering(0):
        return pl.DataFrame([for_examination(values, asked[values.name]) for values in recipe.matched(cells)])


class PartitionedCleaning:
    """Fits `recipe` on construction. `partitions` then runs it, and `last_lines` end its log."""

    def __init__(self, recipe: Recipe, cells: Partitions, diagnosis: Diagnosis, sample: pl.DataFrame) -> None:
        self._cells, self._diagnosis, last = cells, diagnosis, draw_of(recipe)
        steps, telling = recipe.steps[: -1 if last else None], cells.with_witnesses(sample)
        # Only what a step learns of extremes and levels may come from the cells that were added for them.
        both, partial_recipe = pl.concat([sample, telling]), replace(recipe, steps=steps, corrections=())
        with losses.gathering(0):
            fitted = Cleaning(
                partial_recipe, both, both, diagnosis, cells.driver.threads, typical=sample.height
            )
        if learning := [step.name for step in steps if not step.ready]:
            rows = f"{sample.height:,} of the {counted(cells.rows, 'row')}"
            logging.getLogger("assay").info("Fitted %s on a uniform sample of %s.", listed(learning), rows)
        self.recipe = replace(recipe, steps=(*fitted.recipe.steps, *filter(None, [last])))
        self._lines = fitted.log.filter(pl.col("row").is_null() & pl.col("column").is_not_null())
        self._plan = Plan.of(self.recipe, cells, telling)

    def partitions(self, output: Path, log_path: Path) -> Iterator[Cleaned]:
        """Each partition, cleaned, for the files that its rows and its log go to."""
        return over_partitions(self._cells, partial(_cleaned, self._plan, self._diagnosis, output, log_path))

    def last_lines(self, rows: int) -> pl.DataFrame:
        """The log's lines on whole columns, and on the `rows` that are left."""
        if not rows:
            raise AssayError("no row is left after the steps.")
        left = log.whole_column(None, f"selected: {rows:,} rows of {self._cells.rows:,}")
        return log.joined([self._lines, *[left] * (rows != self._cells.rows)])


def _cleaned(
    plan: Plan, diagnosis: Diagnosis, output: Path, log_path: Path, cells: pl.DataFrame, row_numbers: Ints
) -> Cleaned:
    cleaning = Cleaning(plan.within(row_numbers), cells, cells, diagnosis, 1, may_be_empty=True)
    moved = pl.col("row") + int(row_numbers[0]) - 1
    lines = cleaning.log.drop_nulls("row").with_columns(moved)
    rows = Piece.of(plan.kept(cleaning.frame, row_numbers), output) if cleaning.frame.height else None
    review = cleaning.review.with_columns(moved)
    return Cleaned(rows, Piece.of(lines, log_path), log.counts(lines), review, cleaning.doubtful.height)


def with_review(sheet: pl.DataFrame | None, more: pl.DataFrame) -> pl.DataFrame:
    """A review sheet with the lines of one more partition. It is cut back when it has grown too long."""
    joined = more if sheet is None else pl.concat([sheet, more])
    return worst_lines(joined) if joined.height > 1.5 * MOST_LINES else joined
