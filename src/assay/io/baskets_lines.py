"""Files with one basket or sequence to a line: ragged CSV, FIMI, SPMF, or the rows of a sheet."""

import csv
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from assay._runtime.arrays import Mask
from assay._runtime.errors import AssayError
from assay._runtime.ragged import Ragged, offsets_of, recoded
from assay._runtime.words import counted, quoted
from assay.io.baskets_layout import Record, is_lines, preamble
from assay.io.baskets_tokens import split_lines
from assay.io.dialect import NO_SEPARATOR, SEPARATORS, Dialect, find_dialect
from assay.io.formulas import unguard
from assay.io.options import ReadOptions
from assay.io.text import STANDARD_INPUT, Text, decode, read_bytes, source_name, suffix_of

_HEAD_RECORDS = 200
_HEAD_BYTES = 4096
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ONLY_TABLES = re.compile(
    rb"PAR1|ARROW1|\xff{4}|SQLite format|\s*\[?\s*\{\s*\"|(?:\s*%[^\n]*\n)*\s*@(?i:relation)"
)
_SPMF_NAME = re.compile(rb"^@ITEM=(\d+)=(.*)$", re.MULTILINE)


@dataclass(frozen=True)
class Lines:
    """Each line's words in order, as codes into `words`. A null word is a blank cell."""

    rows: Ragged
    words: pl.Series
    source: str
    notes: tuple[str, ...]


@contextmanager
def rereadable(source: Any) -> Iterator[Any]:
    """`source`, or a copy if it is a stream: its layout shows only once it has been read."""
    if isinstance(source, str | os.PathLike) and (source == STANDARD_INPUT or Path(source).is_fifo()):
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, source_name(source))
            copy.write_bytes(read_bytes(source))
            yield copy
    else:
        yield source


def read_lines(
    source: Any, options: ReadOptions, *, certain: bool, repeats_allowed: bool = False
) -> Lines | None:
    """The lines of a file, or None if it is a table. If they are `certain`, only its format can say so."""
    if not isinstance(source, str | os.PathLike) or "://" in str(source):
        return None
    data, name = read_bytes(source), source_name(source)
    if _ONLY_TABLES.match(data[:65_536]) or suffix_of(source) in (".parquet", ".arff", ".arrow", ".feather"):
        return None
    text, dialect = (
        _sheet_as_text(data, name, options) if data.startswith(_WORKBOOKS) else _text(data, name, options)
    )
    try:
        head = [
            [cell.strip() for cell in record] for record in islice(dialect.records(text.data), _HEAD_RECORDS)
        ]
        skipped = preamble(head) if options.header_row is None else options.header_row
        body = [record for record in head if any(record)]
        if certain or not body or dialect.separator == " " or is_lines(body, repeats_allowed=repeats_allowed):
            return _split(text, dialect, head[:skipped])
    except csv.Error as error:
        raise AssayError(
            f"cannot split {name} into items: {error}. Give --quote none if quotes mean nothing."
        ) from None
    return None


def _text(data: bytes, source: str, options: ReadOptions) -> tuple[Text, Dialect]:
    text = decode(data, source, options.encoding)
    body = re.sub(rb"\A(?:(?:@|# )[^\n]*\n)*", b"", text.data[: 64 * _HEAD_BYTES])[:_HEAD_BYTES]
    present = [mark for mark in SEPARATORS if mark.encode() in body]
    quoted_or_declared = options.quote or b'"' in text.data or b"sep=" in body[:8].lower()
    if not options.separator and (not present or (len(present) == 1 and not quoted_or_declared)):
        return text, Dialect("".join(present) or " ", None)
    dialect, data = find_dialect(
        text.data if quoted_or_declared else body, options.separator, options.quote or '"'
    )
    if dialect.separator == NO_SEPARATOR and not options.separator:
        dialect = replace(dialect, separator=max(",;\t|", key=lambda mark: body.count(mark.encode())))
    return (replace(text, data=data), dialect) if quoted_or_declared else (text, replace(dialect, quote=None))


def _sheet_as_text(data: bytes, source: str, options: ReadOptions) -> tuple[Text, Dialect]:
    from assay.io.sheets import read_sheet

    grid, changes = read_sheet(data, source, options.sheet)
    return Text(grid.cells.write_csv(include_header=False).encode(), source, tuple(changes)), Dialect(
        ",", '"'
    )


def _split(text: Text, dialect: Dialect, skipped: list[Record]) -> Lines:
    if dialect.quote and dialect.quote.encode() in text.data:
        rows, words = _coded(list(islice(dialect.records(text.data), len(skipped), None)), dialect)
    else:
        body = text.data.split(b"\n", len(skipped))[-1] if skipped else text.data
        rows, words = split_lines(body, b" \t" if dialect.separator == " " else dialect.separator.encode())
    words = unguard(words.str.strip_chars().replace("", None))
    if text.data.startswith(b"@"):
        words = words.replace(
            {number.decode(): name.decode().strip() for number, name in _SPMF_NAME.findall(text.data)}
        )
    lengths = np.diff(
        (recoded(rows, np.where(words.is_null(), -1, 0)) if words.has_nulls() else rows).offsets
    )
    notes = [*map(str, text.changes), *_notes(skipped, int((lengths == 0).sum()))]
    return Lines(_without_blank_lines(rows, lengths > 0), words, text.source, tuple(notes))


def _coded(records: list[Record], dialect: Dialect) -> tuple[Ragged, pl.Series]:
    """Quoted records. If each is a single cell, the cell is the list: "bread,milk"."""
    if all(len(record) <= 1 for record in records):
        records = ["".join(record).split(dialect.separator) for record in records]
    cells = pl.Series([cell for record in records for cell in record], dtype=pl.String)
    words = cells.unique().sort()
    codes = words.search_sorted(cells).to_numpy().astype(np.uint32)
    return Ragged(offsets_of(np.array([len(record) for record in records], np.int64)), codes), words


def _without_blank_lines(rows: Ragged, filled: Mask) -> Ragged:
    """A blank line's cells are all null words, so the line before can keep them."""
    starts = rows.offsets[:-1][filled]
    starts[:1] = 0
    return Ragged(np.append(starts, rows.offsets[-1]), rows.cells)


def _notes(skipped: list[Record], blank: int) -> Iterator[str]:
    if first := next((" ".join(record).strip() for record in skipped if any(record)), None):
        lines = counted(len(skipped), "line")
        yield f"Skipped {lines} at the top, from {quoted(first)}; --header-row 0 skips none."
    if blank:
        yield f"Skipped {counted(blank, 'blank line')}."
