"""Delimited text as a grid of cells, at full width."""

import csv
import re
from itertools import islice

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints
from assay._runtime.errors import AssayError
from assay.io import limits
from assay.io.dialect import Dialect, find_dialect
from assay.io.formulas import has_guard, unguard
from assay.io.grid import Grid
from assay.io.text import Text

_HEAD_RECORDS = 200


def read_delimited(text: Text, separator: str | None = None, quote: str | None = None) -> Grid:
    """Every cell of `text` as a string. Short records are padded with nulls."""
    dialect, data = find_dialect(text.data, separator, quote)
    return grid_of(data, dialect, text.source)


def grid_of(data: bytes, dialect: Dialect, source: str, first_line: int = 0) -> Grid:
    """The cells of some records in standard quoting, which have `first_line` lines before them."""
    try:
        cells, widths = _read(data, dialect, source)
    except (pl.exceptions.PolarsError, csv.Error):
        raise AssayError(_quote_trouble(data, dialect, source, first_line)) from None
    if has_guard(data):
        cells = pl.DataFrame([unguard(column) for column in cells])
    return Grid(cells, source, widths, dialect.separator)


def _read(data: bytes, dialect: Dialect, source: str) -> tuple[pl.DataFrame, Ints]:
    head = _widths(data, dialect, _HEAD_RECORDS)
    try:
        cells = _cells(data, dialect, int(head.max(initial=1)), source)
    except pl.exceptions.PolarsError:
        # Polars does not say which record is wider than the head, and the table's finder needs to know.
        widths = _widths(data, dialect)
        cells = _cells(data, dialect, int(widths.max()), source)
    else:
        ends_early = cells.to_series(-1).slice(len(head)).has_nulls()
        full = np.full(max(0, cells.height - len(head)), cells.width)
        widths = np.concatenate([head, full])
        if ends_early and (dialect.quote or data.count(dialect.separator.encode()) != (widths - 1).sum()):
            widths = _widths(data, dialect)
    if len(widths) != cells.height:
        raise csv.Error
    return cells, widths


def _widths(data: bytes, dialect: Dialect, most: int | None = None) -> Ints:
    return np.fromiter(map(len, islice(dialect.records(data), most)), np.int64).clip(1)


def _cells(data: bytes, dialect: Dialect, width: int, source: str) -> pl.DataFrame:
    small = len(data) * width <= limits.FREE_CELLS or (
        width <= limits.MOST_CELLS_PER_BYTE and len(data) < limits.MOST_CELLS // 2
    )
    limits.check_shape(source, 1 if small else data.count(b"\n"), width, len(data))
    return pl.read_csv(
        data,
        has_header=False,
        separator=dialect.separator,
        quote_char=dialect.quote,
        schema=dict.fromkeys(map(str, range(width)), pl.String),
        missing_columns="insert",
        raise_if_empty=False,
    )


def _quote_trouble(data: bytes, dialect: Dialect, source: str, first_line: int) -> str:
    edge, mark = re.escape(dialect.separator), re.escape(dialect.quote or '"')
    sound = f"(?:(?:{mark}(?:[^{mark}]++|{mark}{mark})*+{mark}|[^{mark}{edge}\n]*+)[{edge}\n])*+"
    matched = re.match(sound.encode(), data)
    line = first_line + data.count(b"\n", 0, matched.end() if matched else 0) + 1
    return (
        f"line {line:,} of {source} has a quote that does not enclose a whole cell. "
        "Correct it, or give --quote none to read quotes as ordinary characters."
    )
