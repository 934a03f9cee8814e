"""Finding the table in a grid of cells, from a delimited file or a sheet alike."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints
from assay._runtime.errors import AssayError
from assay._runtime.words import counted, listed, quoted
from assay.data.names import distinct_names
from assay.data.notes import Change, Problem
from assay.data.places import Places
from assay.io.footer import footer_of
from assay.io.header import Head
from assay.io.totals import find_totals
from assay.io.units import is_units

REPEATS = ("repeat of the header", "repeats of the header")


@dataclass(frozen=True, eq=False)
class Grid:
    """Cells as text. For delimited text, `widths` holds the number of cells written in each record."""

    cells: pl.DataFrame
    source: str
    widths: Ints | None = None
    separator: str = ""


@dataclass(eq=False)
class Raw:
    """Named columns that are not yet parsed, and the account of how they were found."""

    frame: pl.DataFrame
    source: str
    separator: str = ""
    changes: list[Change] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def find_table(grid: Grid, header_row: int | None = None) -> Raw:
    """The table in `grid`. `header_row` counts the grid's rows from 1, and is 0 where there is none."""
    finder = _Finder(grid)
    finder.kept(header_row)
    return finder.raw


@dataclass(frozen=True, eq=False)
class Outline:
    """What the ends of a long grid tell about all of it.

    `names` are the columns' by position, of the `width` that a record may have. `others` are the rows that
    hold titles, names, units, totals or notes. `changes` leaves out what only all rows can tell.
    """

    names: dict[int, str]
    header: list[str]
    width: int
    typed: list[int]
    others: Ints
    changes: list[Change]

    @classmethod
    def of(cls, grid: Grid, header_row: int | None) -> tuple["Outline", pl.DataFrame]:
        """The outline, and the rows of `grid` that are data."""
        finder = _Finder(grid)
        names = dict(zip(finder.kept(header_row), finder.raw.frame.columns, strict=True))
        assert grid.widths is not None
        width = max(int(grid.widths[finder.start]), max(names, default=0) + 1)
        others = np.union1d(np.arange(finder.start), np.flatnonzero(~finder.empty))
        others = np.setdiff1d(others, np.union1d(finder.rows, finder.repeats))
        changes = [change for change in finder.changes if change not in finder.counts]
        return cls(names, finder.header, width, finder.typed, others, changes), grid.cells[finder.rows]


def skipped(count: int, noun: str, plural: str | None = None) -> list[Change]:
    """The note on some rows that are no data, if there are any."""
    return [Change(f"Skipped {counted(count, noun, plural or noun + 's')}.")] * bool(count)


def too_wide(place: str, cells: int, width: int, *, named: bool) -> AssayError:
    """The error for a record with more cells than the first."""
    return AssayError(
        f"{place} has {cells} cells, but the {'header' if named else 'first row'} has {width}. "
        "Put quotes round any cell that holds the separator, "
        "or give --separator or --header-row. For a basket on each line, "
        "give --layout lines to assay rules, and select no columns or rows."
    )


def needed_width(names: Sequence[str | None], width: int) -> int:
    """The cells that a record needs in order to reach the last named column."""
    return max((position + 1 for position, name in enumerate(names) if name), default=width)


def short_rows(short: Places, rows: int) -> tuple[list[Change], list[Problem]]:
    """What to tell of the records that end early, among `rows`."""
    text = f"{counted(short.size, 'row')} ended before the last column; the absent cells are read as missing."
    if short.size >= max(10, rows / 20):
        # So many are the habit of a program that leaves off empty cells, not slips.
        return [Change(text)], []
    problem = Problem("short_rows", (), text, "Check that no cell in the middle was left out.")
    return [], [short.of_problem(problem)] * bool(short.size)


class _Finder:
    """Narrows `rows`, the grid positions still taken to be data, and notes each step."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.changes: list[Change] = []
        self.counts: list[Change] = []
        self.header: list[str] = []
        self.repeats: Ints = np.arange(0)
        self.empty = np.zeros(grid.cells.height, np.bool_)
        self.empty[rows_equal_to(grid.cells, [""] * grid.cells.width)] = True
        self.rows = np.flatnonzero(~self.empty)
        if not len(self.rows):
            raise AssayError(f"{grid.source} is empty.")

    def kept(self, header_row: int | None) -> list[int]:
        """Find the table, as `raw`, and give the positions of its columns."""
        cells = self.grid.cells
        if header_row and (header_row < 0 or header_row > cells.height or self.empty[header_row - 1]):
            raise AssayError(f"row {header_row} of {self.grid.source} holds no column names.")
        offset = header_row - 1 if header_row else int(self.rows[0])
        head = Head(cells.slice(offset))
        first, named = head.start() if header_row is None else (0, header_row != 0)
        names = [name if named else None for name in head.names(first)]
        self.start, self.typed = offset + first, head.typed
        self._skip_top(self.start, named=named)
        if named:
            self._skip_units(head, offset, names)
            self._skip_repeats([name or "" for name in head.rows[first]])
        self._skip_footer(head.typed)
        totals = self.rows[find_totals(self._body(), head.typed)]
        self._drop(totals)
        self.changes += skipped(len(totals), "row of totals", "rows of totals")
        self._skip_empty(self.start)
        names, problems = self._check_widths(self.start, names, named=named)
        body = self._body().get_columns()
        kept = [position for position, name in enumerate(names) if name or not is_blank(body[position])]
        frame = self._named_columns(names, kept, named=named)
        self.raw = Raw(frame, self.grid.source, self.grid.separator, self.changes, problems)
        return kept

    def _skip_top(self, start: int, *, named: bool) -> None:
        if above := int((self.rows < start).sum()):
            first = next(
                cell.strip() for cell in self.grid.cells.row(int(self.rows[0])) if cell and cell.strip()
            )
            self.changes.append(
                Change(f"Skipped {counted(above, 'row')} above the table, from {quoted(first)}.")
            )
        if not named:
            self.changes.append(
                Change("Found no header, so the columns are numbered; --header-row names one.")
            )
        self.rows = self.rows[self.rows >= start + named]

    def _skip_units(self, head: Head, offset: int, names: list[str | None]) -> None:
        if len(self.rows) and is_units(head, index := int(self.rows[0]) - offset):
            units = [cell for cell in head.rows[index] if cell]
            if units != [name for name in names if name]:
                self.changes.append(Change(f"Skipped a row of units: {listed(map(quoted, units))}."))
                self.rows = self.rows[1:]

    def _skip_repeats(self, header: list[str]) -> None:
        self.header, equal = header, rows_equal_to(self.grid.cells, header)
        if len(header) > 1 and len(equal) > 1:
            self.repeats = np.intersect1d(self.rows, equal)
            self._drop(self.repeats)
            self._count(skipped(len(self.repeats), *REPEATS))

    def _skip_footer(self, typed: list[int]) -> None:
        footer = footer_of(self._body(), typed, self.empty[self.rows[-100:] - 1].tolist())
        for kind, first in reversed(footer):
            what = "a row of totals" if kind == "totals" else "a note"
            self.changes.append(Change(f"Skipped {what} below the table: {quoted(first)}."))
        self.rows = self.rows[: len(self.rows) - len(footer)]

    def _skip_empty(self, start: int) -> None:
        blanks = np.flatnonzero(self.empty[start:]) + start
        if self.grid.cells.width == 1:
            # In a single column, an empty line is the only way to write a missing value.
            self.rows = np.union1d(self.rows, blanks)
        else:
            self._count(skipped(len(blanks), "empty row"))

    def _count(self, changes: list[Change]) -> None:
        self.changes += changes
        self.counts += changes

    def _drop(self, positions: Ints) -> None:
        if len(positions):
            self.rows = np.setdiff1d(self.rows, positions, assume_unique=True)

    def _check_widths(
        self, start: int, names: list[str | None], *, named: bool
    ) -> tuple[list[str | None], list[Problem]]:
        """A record with more cells than the first has values under the wrong names, so it is an error."""
        if self.grid.widths is None or not len(self.rows):
            return names, []
        width, widths = int(self.grid.widths[start]), self.grid.widths[self.rows]
        beyond = pl.DataFrame(self._body().get_columns()[width:])
        wide = np.setdiff1d(np.arange(beyond.height), rows_equal_to(beyond, [""] * beyond.width))
        if (
            named
            and len(wide) * 2 > len(widths)
            and (widths == width + 1).all()
            and self._body().to_series().is_unique().all()
        ):
            self.changes.append(Change("The header has no name for the first column, which labels the rows."))
            return [None, *names[:-1]], []
        if len(wide):
            place = f"row {wide[0] + 1:,} of {self.grid.source} (line {self.rows[wide[0]] + 1:,})"
            raise too_wide(place, widths[wide[0]], width, named=named)
        short = np.flatnonzero(widths < needed_width(names, width))
        changes, problems = short_rows(Places.of(short + 1), len(widths))
        self._count(changes)
        return names, problems

    def _named_columns(self, names: list[str | None], kept: list[int], *, named: bool) -> pl.DataFrame:
        body = self._body().get_columns()
        if len(kept) < len(names):
            self.changes.append(Change(f"Skipped {counted(len(names) - len(kept), 'empty column')}."))
        given = [names[position] for position in kept]
        final = distinct_names(given)
        renamed = tuple(
            new for old, new in zip(given, final, strict=True) if " ".join((old or "").split()) != new
        )
        if named and renamed:
            self.changes.append(
                Change("Gave the names {columns} to columns with a blank or repeated name.", renamed)
            )
        return pl.DataFrame([body[position].alias(name) for position, name in zip(kept, final, strict=True)])

    def _body(self) -> pl.DataFrame:
        if not len(self.rows) or self.rows[-1] - self.rows[0] + 1 == len(self.rows):
            return self.grid.cells.slice(int(self.rows[0]) if len(self.rows) else 0, len(self.rows))
        return self.grid.cells[self.rows]


def rows_equal_to(cells: pl.DataFrame, wanted: list[str]) -> Ints:
    """The rows whose cells, without outer spaces, are `wanted`. Each column narrows the search."""
    rows = None
    for column, cell in zip(cells, wanted, strict=True):
        candidates = column if rows is None else column.gather(rows)
        # Comparing is much cheaper than stripping, and spaces sort before every letter and digit.
        near = candidates.is_null() | (candidates < "!") | (candidates.str.starts_with(cell or "\xa0"))
        same = near.arg_true().filter(candidates.filter(near).str.strip_chars().fill_null("") == cell)
        rows = same if rows is None else rows.gather(same)
        if len(rows) <= 20:
            # A few rows are quicker checked whole than column by column.
            return np.array(
                [row for row in rows if [(cell or "").strip() for cell in cells.row(row)] == wanted], np.int64
            )
    return np.arange(0) if rows is None else rows.to_numpy().astype(np.int64)


def is_blank(cells: pl.Series) -> bool:
    """Whether no cell holds more than spaces."""
    return not any(part.str.contains(r"\S").any() for part in (cells.head(100), cells))
