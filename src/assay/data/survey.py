"""A first look at a column's cells, and the conventions that the columns show together."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from assay._runtime.lazy import lazy
from assay.data import markers, numbers

_GLANCE, _SAMPLE = 400, 100
_DIGIT = re.compile(r"\d")


@dataclass(frozen=True)
class Conventions:
    """How a table writes its values, for the cells that could be read two ways.

    `decimals` holds the decimal marks that some column uses beyond doubt. `separator` is that of a
    delimited file, and empty for any other source.
    """

    decimals: frozenset[str] = frozenset()
    gaps_are_blank: bool = False
    separator: str = ""


class Survey:
    """One column of text. Work is done on its distinct cells, and only when a decision needs it."""

    def __init__(self, cells: pl.Series, declared_missing: Sequence[str]) -> None:
        self.cells = cells
        self.declared_missing = list(declared_missing)
        self.plain = self._plain_numbers()

    @lazy
    def tally(self) -> pl.DataFrame:
        """Each distinct `raw` cell that is not null, the `cell` without outer spaces, and its `count`."""
        counts = self.cells.alias("raw").value_counts(name="count").drop_nulls()
        return counts.with_columns(cell=pl.col("raw").str.strip_chars())

    @lazy
    def filled(self) -> pl.DataFrame:
        """The tally of cells that are neither blank nor declared missing."""
        return self.tally.filter(~pl.col("cell").is_in(["", *self.declared_missing]))

    @lazy
    def values(self) -> pl.DataFrame:
        """The tally of cells that would have to be numbers or dates, were the column one of those."""
        return self.filled.filter(~markers.among_values(self.filled["cell"]))

    @lazy
    def words(self) -> pl.Series | None:
        """The sorted distinct cells, if they are few and all plainly labels. That spares every other test."""
        if self.plain is not None:
            return None
        sample = set(self.cells.gather_every(len(self.cells) // _SAMPLE + 1).to_list()) - {None}
        if not 0 < len(sample) <= _SAMPLE // 2 or all(map(_DIGIT.search, sample)):
            return None
        distinct = self.cells.unique().drop_nulls()
        if len(distinct) > _GLANCE or not all(map(self._is_clean, cells := distinct.to_list())):
            return None
        numbered = list(filter(_DIGIT.search, cells))
        may_be_values = numbered and self.cells.is_in(numbered).sum() * 4 > self.cells.count()
        return None if may_be_values else distinct.sort()

    @lazy
    def glance(self) -> pl.Series:
        """A few hundred cells from all over the column: enough to rule a type out, never in."""
        filled = self.cells.drop_nulls()
        cells = filled.gather_every(len(filled) // _GLANCE + 1).str.strip_chars()
        return cells.filter(~cells.is_in(["", *self.declared_missing]) & ~markers.among_values(cells))

    @lazy
    def may_be_numbers(self) -> bool:
        """False where numbers are plainly too few."""
        if self.plain is not None:
            return True
        if self.words is not None or self.glance.str.contains("[0-9]").sum() * 2 < len(self.glance):
            return False
        digits = numbers.bare(self.glance)
        return bool((numbers.fits(digits, ".") | numbers.fits(digits, ",")).sum() * 2 >= len(digits))

    @lazy
    def numerals(self) -> pl.DataFrame:
        """`values` with their bare `digits`, and whether these are a number under "." and under ","."""
        digits = numbers.bare(self.values["cell"])
        fitting = {mark: numbers.fits(digits, mark) for mark in ".,"}
        return self.values.with_columns(digits=digits, **fitting)

    @lazy
    def decimal(self) -> str | None:
        """The decimal mark that this column's own cells prove, if any."""
        if self.plain is not None:
            return "." if self.plain.dtype.is_float() and not self._only_dotted_thousands() else None
        if not self.may_be_numbers:
            return None
        point, comma = (self.numerals.filter(mark)["count"].sum() for mark in ".,")
        return None if point == comma else "." if point > comma else ","

    def _is_clean(self, cell: str) -> bool:
        special = markers.may_be_marker(cell) or cell.lower() in ("", "true", "false")
        return not (special or cell in self.declared_missing or cell != cell.strip())

    def _only_dotted_thousands(self) -> bool:
        for cells in (self.cells.head(_GLANCE), self.cells):
            if not (numbers.reads_either_way(cells) | cells.str.contains("^[+-]?[0-9]+$")).all():
                return False
        return True

    def _plain_numbers(self) -> pl.Series | None:
        # The common case, in one pass: every cell is a number as a program writes it.
        if not self.cells.count():
            return None
        for dtype in (pl.Int64, pl.Float64):
            for cells in (self.cells.head(_GLANCE), self.cells):
                values = cells.cast(dtype, strict=False)
                if values.null_count() > cells.null_count():
                    break
            else:
                return values
        return None


def conventions_of(surveys: Sequence[Survey], typed: Sequence[pl.Series], separator: str) -> Conventions:
    """What the numeric columns, whether still text or already `typed`, show about the table."""
    numeric = [survey for survey in surveys if survey.may_be_numbers and survey.cells.count()]
    writes_na = any(survey.plain is None and "NA" in survey.tally["cell"] for survey in numeric)
    columns = [
        *(survey.cells for survey in numeric),
        *(values for values in typed if values.dtype.is_numeric()),
    ]
    # Only a file shows how its gaps were written, so a frame's nulls count as the blanks they once were.
    blank = any(values.has_nulls() for values in columns)
    decimals = frozenset(survey.decimal for survey in numeric if survey.decimal)
    return Conventions(decimals, blank and not writes_na, separator)
