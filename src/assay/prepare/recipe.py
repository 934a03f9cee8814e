"""A recipe: how a file's cells are read and repaired, and the fitted steps that follow."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints
from assay._runtime.blocks import run_blocks
from assay._runtime.errors import AssayError
from assay._runtime.recall import tell
from assay._runtime.words import listed, quoted
from assay.data.inference import threads_for
from assay.data.matching import with_names
from assay.prepare.losses import rows_from
from assay.prepare.repair import Repair, Stages
from assay.prepare.review import Correction, applicable, corrected
from assay.prepare.steps.base import Selection, Step


@dataclass(frozen=True)
class Layout:
    """The reading options that were given. In `mixed` columns, each stacked file has its own conventions."""

    separator: str | None = None
    quote: str | None = None
    encoding: str | None = None
    sheet: str | int | None = None
    header_row: int | None = None
    mixed: tuple[str, ...] = ()


@dataclass(frozen=True)
class Recipe:
    """Later files may lack the `target`, which only `fit` looks at."""

    target: str | None = None
    read: Layout = field(default_factory=Layout)
    columns: dict[str, Repair] = field(default_factory=dict)
    corrections: tuple[Correction, ...] = ()
    steps: tuple[Step, ...] = ()

    @property
    def ready(self) -> bool:
        """Whether there is nothing left to learn."""
        repairs = [repair.kind for repair in self.columns.values()]
        return bool(repairs) and all(repairs) and all(step.ready for step in self.steps)

    def apply(self, cells: pl.DataFrame, written: pl.DataFrame, n_jobs: int | None = None) -> pl.DataFrame:
        """The table that the recipe makes of some cells. It learns nothing from them."""
        cells, written = self.matched(cells), self.matched(written)
        if extra := [name for name in cells.columns if name not in self.columns]:
            logging.getLogger("assay").info(
                "Left %s as written: the recipe has no line for that.", listed(map(quoted, extra))
            )
        corrections = applicable(self.corrections, written)
        frame = cells.with_columns(stages.values for stages in self.repaired(cells, corrections, n_jobs))
        frame = self.corrected(frame, corrections)
        positions: Ints | None = np.arange(frame.height)
        for number, step in enumerate(self.steps, 1):
            with blamed(f"step {number} ({step.name})"):
                frame, positions = advanced(step, frame, positions)
        return frame

    def matched(self, cells: pl.DataFrame) -> pl.DataFrame:
        """The cells with the recipe's columns first, in its order and under its names."""
        if cells.columns == list(self.columns):
            return cells
        cells = with_names(cells, list(self.columns))
        excused = {*cells.columns, self.target}
        if absent := [name for name in self.columns if name not in excused]:
            raise AssayError(
                f"the table has no {listed(map(quoted, absent), joint='or')}, which the recipe expects. "
                "Check the file, or delete that line from the recipe's [columns]."
            )
        return pl.DataFrame([*self.known(cells), *(one for one in cells if one.name not in self.columns)])

    def known(self, cells: pl.DataFrame) -> pl.DataFrame:
        """The columns that the recipe has a repair for."""
        present = set(cells.columns)
        return pl.DataFrame([cells.get_column(name) for name in self.columns if name in present])

    def repaired(
        self, cells: pl.DataFrame, corrections: list[Correction], n_jobs: int | None = None
    ) -> list[Stages]:
        """The repair of each known column. A cell that is about to be corrected is no cause for a warning."""

        def repair(values: pl.Series) -> Stages:
            with blamed(f"the repair of {quoted(values.name)}"):
                return self.columns[values.name].stages(values)

        found = run_blocks(repair, self.known(cells).get_columns(), n_jobs=threads_for(cells, n_jobs))
        by_column = _by_column(corrections)
        for stages in found:
            settled = [one.row - 1 for one in by_column.get(stages.values.name, ())]
            lost = stages.unreadable.clone().scatter(settled, False) if settled else stages.unreadable
            self.columns[stages.values.name].vetted(stages._replace(unreadable=lost))
        return found

    def corrected(self, frame: pl.DataFrame, corrections: list[Correction]) -> pl.DataFrame:
        """A repaired table with some corrections in place."""
        by_column = _by_column(corrections)
        return frame.with_columns(
            corrected(frame.get_column(name), self.columns[name], own) for name, own in by_column.items()
        )


def advanced(step: Step, frame: pl.DataFrame, positions: Ints | None) -> tuple[pl.DataFrame, Ints | None]:
    """The table after a step, and its rows' positions in the source; None once rows have been merged."""
    with rows_from(positions):
        result = step.apply(frame)
    tell("step", step, frame, result, positions)
    if positions is not None and isinstance(step, Selection):
        return result, positions[step.rows(frame)]
    return result, positions if step.row_local else None


def _by_column(corrections: list[Correction]) -> dict[str, list[Correction]]:
    by_column: dict[str, list[Correction]] = {}
    for one in corrections:
        by_column.setdefault(one.column, []).append(one)
    return by_column


@contextmanager
def blamed(part: str) -> Iterator[None]:
    """Name the part of a recipe in which an error arises. An edited recipe can ask Polars for anything."""
    try:
        yield
    except AssayError as error:
        raise AssayError(f"in {part}, {error}") from None
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise AssayError(f"{part} does not fit the table: {str(error).splitlines()[0][:200]}") from None
