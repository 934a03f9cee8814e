"""Reading baskets, in whichever layout they come."""

import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from assay._runtime.errors import AssayError, suggestion
from assay._runtime.ragged import Ragged, offsets_of
from assay._runtime.words import quoted
from assay.data.baskets import Baskets
from assay.io.baskets_lines import Lines, read_lines, rereadable
from assay.io.options import ReadOptions

LAYOUTS = ("auto", "lines", "one-hot", "table")


def read_baskets(
    source: Any,
    *,
    basket: str | None = None,
    item: str | None = None,
    layout: str = "auto",
    ignore: str | Sequence[str] = (),
    **options: Any,
) -> Baskets:
    """Read baskets from a file, a table, lists of items, or a SciPy sparse matrix.

    For a table with a row for each purchase, name its `basket` and `item` columns; `item` alone names a
    column of lists. Otherwise `layout` is detected, and may be given: "lines" has a basket on each line,
    "one-hot" has a column for each item, and in a "table" each row is a basket of conditions such as
    "plan is basic", less the columns in `ignore`. Other options are those of `assay.read`. What was done to
    the input is in the result's `notes`, and logged to the "assay" logger.
    """
    baskets = load_baskets(source, basket, item, layout, ignore, ReadOptions(**options))
    for note in baskets.notes:
        logging.getLogger("assay").info("%s", note)
    return baskets


def as_baskets(source: Any) -> Baskets:
    """`source` if it is baskets already; otherwise what `read_baskets` makes of it."""
    return _checked(source) if isinstance(source, Baskets) else read_baskets(source)


def load_baskets(
    source: Any,
    basket: str | None,
    item: str | None,
    layout: str,
    ignore: str | Sequence[str],
    options: ReadOptions,
) -> Baskets:
    """What `read_baskets` returns, with nothing logged."""
    if layout not in LAYOUTS:
        raise AssayError(f"there is no layout {quoted(layout)}. {suggestion(layout, LAYOUTS)}")
    if item is not None:
        from assay.io.baskets_long import long_baskets

        return _checked(long_baskets(source, basket, item, options))
    if basket is not None:
        raise AssayError("--basket needs --item, the column that names what each row bought.")
    if (in_memory := _from_memory(source, layout)) is not None:
        return _checked(in_memory)
    with rereadable(source) as again:
        selects = bool(ignore or options.where or options.columns or options.query)
        if layout == "lines" or (layout == "auto" and not selects):
            if lines := read_lines(again, options, certain=layout == "lines"):
                return _from_lines(lines)
            if layout == "lines":
                raise AssayError("only text files and workbooks can hold a basket on each line.")
        from assay.patterns.table_items import table_baskets

        return _checked(table_baskets(again, layout, ignore, options))


def _from_lines(lines: Lines) -> Baskets:
    baskets = _checked(Baskets.from_codes(lines.rows, lines.words))
    first = baskets.rows.cells[: baskets.rows.offsets[1]]
    unique = baskets.counts == 1
    if unique[first].all() and unique.sum() - len(first) < 0.2 * len(baskets) and len(baskets) > 5:
        doubt = "The first basket shares no item with any other. If it is a header, give --header-row 1."
        return replace(baskets, notes=(*lines.notes, doubt))
    return replace(baskets, notes=lines.notes)


def _from_memory(source: Any, layout: str) -> Baskets | None:
    """Baskets from anything but a file or a table."""
    if hasattr(source, "tocsr"):
        return Baskets.from_sparse(source)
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
