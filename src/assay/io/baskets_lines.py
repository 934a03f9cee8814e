"""Files with one basket or sequence to a line: ragged CSV, FIMI, SPMF, or the rows of a sheet."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Literal

import numpy as np
import polars as pl

from assay._runtime.errors import AssayError
from assay._runtime.ragged import Ragged, offsets_of, recoded
from assay._runtime.words import counted, quoted
from assay.io.baskets_layout import (
    Record,
    are_lists_after_lead,
    are_plainly_lists,
    have_repeats,
    is_lines,
    is_one_hot,
    leading_column,
    padding,
    preamble,
)
from assay.io.baskets_text import separated_text
from assay.io.baskets_tokens import split_lines
from assay.io.dialect import NO_SEPARATOR, Dialect
from assay.io.formulas import unguard
from assay.io.options import ReadOptions
from assay.io.text import Text

_HEAD_RECORDS = 200
_SPMF_NAME = re.compile(rb"^@ITEM=(\d+)=(.*)$", re.MULTILINE)
_QUOTES = "Correct it, or give --quote none to read quotes as ordinary characters."


@dataclass(frozen=True)
class Lines:
    """Each line's words in order, as codes into `words`. A null word is a blank cell."""

    rows: Ragged
    words: pl.Series
    source: str
    notes: tuple[str, ...] = ()

    def noting(self, *notes: str) -> "Lines":
        return replace(self, notes=(*self.notes, *notes))


def read_lines(
    source: Any, options: ReadOptions, *, certain: bool, repeats_allowed: bool = False
) -> Lines | None:
    """The lines of a file, or None if it is a table. If they are `certain`, only its format can say so."""
    if (opened := separated_text(source, options)) is None:
        return None
    text, dialect = opened
    try:
        head, filler = _head(text, dialect)
        skipped = preamble(head) if options.header_row is None else options.header_row
        lead = None if certain or dialect.separator == " " else leading_column(head[skipped:])
        listed = certain or (lead is not None and are_lists_after_lead(head[skipped:]))
        if not (listed or _are_lines(head, dialect, options, repeats_allowed)):
            return None
        lines = _split(text, dialect, skipped, options.n_jobs).noting(*_notes(text, head[:skipped]))
    except csv.Error as error:
        raise AssayError(f"cannot split {text.source} into items: {error}. {_QUOTES}") from None
    if filler:
        lines = replace(lines, words=lines.words.replace(filler, None)).noting(
            f"Read {quoted(filler)} as padding."
        )
    lines = _without_blank_lines(lines)
    return _without_first_words(lines, lead) if lead else lines


def kind_of_lines(source: Any, options: ReadOptions) -> Literal["baskets", "sequences"] | None:
    """What a file holds if it plainly has a list on each line; None if it may be a table."""
    if (opened := separated_text(source, options)) is None:
        return None
    try:
        head = _head(*opened)[0]
    except csv.Error:
        return None
    filled, spaced = [record for record in head[preamble(head) :] if any(record)], opened[1].separator == " "
    if not any(len(record) > 1 for record in filled) or is_one_hot(filled):
        return None
    if spaced:
        return "sequences" if "-1" in filled[0] or have_repeats(filled) else "baskets"
    return "baskets" if is_lines(filled, repeats_allowed=False) and are_plainly_lists(filled) else None


def _head(text: Text, dialect: Dialect) -> tuple[list[Record], str | None]:
    """The first records, stripped and without the word that pads them, and that word."""
    head = [[*map(str.strip, record)] for record in islice(dialect.records(text.data), _HEAD_RECORDS)]
    filler = padding(head)
    return [["" if cell == filler else cell for cell in record] for record in head], filler


def _are_lines(head: list[Record], dialect: Dialect, options: ReadOptions, repeats_allowed: bool) -> bool:
    filled = [record for record in head if any(record)]
    if not filled or dialect.separator == NO_SEPARATOR:
        return True
    if dialect.separator != " ":
        return is_lines(filled, repeats_allowed)
    if is_one_hot(filled) and not options.separator:
        raise AssayError(
            "this looks like a one-hot table with spaces between its cells. Give --separator space."
        )
    return not is_one_hot(filled)


def _split(text: Text, dialect: Dialect, skipped: int, n_jobs: int | None) -> Lines:
    if dialect.quote and dialect.quote.encode() in text.data:
        rows, words = _coded(list(islice(dialect.records(text.data), skipped, None)), dialect)
        for word in words.filter(words.str.contains("\n")).head(1):
            raise AssayError(
                f"{text.source} has a quote that stays open past its line, at {quoted(word)}. {_QUOTES}"
            )
    else:
        body = b"".join(text.data.split(b"\n", skipped)[skipped:])
        separators = b" \t" if dialect.separator == " " else dialect.separator.encode()
        rows, words = split_lines(body, separators, n_jobs)
    words = unguard(words.str.strip_chars().replace("", None))
    if text.data.startswith(b"@"):
        names = _SPMF_NAME.findall(text.data)
        words = words.replace({number.decode(): name.decode().strip() for number, name in names})
    return Lines(rows, words, text.source)


def _coded(records: list[Record], dialect: Dialect) -> tuple[Ragged, pl.Series]:
    """Quoted records. If each is a single cell, the cell is the list: "bread,milk"."""
    if all(len(record) <= 1 for record in records):
        records = ["".join(record).split(dialect.separator) for record in records]
    cells = pl.Series([cell for record in records for cell in record], dtype=pl.String)
    words = cells.unique().sort()
    codes = words.search_sorted(cells).to_numpy().astype(np.uint32)
    return Ragged(offsets_of(np.array([len(record) for record in records], np.int64)), codes), words


def _without_blank_lines(lines: Lines) -> Lines:
    rows, words = lines.rows, lines.words
    filled = (
        np.diff((recoded(rows, np.where(words.is_null(), -1, 0)) if words.has_nulls() else rows).offsets) > 0
    )
    if filled.all():
        return lines
    # A blank line's cells are all null words, so its neighbour can keep them.
    starts = rows.offsets[:-1][filled]
    starts[:1] = 0
    lines = replace(lines, rows=Ragged(np.append(starts, rows.offsets[-1]), rows.cells))
    return lines.noting(f"Skipped {counted(int((~filled).sum()), 'blank line')}.")


def _without_first_words(lines: Lines, lead: str) -> Lines:
    cells = lines.rows.cells.copy()
    cells[lines.rows.offsets[:-1]] = len(lines.words)
    words = lines.words.extend_constant(None, 1)
    used = pl.Series(np.bincount(cells, minlength=len(words)) > 0)
    lines = replace(lines, rows=Ragged(lines.rows.offsets, cells), words=words.set(~used, None))
    return lines.noting(f"Left out the {lead} that starts each line; --layout lines keeps it.")


def _notes(text: Text, skipped: list[Record]) -> Iterator[str]:
    yield from map(str, text.changes)
    if first := next((" ".join(record).strip() for record in skipped if any(record)), None):
        lines = counted(len(skipped), "line")
        yield f"Skipped {lines} at the top, from {quoted(first)}; --header-row 0 skips none."
