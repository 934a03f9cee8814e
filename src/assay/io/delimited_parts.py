"""A long delimited file as partitions of whole records. Its two ends tell how to read all of them."""

import io
import re
from dataclasses import dataclass, replace
from functools import partial, reduce

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats, Ints
from assay.data.notes import Change
from assay.data.numbers import parse_numbers
from assay.data.parsing import Parsing
from assay.data.settled import quick_numbers
from assay.distributed.driver import Driver
from assay.io import grid as grids
from assay.io import limits, totals
from assay.io.delimited import grid_of
from assay.io.dialect import Dialect, find_dialect, opens_quote, undeclared
from assay.io.grid import Grid, Outline
from assay.io.lines import Lines
from assay.io.options import ReadOptions
from assay.io.parts import Loaded, Part

_HEAD, _TAIL = 400, 100


@dataclass(frozen=True, eq=False)
class Records(Part):
    """The records of some `lines`, less the `others`, whose positions may count from the end."""

    lines: Lines
    dialect: Dialect
    outline: Outline
    others: Ints

    def read(self, columns: list[str] | None) -> Loaded:
        """The named cells, with the rows that were skipped."""
        outline, (grid, changes) = self.outline, _grid(self.lines, self.dialect)
        cells = _widened(grid.cells, outline.width)
        is_data = np.ones(cells.height, np.bool_)
        is_data[self.others] = False
        blanks = (
            {("empty row", "empty rows"): [""], grids.REPEATS: outline.header} if outline.width > 1 else {}
        )
        skipped = {}
        for nouns, row in blanks.items():
            equal = (
                grids.rows_equal_to(cells, [*row, *[""] * cells.width][: cells.width])
                if row
                else np.arange(0)
            )
            skipped[nouns], is_data[equal] = int(is_data[equal].sum()), False
        assert grid.widths is not None
        self._check_widths(cells, grid.widths, is_data)
        short = np.flatnonzero(grid.widths[is_data] < grids.needed_width(outline.header, outline.width))
        frame = pl.DataFrame([cells.to_series(at).alias(name) for at, name in outline.names.items()])
        return Loaded(frame if is_data.all() else frame.filter(is_data), changes, skipped, short)

    def _check_widths(self, cells: pl.DataFrame, widths: Ints, is_data: np.typing.NDArray[np.bool_]) -> None:
        if beyond := cells.get_columns()[self.outline.width :]:
            blank = grids.rows_equal_to(pl.DataFrame(beyond), [""] * len(beyond))
            if len(wide := np.setdiff1d(np.flatnonzero(is_data), blank)):
                place = f"line {self.lines.first_line + wide[0] + 1:,} of {self.lines.file.source}"
                raise grids.too_wide(
                    place, widths[wide[0]], self.outline.width, named=bool(self.outline.header)
                )


def split_records(
    parts: list[Lines], options: ReadOptions, driver: Driver
) -> tuple[list[Records], list[Change]] | None:
    """The partitions and the notes on them; None for a file that is short enough to be best read whole."""
    dialect, parts = _at_records(parts, options, driver)
    head_rows = _HEAD + (options.header_row or 0)
    if len(parts := _with_long_ends(parts, head_rows)) < 2:
        return None
    head, tail = _ends(_grid(parts[0], dialect)[0], 0, head_rows), _ends(_grid(parts[-1], dialect)[0], -_TAIL)

    def records(outline: Outline, others: Ints, length: int) -> list[Records]:
        first, last = (
            others[others < head.cells.height],
            others[others >= length - tail.cells.height] - length,
        )
        skips = [first, *[others[:0]] * (len(parts) - 2), last]
        return [Records(part, dialect, outline, own) for part, own in zip(parts, skips, strict=True)]

    ends = _stacked([head, tail])
    outline, body = Outline.of(ends, options.header_row)
    may_be_totals = totals.may_hold_totals(body)
    if may_be_totals and sum(part.lines for part in parts) <= totals.LONGEST_REPORT:
        return None
    if may_be_totals or len(outline.names) < outline.width:
        every = replace(outline, names={position: str(position) for position in range(outline.width)})
        middle = records(every, np.arange(ends.cells.height), ends.cells.height)
        ends = _stacked([head, _one_row_for(middle, body, driver), tail])
        outline = Outline.of(ends, options.header_row)[0]
    return records(outline, outline.others, ends.cells.height), outline.changes


def _grid(lines: Lines, dialect: Dialect) -> tuple[Grid, tuple[Change, ...]]:
    text = lines.load()
    data = dialect.standard(text.data if lines.start else undeclared(text.data))
    return grid_of(data, dialect, text.source, lines.first_line), text.changes


def _ends(grid: Grid, start: int, end: int | None = None) -> Grid:
    assert grid.widths is not None
    return replace(grid, cells=grid.cells[start:end], widths=grid.widths[start:end])


def _stacked(some: list[Grid]) -> Grid:
    widths = np.concatenate([grid.widths for grid in some])
    cells = [_widened(grid.cells, int(widths.max()))[:, : int(widths.max())] for grid in some]
    return replace(some[0], cells=pl.concat(cells), widths=widths)


def _widened(cells: pl.DataFrame, width: int) -> pl.DataFrame:
    absent = [pl.lit(None, pl.String).alias(str(position)) for position in range(cells.width, width)]
    return cells.with_columns(absent) if absent else cells


def _one_row_for(middle: list[Records], body: pl.DataFrame, driver: Driver) -> Grid:
    """A row that stands for all between the ends: it has their sums, and is blank only where all are."""
    outline, row = middle[0].outline, list(body.row(0)[: middle[0].outline.width])
    marks = {
        at: max(".,", key=partial(_readable, body.to_series(at))) for at in outline.typed if at < len(row)
    }
    sums, filled = reduce(np.add, driver.map(partial(_sums, marks), middle, label="adding up"))
    for position, cell in enumerate(row):
        total = f"{sums[position]:.4f}".replace(".", marks[position]) if position in marks else cell or "0"
        row[position] = total if filled[position] else None
    cells = pl.DataFrame([row], dict.fromkeys(body.columns[: len(row)], pl.String), orient="row")
    return Grid(cells, "", np.array([len(row)]))


def _readable(cells: pl.Series, mark: str) -> int:
    return parse_numbers(cells.str.strip_chars(), mark, whole=False).count()


def _sums(marks: dict[int, str], part: Records) -> Floats:
    cells = part.read(None).frame
    found = np.array([[0.0] * cells.width, [not grids.is_blank(column) for column in cells]])
    for position, mark in marks.items():
        numbers = quick_numbers(cells.to_series(position), Parsing("float", decimal=mark))
        found[0, position] = numbers.sum()
    return found


def _with_long_ends(parts: list[Lines], head_rows: int) -> list[Lines]:
    while len(parts) > 1 and parts[0].lines < 2 * head_rows:
        parts = [_joined(*parts[:2]), *parts[2:]]
    while len(parts) > 1 and parts[-1].lines < 2 * _TAIL:
        parts = [*parts[:-2], _joined(*parts[-2:])]
    return parts


def _joined(first: Lines, second: Lines) -> Lines:
    return replace(first, end=second.end, lines=first.lines + second.lines)


def _at_records(parts: list[Lines], options: ReadOptions, driver: Driver) -> tuple[Dialect, list[Lines]]:
    """The dialect, and the partitions with no quoted cell divided between two."""
    first = parts[0]
    head = replace(first, end=first.file.line_end(min(2**16, first.file.size))).load().data
    dialect = find_dialect(head, options.separator, options.quote)[0]
    undecided = options.quote is None and not dialect.quote and not opens_quote(head, dialect.separator)
    if not (dialect.quote or undecided):
        return dialect, parts
    quoted = replace(dialect, quote=dialect.quote or '"')
    counts, opened = zip(*driver.map(partial(_quotes, quoted), parts, label="finding records"), strict=True)
    if undecided and not any(opened):
        return dialect, parts
    whole = parts[:1]
    for part, before in zip(parts[1:], np.cumsum(counts), strict=False):
        rest = _rest_of_cell(part, quoted) if before % 2 else replace(part, end=part.start, lines=0)
        whole[-1] = _joined(whole[-1], rest)
        if rest.end < part.end:
            moved = {"first_line": part.first_line + rest.lines, "lines": part.lines - rest.lines}
            whole.append(replace(part, start=rest.end, **moved))  # type: ignore[arg-type]
    return quoted, whole


def _quotes(dialect: Dialect, part: Lines) -> tuple[int, bool]:
    data = part.file.read(part.start, part.end)
    return _marks(data, dialect), opens_quote(data, dialect.separator)


def _marks(data: bytes, dialect: Dialect) -> int:
    quote = (dialect.quote or "").encode()
    return (re.sub(rb"\\.", b"", data) if dialect.escaped else data).count(quote) if quote in data else 0


def _rest_of_cell(part: Lines, dialect: Dialect) -> Lines:
    """The lines that end a record whose quote is open. If none does soon, reading finds the fault."""
    data, marks, end = part.file.read(part.start, min(part.end, part.start + limits.MOST_LINE_BYTES)), 1, 0
    for lines, line in enumerate(io.BytesIO(data), 1):
        marks, end = marks + _marks(line, dialect), end + len(line)
        if marks % 2 == 0 and line.endswith(b"\n"):
            return replace(part, end=part.start + end, lines=lines)
    return part if len(data) == part.size else replace(part, end=part.start, lines=0)
