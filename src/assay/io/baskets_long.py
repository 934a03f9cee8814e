"""Tables with a row for each purchase or event."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from assay._runtime.errors import AssayError
from assay._runtime.words import counted, listed, quoted
from assay.data.baskets import Baskets
from assay.data.column import Kind
from assay.data.notes import Change, Problem
from assay.data.table import Table
from assay.io.baskets_notations import LIST_ITEM
from assay.io.options import ReadOptions
from assay.io.reader import load_table


def read_log(
    source: Any, labels: list[str], others: list[str], options: ReadOptions
) -> tuple[pl.DataFrame, list[str]]:
    """The rows that have every named column, in that order, and notes. `labels` are kept as written."""
    as_written = dict.fromkeys(labels, Kind.NOMINAL)
    table = load_table(source, replace(options, kinds={**as_written, **options.kinds}))
    names = [table.name_of(name) for name in (*labels, *others)]
    if len(set(names)) < len(names):
        raise AssayError(f"each of {listed(map(quoted, names))} must be a different column.")
    notes = table_notes(table, names)
    for name in names:
        if blank := table.frame[name].null_count():
            notes.append(f"Skipped {counted(blank, 'row')} with a blank {quoted(name)}.")
    frame = pl.DataFrame([table.frame[name] for name in names]).drop_nulls()
    if frame.is_empty():
        raise AssayError(f"no row of {table.source} has a value in {listed(map(quoted, names))}.")
    return frame, [*notes, *_returns(table, names)]


def long_baskets(source: Any, basket: str | None, item: str, options: ReadOptions) -> Baskets:
    """Baskets from a column that names the basket and one that names the item, or from a column of lists."""
    if basket is None:
        frame, notes = read_log(source, [item], [], options)
        frame = _split_lists(frame.to_series())
    else:
        frame, notes = read_log(source, [basket, item], [], options)
    numbers = frame.to_series(0).cast(pl.String).to_frame("basket").with_row_index()
    first_rows = numbers.select(pl.col("index").min().over("basket").rank("dense")).to_series().to_numpy()
    baskets = Baskets.from_pairs(first_rows.astype(np.int64) - 1, frame.to_series(1), int(first_rows.max()))
    return replace(baskets, notes=tuple(notes))


def table_notes(table: Table, names: list[str]) -> list[str]:
    """What reading had to say about these columns, or about the table as a whole."""
    said: list[Change | Problem] = [*table.changes, *table.problems]
    return [str(note) for note in said if not note.columns or {*note.columns} & {*names}]


def _split_lists(cells: pl.Series) -> pl.DataFrame:
    """A row for each item of cells such as `a, b` and `["a", "b"]`."""
    items = pl.col("item").cast(pl.String).str.strip_chars("[]{}").str.extract_all(LIST_ITEM)
    pairs = cells.to_frame("item").with_row_index().with_columns(items).explode("item")
    return pairs.with_columns(pl.col("item").str.strip_chars(" '\"").replace("", None))


def _returns(table: Table, names: list[str]) -> Iterator[str]:
    for column in table.schema:
        if column.kind == Kind.NUMERIC and column.name not in names:
            negative = int((table.frame[column.name] < 0).sum())
            if 0 < negative < table.frame.height / 4:
                yield (
                    f"{quoted(column.name)} is negative in {counted(negative, 'row')}. If those are returns "
                    f"or cancellations, leave them out with --where '{quoted(column.name)} > 0'."
                )
