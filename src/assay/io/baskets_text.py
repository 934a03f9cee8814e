"""The text of a file that may hold a basket or sequence on each line, and how its items are separated."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from assay.io.baskets_notations import plainly_separated
from assay.io.dialect import NO_SEPARATOR, SEPARATORS, Dialect, find_dialect
from assay.io.options import ReadOptions
from assay.io.text import (
    STANDARD_INPUT,
    Location,
    Text,
    decode,
    is_workbook,
    read_bytes,
    source_name,
    suffix_of,
)

_HEAD_BYTES = 4096
_TABLE_ENDINGS = (".parquet", ".arff", ".arrow", ".feather")
_TABLE_STARTS = re.compile(
    rb'PAR1|ARROW1|\xff{4}|SQLite format|[\s\[]*+\{\s*"|(?:\s*+%.*\n)*+\s*+@(?i:relation)'
)
_COMMENTS = re.compile(rb"(?:(?:@|# ).*\n)*")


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


def separated_text(source: Any, options: ReadOptions) -> tuple[Text, Dialect] | None:
    """The text of a file or sheet and its dialect; None for a source that can only be a table."""
    if not isinstance(source, str | os.PathLike) or "://" in str(source):
        return None
    data, name = read_bytes(source), source_name(source)
    if is_table_format(source, data):
        return None
    if not is_workbook(data):
        return with_dialect(decode(data, name, options.encoding), options)
    from assay.io.sheets import read_sheet

    grid, changes = read_sheet(data, name, options.sheet)
    return Text(grid.cells.write_csv(include_header=False).encode(), name, tuple(changes)), Dialect(",", '"')


def is_table_format(location: Location, data: bytes) -> bool:
    """Whether a file's name or first bytes show a format that can only hold a table."""
    return bool(_TABLE_STARTS.match(data)) or suffix_of(location) in _TABLE_ENDINGS


def after_comments(data: bytes) -> int:
    """Where the first line that is no comment starts."""
    return comments.end() if (comments := _COMMENTS.match(data)) else 0


def with_dialect(text: Text, options: ReadOptions) -> tuple[Text, Dialect]:
    """The text with its notation and quoting made plain, and its dialect."""
    if not options.separator and (plainer := plainly_separated(text)):
        return plainer, Dialect(NO_SEPARATOR, None)
    start = after_comments(text.data)
    head = text.data[start : start + _HEAD_BYTES]
    present = [mark for mark in SEPARATORS if text.data.find(mark.encode(), start) >= 0]
    if not options.separator and _are_spaced(head, text.data, present):
        return text, Dialect(" ", None)
    plain = not (options.quote or b'"' in text.data or b"sep=" in head[:8].lower())
    if not options.separator and (not present or (plain and len(present) == 1 and present != ["%"])):
        return text, Dialect("".join(present) or " ", None)
    dialect, data = find_dialect(head if plain else text.data, options.separator, options.quote or '"')
    if dialect.separator == NO_SEPARATOR and not options.separator:
        # Most lines have a single item, or there is no separator but a space.
        commonest = max(",;\t|", key=lambda mark: text.data.count(mark.encode()))
        dialect = replace(dialect, separator=commonest if commonest in present else " ")
    return (text, replace(dialect, quote=None)) if plain else (replace(text, data=data), dialect)


def _are_spaced(head: bytes, data: bytes, present: list[str]) -> bool:
    """Whether spaces separate the items, and any other separator is a stray."""
    if not present or b"\t" in head or head.count(b" ") < 2 * head.count(b"\n"):
        return False
    return 20 * sum(data.count(mark.encode()) for mark in present) < data.count(b"\n")
