"""Files with one basket or sequence to a line: ragged CSV, FIMI, SPMF, or the rows of a sheet."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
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
from assay.io.baskets_text import after_comments, separated_text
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


@dataclass(frozen=True)
class LineFormat:
    """How a file's lines are split, as its start shows, so that any part of it can be split alone.

    `heading` is the first of the `skipped` lines, `lead` is what stands before the items, `filler` pads short
    lines, and `names` are SPMF's. If lines are `enclosed`, each is one quoted cell that holds the list; with
    None, the lines to be split decide.
    """

    dialect: Dialect
    skipped: int
    heading: str | None
    lead: str | None
    filler: str | None
    names: dict[str, str]
    enclosed: bool | None = None

    @classmethod
    def of(
        cls, text: Text, dialect: Dialect, options: ReadOptions, certain: bool, repeats_allowed: bool = False
    ) -> "LineFormat | None":
        """The format of a text, or None if it is a table and its lines are not `certain`."""
        with splitting(text):
            head, filler = _head(text, dialect)
        skipped = preamble(head) if options.header_row is None else options.header_row
        lead = None if certain or dialect.separator == " " else leading_column(head[skipped:])
        listed = certain or (lead is not None and are_lists_after_lead(head[skipped:]))
        if not (listed or _are_lines(head, dialect, options, repeats_allowed)):
            return None
        named = _SPMF_NAME.findall(text.data) if text.data.startswith(b"@") else []
        names = {number.decode(): name.decode().strip() for number, name in named}
        heading = next((" ".join(record).strip() for record in head[:skipped] if any(record)), None)
        return cls(dialect, skipped, heading, lead, filler, names)

    def preamble_of(self, text: Text) -> int:
        """The lines to skip at the top of another file in this format."""
        with splitting(text):
            return preamble(_head(text, self.dialect)[0])

    def split(self, text: Text, n_jobs: int | None) -> tuple[Lines, int]:
        """The lines that are not blank, and the number that are."""
        with splitting(text):
            rows, words = self._words(text, n_jobs)
        words = unguard(words.str.strip_chars().replace("", None)).replace(self.names)
        lines = Lines(rows, words.replace(self.filler, None) if self.filler else words, text.source)
        lines, blank = _without_blank_lines(lines)
        return _without_first_words(lines) if self.lead else lines, blank

    def notes(self, blank: int) -> Iterator[str]:
        """What splitting does to a file with so many blank lines."""
        if self.heading:
            lines = counted(self.skipped, "line")
            yield f"Skipped {lines} at the top, from {quoted(self.heading)}; --header-row 0 skips none."
        if self.filler:
            yield f"Read {quoted(self.filler)} as padding."
        if blank:
            yield f"Skipped {counted(blank, 'blank line')}."
        if self.lead:
            yield f"Left out the {self.lead} that starts each line; --layout lines keeps it."

    def _words(self, text: Text, n_jobs: int | None) -> tuple[Ragged, pl.Series]:
        dialect, skipped = self.dialect, self.skipped
        if not (dialect.quote and dialect.quote.encode() in text.data):
            body = b"".join(text.data.split(b"\n", skipped)[skipped:])
            separators = b" \t" if dialect.separator == " " else dialect.separator.encode()
            return split_lines(body, separators, n_jobs) if body else _coded([])
        records = list(islice(dialect.records(text.data), skipped, None))
        if are_single_cells(records) if self.enclosed is None else self.enclosed:
            records = [dialect.separator.join(record).split(dialect.separator) for record in records]
        rows, words = _coded(records)
        for word in words.filter(words.str.contains("\n")).head(1):
            raise AssayError(
                f"{text.source} has a quote that stays open past its line, at {quoted(word)}. {_QUOTES}"
            )
        return rows, words


def read_lines(
    source: Any, options: ReadOptions, *, certain: bool, repeats_allowed: bool = False
) -> Lines | None:
    """The lines of a file, or None if it is a table. If they are `certain`, only its format can say so."""
    opened = separated_text(source, options)
    if opened is None or (form := LineFormat.of(*opened, options, certain, repeats_allowed)) is None:
        return None
    lines, blank = form.split(opened[0], options.n_jobs)
    return lines.noting(*map(str, opened[0].changes), *form.notes(blank))


@contextmanager
def splitting(text: Text) -> Iterator[None]:
    """Puts a failure to split quoted records in words."""
    try:
        yield
    except csv.Error as error:
        raise AssayError(f"cannot split {text.source} into items: {error}. {_QUOTES}") from None


def are_single_cells(records: Iterable[Record]) -> bool:
    """Whether each record is one cell. If those are quoted, the cell is the list: "bread,milk"."""
    return all(len(record) <= 1 for record in records)


def kind_of_lines(source: Any, options: ReadOptions) -> Literal["baskets", "sequences"] | None:
    """What a file holds if it plainly has a list on each line; None if it may be a table."""
    opened = separated_text(source, options)
    return kind_of_text(*opened) if opened else None


def kind_of_text(text: Text, dialect: Dialect) -> Literal["baskets", "sequences"] | None:
    """`kind_of_lines` for a file's text, or the start of it."""
    try:
        head = _head(text, dialect)[0]
    except csv.Error:
        return None
    filled, spaced = [record for record in head[preamble(head) :] if any(record)], dialect.separator == " "
    if not any(len(record) > 1 for record in filled) or is_one_hot(filled):
        return None
    if spaced:
        return "sequences" if "-1" in filled[0] or have_repeats(filled) else "baskets"
    return "baskets" if is_lines(filled, repeats_allowed=False) and are_plainly_lists(filled) else None


def _head(text: Text, dialect: Dialect) -> tuple[list[Record], str | None]:
    """The first records, stripped and without the word that pads them, and that word."""
    count = text.data.count(b"\n", 0, after_comments(text.data)) + _HEAD_RECORDS
    head = [[*map(str.strip, record)] for record in islice(dialect.records(text.data), count)]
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


def _coded(records: list[Record]) -> tuple[Ragged, pl.Series]:
    cells = pl.Series([cell for record in records for cell in record], dtype=pl.String)
    words = cells.unique().sort()
    codes = words.search_sorted(cells).to_numpy().astype(np.uint32)
    return Ragged(offsets_of(np.array([len(record) for record in records], np.int64)), codes), words


def _without_blank_lines(lines: Lines) -> tuple[Lines, int]:
    rows, words = lines.rows, lines.words
    filled = (
        np.diff((recoded(rows, np.where(words.is_null(), -1, 0)) if words.has_nulls() else rows).offsets) > 0
    )
    if filled.all():
        return lines, 0
    # A blank line's cells are all null words, so the line before can keep them.
    offsets = np.append(rows.offsets[:-1][filled], rows.offsets[-1])
    return replace(lines, rows=Ragged(offsets - offsets[0], rows.cells[offsets[0] :])), int((~filled).sum())


def _without_first_words(lines: Lines) -> Lines:
    cells = lines.rows.cells.copy()
    cells[lines.rows.offsets[:-1]] = len(lines.words)
    words = lines.words.extend_constant(None, 1)
    used = pl.Series(np.bincount(cells, minlength=len(words)) > 0)
    return replace(lines, rows=Ragged(lines.rows.offsets, cells), words=words.set(~used, None))
