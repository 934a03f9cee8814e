"""Reading baskets, in whichever layout they come."""

import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from assay._runtime.errors import AssayError
from assay._runtime.ragged import Ragged, offsets_of
from assay._runtime.words import listed, quoted
from assay.data.baskets import Baskets
from assay.io.baskets_lines import Lines, read_lines
from assay.io.baskets_text import rereadable
from assay.io.options import ReadOptions
from assay.patterns.selection import choice

Names = str | Sequence[str]
LAYOUTS = ("auto", "lines", "one-hot", "table")


def read_baskets(
    source: Any,
    *,
    basket: str | None = None,
    item: str | None = None,
    layout: str = "auto",
    ignore: Names = (),
    **options: Any,
) -> Baskets:
    """Read baskets from a file, a table, lists of items, or a SciPy sparse matrix.

    For a table with a row for each purchase, name its `basket` and `item` columns; `item` alone names a
    column of lists. Otherwise `layout` is detected, and may be given: "lines" has a basket on each line,
    "one-hot" has a column for each item, and in a "table" each row is a basket of conditions such as
    "plan is basic", less the columns in `ignore`. Other options are those of `assay.read`. What was done to
    the input is in the result's `notes`, and logged to the "assay" logger.
    """
    baskets = _checked(_load(source, basket, item, layout, ignore, ReadOptions.of(options)))
    baskets = replace(baskets, notes=(*baskets.notes, *_near_twins(baskets.vocabulary)))
    for note in baskets.notes:
        logging.getLogger("assay").info("%s", note)
    return baskets


def as_baskets(source: Any) -> Baskets:
    """`source` if it is baskets already; otherwise what `read_baskets` makes of it."""
    return _checked(source) if isinstance(source, Baskets) else read_baskets(source)


def _load(
    source: Any, basket: str | None, item: str | None, layout: str, ignore: Names, options: ReadOptions
) -> Baskets:
    choice("layout", layout, LAYOUTS)
    if item is not None:
        from assay.io.baskets_long import long_baskets

        if ignore or layout != "auto":
            raise AssayError("--item names the one column of items, so --layout and --ignore do not apply.")
        return long_baskets(source, basket, item, options).with_one_spelling()
    if basket is not None:
        raise AssayError("--basket needs --item, the column that names what each row bought.")
    if (in_memory := _from_memory(source, layout)) is not None:
        return in_memory
    with rereadable(source) as again:
        return _from_file_or_table(again, layout, ignore, options).with_one_spelling()


def _from_file_or_table(source: Any, layout: str, ignore: Names, options: ReadOptions) -> Baskets:
    selects = bool(ignore or options.where or options.columns or options.query)
    if (
        layout in ("auto", "lines")
        and not selects
        and (lines := read_lines(source, options, certain=layout == "lines"))
    ):
        return _from_lines(lines)
    if layout == "lines":
        raise AssayError(
            "a basket on each line needs a text file or a workbook, and has no columns to select by."
        )
    from assay.patterns.table_items import table_baskets

    return table_baskets(source, layout, ignore, options)


def _from_lines(lines: Lines) -> Baskets:
    if "-1" in lines.words and "-2" in lines.words:
        raise AssayError(f"{lines.source} holds sequences of events, not baskets. Use assay sequences.")
    baskets = _checked(Baskets.from_codes(lines.rows, lines.words))
    first, unique = baskets.rows.cells[: baskets.rows.offsets[1]], baskets.counts == 1
    if unique[first].all() and unique.sum() - len(first) < 0.2 * len(baskets) and len(baskets) > 5:
        lines = lines.noting(
            "The first basket shares no item with any other. If it is a header, give --header-row 1."
        )
    return replace(baskets, notes=lines.notes)


def _near_twins(vocabulary: pl.Series) -> list[str]:
    """A note if some items look like one item spelled in two ways."""
    names = vocabulary.cast(pl.String)
    if not names.str.contains(r"\p{L}").any():
        return []
    folded = names.str.normalize("NFKC").str.to_lowercase().str.strip_chars_end(".")
    twins = folded.filter(folded.is_duplicated())
    example = listed(map(quoted, names.filter(folded.is_in(twins.head(1).implode()))))
    return (
        [f"Items that are spelled a little differently are counted apart, such as {example}."]
        if len(twins)
        else []
    )


def _from_memory(source: Any, layout: str) -> Baskets | None:
    """Baskets from anything but a file or a table."""
    if hasattr(source, "tocsr"):
        return Baskets.from_sparse(source)
    if layout == "one-hot" and isinstance(source, list) and len({len(row) for row in source}) == 1:
        source = np.array(source)
    if isinstance(source, np.ndarray) and source.ndim == 2:
        if layout == "one-hot" or (layout == "auto" and ((source == 0) | (source == 1)).all()):
            held = source > 0
            rows = Ragged(offsets_of(held.sum(axis=1)), np.nonzero(held)[1].astype(np.uint32))
            return Baskets(rows, pl.int_range(source.shape[1], eager=True))
        return Baskets.from_lists(source.tolist()) if layout == "lines" else None
    if isinstance(source, str | os.PathLike | Mapping | pl.LazyFrame) or hasattr(source, "columns"):
        return None
    if not hasattr(source, "__iter__"):
        raise AssayError(
            f"cannot read baskets from {quoted(source)}. Give a path, a table or lists of items."
        )
    return Baskets.from_lists(source.to_list() if isinstance(source, pl.Series) else source)


def _checked(baskets: Baskets) -> Baskets:
    if not len(baskets.rows.cells):
        raise AssayError("there are no items in these baskets.")
    return baskets
