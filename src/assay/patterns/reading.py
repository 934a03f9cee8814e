"""Reading baskets, in whichever layout they come."""

import logging
import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import polars as pl

from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_choice
from assay._runtime.ragged import Ragged, offsets_of
from assay._runtime.words import listed, quoted
from assay.data.baskets import Baskets
from assay.distributed.driver import Driver, driving, is_dask
from assay.distributed.parts import Parts
from assay.io.baskets_lines import read_lines
from assay.io.baskets_parts import are_too_large, lines_in_parts, text_files
from assay.io.baskets_text import rereadable
from assay.io.locations import expand
from assay.io.options import ReadOptions
from assay.patterns.frequent.scope import AnyBaskets
from assay.patterns.lines import header_note, line_baskets
from assay.patterns.partitioned.baskets import Lease, PartitionedBaskets
from assay.patterns.partitioned.lines import from_lines

Names = str | Sequence[str]
Held = TypeVar("Held", bound=AnyBaskets)
LAYOUTS = ("auto", "lines", "one-hot", "table")
# The memory that finding rules takes. Baskets may fit where the table that they come from does not.
_BYTES_PER_PURCHASE = 64


def read_baskets(
    source: Any,
    *,
    basket: str | None = None,
    item: str | None = None,
    layout: str = "auto",
    ignore: Names = (),
    memory: str | float | None = None,
    scheduler: Any = None,
    **options: Any,
) -> AnyBaskets:
    """Read baskets from files, a table, lists of items, a SciPy sparse matrix, or a Dask collection.

    For a table with a row for each purchase, name its `basket` and `item` columns; `item` alone names a
    column of lists. Otherwise `layout` is detected, and may be given: "lines" has a basket on each line,
    "one-hot" has a column for each item, and in a "table" each row is a basket of conditions such as
    "plan is basic", less the columns in `ignore`. Other options are those of `assay.read`. What was done to
    the input is in the result's `notes`, and logged to the "assay" logger.

    Files that need more than `memory`, files read through a Dask `scheduler` and Dask collections stay in
    partitions, which `itemsets` and `rules` take as they do any baskets.
    """
    reading = ReadOptions.of(options)
    with ExitStack() as stack:
        driver = stack.enter_context(driving(memory, scheduler, reading.n_jobs))
        found = open_baskets(source, reading, driver, basket=basket, item=item, layout=layout, ignore=ignore)
        return found if isinstance(found, Baskets) else replace(found, lease=Lease(stack.pop_all()))


def open_baskets(
    source: Any,
    options: ReadOptions,
    driver: Driver,
    *,
    basket: str | None = None,
    item: str | None = None,
    layout: str = "auto",
    ignore: Names = (),
) -> AnyBaskets:
    """`read_baskets` with a given driver. Baskets in partitions last only as long as it does."""
    check_choice("layout", layout, LAYOUTS)
    if item is not None and (ignore or layout != "auto"):
        raise AssayError("--item names the one column of items, so --layout and --ignore do not apply.")
    if item is None and basket is not None:
        raise AssayError("--basket needs --item, the column that names what each row bought.")
    baskets = _checked(_load(source, basket, item, layout, ignore, options, driver))
    if not (
        isinstance(baskets, Baskets)
        or is_dask(source)
        or driver.streams(_BYTES_PER_PURCHASE * baskets.counts.sum())
    ):
        baskets = baskets.gathered()
    baskets = replace(baskets, notes=(*baskets.notes, *_near_twins(baskets.vocabulary)))
    for note in baskets.notes:
        logging.getLogger("assay").info("%s", note)
    return baskets


def as_baskets(source: Any, memory: str | float | None, scheduler: Any, n_jobs: int | None) -> AnyBaskets:
    """`source` if it is baskets already; otherwise what `read_baskets` makes of it."""
    if isinstance(source, Baskets | PartitionedBaskets):
        return _checked(source)
    return read_baskets(source, memory=memory, scheduler=scheduler, n_jobs=n_jobs)


def _load(
    source: Any,
    basket: str | None,
    item: str | None,
    layout: str,
    ignore: Names,
    options: ReadOptions,
    driver: Driver,
) -> AnyBaskets:
    if item is not None:
        from assay.patterns.tables import read_log_baskets

        return read_log_baskets(source, basket, item, options, driver).with_one_spelling()
    if is_dask(source) and not hasattr(source, "columns"):
        lists = Parts[Any](driver, source.to_delayed())
        return PartitionedBaskets.merged(lists.map(Baskets.from_lists).kept("reading baskets"))
    if (in_memory := _from_memory(source, layout)) is not None:
        return in_memory
    with rereadable(source) as again:
        return _from_file_or_table(again, layout, ignore, options, driver).with_one_spelling()


def _from_file_or_table(
    source: Any, layout: str, ignore: Names, options: ReadOptions, driver: Driver
) -> AnyBaskets:
    selects = bool(ignore or options.where or options.columns or options.query)
    may_be_lines = layout in ("auto", "lines") and not selects
    if may_be_lines and (baskets := _from_lines(source, options, layout == "lines", driver)) is not None:
        return baskets
    if layout == "lines":
        raise AssayError(
            "a basket on each line needs a text file or a workbook, and has no columns to select by."
        )
    from assay.patterns.tables import read_table_baskets

    return read_table_baskets(source, layout, ignore, options, driver)


def _from_lines(source: Any, options: ReadOptions, certain: bool, driver: Driver) -> "AnyBaskets | None":
    """A basket for each line; None if the source is a table."""
    files = text_files(source)
    if len(files) > 1 or are_too_large(files, driver):
        split = lines_in_parts(files, options, certain, driver)
        return from_lines(*split) if split else None
    files = expand(source)
    if len(files) != 1 or (lines := read_lines(files[0], options, certain=certain)) is None:
        return None
    baskets = _checked(line_baskets(lines))
    first = baskets.counts[baskets.rows.cells[: baskets.rows.offsets[1]]]
    return replace(baskets, notes=(*baskets.notes, *header_note(first, baskets.counts, len(baskets))))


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
    if _are_files(source):
        return None
    if not hasattr(source, "__iter__"):
        raise AssayError(
            f"cannot read baskets from {quoted(source)}. Give a path, a table or lists of items."
        )
    return Baskets.from_lists(source.to_list() if isinstance(source, pl.Series) else source)


def _are_files(source: Any) -> bool:
    is_list = isinstance(source, list | tuple) and bool(source)
    return is_list and all(isinstance(one, str | os.PathLike) and os.path.isfile(one) for one in source)  # noqa: PTH113 (it never raises)


def _checked(baskets: Held) -> Held:
    if not baskets.counts.any():
        raise AssayError("there are no items in these baskets.")
    return baskets
