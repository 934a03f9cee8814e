"""A recipe on a partitioned table. It is settled on a sample, and then run on each partition by itself."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints
from assay._runtime.errors import AssayError
from assay._runtime.memory import require_memory
from assay._runtime.words import counted
from assay.data.parsing import as_text, finite
from assay.io.partitioned import added
from assay.io.partitions import Partitions
from assay.prepare import losses
from assay.prepare.columns import take
from assay.prepare.recipe import Recipe
from assay.prepare.review import Correction, applicable, checks
from assay.prepare.steps.rows import Sample

Outcome = TypeVar("Outcome")
_BYTES_PER_ROW_DRAWN_FROM = 48


@dataclass(frozen=True, eq=False)
class Plan:
    """A `recipe` whose steps treat each row by itself. Of the rows that it gives, only `drawn` are kept.

    Those are positions, by the first row number of each partition; None keeps all.
    """

    recipe: Recipe
    drawn: dict[int, Ints] | None = None

    @classmethod
    def of(cls, recipe: Recipe, cells: Partitions, sample: pl.DataFrame) -> "Plan":
        """The plan for a fitted recipe. `sample` has every way in which the cells are written."""
        last = draw_of(recipe)
        steps, corrections = recipe.steps[: -1 if last else None], _applicable(recipe, cells)
        with losses.gathering(0):
            stages = recipe.repaired(recipe.matched(sample), [], cells.driver.threads)
        # A partition may be too uniform to show that its dates or decimals are written another way.
        settled = {
            name: replace(recipe.columns[name], decimal=one.decimal, formats=one.formats, tolerant=True)
            for name, one in ((stage.values.name, stage.parsing) for stage in stages)
        }
        plan = cls(replace(recipe, columns=recipe.columns | settled, steps=steps, corrections=corrections))
        return replace(plan, drawn=_drawn(plan, last, cells)) if last else plan

    def within(self, row_numbers: Ints) -> Recipe:
        """The recipe for one partition, whose rows it counts from 1."""
        before, own = int(row_numbers[0]) - 1, self.recipe.corrections
        moved = (replace(one, row=one.row - before) for one in own if before < one.row <= row_numbers[-1])
        return replace(self.recipe, corrections=tuple(moved))

    def kept(self, frame: pl.DataFrame, row_numbers: Ints) -> pl.DataFrame:
        """What is kept of the rows that the recipe made of a partition."""
        return frame if self.drawn is None else frame[self.drawn[int(row_numbers[0])]]

    def apply(self, cells: pl.DataFrame, row_numbers: Ints) -> pl.DataFrame:
        """The rows that the plan makes of a partition."""
        return self.kept(self.within(row_numbers).apply(cells, cells, 1), row_numbers)


def draw_of(recipe: Recipe) -> Sample | None:
    """The recipe's last step if it draws rows. Any other step that needs all rows at once is refused."""
    last = recipe.steps[-1] if recipe.steps and isinstance(recipe.steps[-1], Sample) else None
    for step in recipe.steps[: -1 if last else None]:
        if not step.row_local:
            raise AssayError(
                f"the step {step.name} needs all rows in memory, and this table is read in partitions. "
                "Leave it out, or give a larger --memory and no --scheduler."
            )
    return last


def over_partitions(cells: Partitions, work: Callable[[pl.DataFrame, Ints], Outcome]) -> Iterator[Outcome]:
    """`work` of each partition that has rows. Their warnings are added up, and given at the end."""
    heard: dict[Any, Any] = {}
    with _notes_of_this_thread():
        for outcome, own in cells.map(partial(_listening, work), label="cleaning"):
            heard = added(heard, own)
            yield from outcome
    losses.tell(heard)


def checks_in(cells: Partitions, recipe: Recipe, rows: Ints) -> pl.Series:
    """The digests of some rows, as a review sheet has them."""

    def found(written: pl.DataFrame, row_numbers: Ints) -> dict[int, str]:
        at = np.flatnonzero(np.isin(row_numbers, rows))
        return dict(zip(row_numbers[at].tolist(), checks(recipe.matched(written), at + 1), strict=True))

    digests = {row: check for own in cells.map(found) for row, check in own.items()} if len(rows) else {}
    return pl.Series([digests[row] for row in rows.tolist()], dtype=pl.String)


def _applicable(recipe: Recipe, cells: Partitions) -> tuple[Correction, ...]:
    written = recipe.matched(cells.raw.frame)
    return tuple(applicable(recipe.corrections, written, (cells.rows, partial(checks_in, cells, recipe))))


def _drawn(plan: Plan, draw: Sample, cells: Partitions) -> dict[int, Ints]:
    """The draw that all rows in memory would give. It takes only their strata."""
    require_memory(_BYTES_PER_ROW_DRAWN_FROM * cells.rows, f"a sample of {counted(cells.rows, 'row')}", "")

    def strata(written: pl.DataFrame, row_numbers: Ints) -> tuple[int, pl.DataFrame]:
        frame = plan.apply(written, row_numbers)
        keys = {name: _hashed(take(frame, name)) for name in draw.stratify}
        return int(row_numbers[0]), pl.DataFrame(keys or {"none": pl.repeat(None, frame.height, eager=True)})

    with losses.gathering(0):
        firsts, keys = zip(*over_partitions(cells, strata), strict=True)
    chosen, starts = draw.rows(pl.concat(keys)), np.cumsum([0, *(one.height for one in keys)])
    pieces = np.split(chosen, np.searchsorted(chosen, starts[1:-1]))
    return {first: own - start for first, own, start in zip(firsts, pieces, starts, strict=False)}


def _hashed(values: pl.Series) -> pl.Series:
    return as_text(values).hash().set(finite(values).is_null(), None)


def _listening(
    work: Callable[[pl.DataFrame, Ints], Outcome], cells: pl.DataFrame, row_numbers: Ints
) -> tuple[list[Outcome], losses.Heard]:
    if not len(row_numbers):
        return [], {}
    with losses.gathering(int(row_numbers[0]) - 1) as heard:
        return [work(cells, row_numbers)], heard


@contextmanager
def _notes_of_this_thread() -> Iterator[None]:
    """The partitions would each repeat what was noted of the sample."""
    logger, thread = logging.getLogger("assay"), threading.get_ident()

    def is_own(record: logging.LogRecord) -> bool:
        return record.thread == thread

    logger.addFilter(is_own)
    try:
        yield
    finally:
        logger.removeFilter(is_own)
