"""Tables with a row for each purchase or event."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
import polars as pl

from assay._runtime.errors import AssayError
from assay._runtime.words import counted, listed, quoted
from assay.data.baskets import Baskets
from assay.data.column import Kind
from assay.data.names import resolve
from assay.data.notes import Change, Problem
from assay.data.schema import Schema
from assay.data.table import Table
from assay.io.baskets_notations import LIST_ITEM
from assay.io.options import ReadOptions
from assay.io.reader import load_table


class Described(Protocol):
    """A table, in memory or in partitions."""

    @property
    def schema(self) -> Schema: ...
    @property
    def source(self) -> str: ...
    @property
    def changes(self) -> Sequence[Change]: ...
    @property
    def problems(self) -> Sequence[Problem]: ...


@dataclass(frozen=True)
class LogTally:
    """A log's rows, those that are `complete`, and by column its blank and negative cells. Tallies add up."""

    rows: int
    complete: int
    blank: Counter[str]
    negative: Counter[str]

    @classmethod
    def of(cls, table: Table, names: list[str]) -> "LogTally":
        """The tally of a log in which `names` are the columns that a row needs."""
        frame = table.frame
        amounts = [c.name for c in table.schema if c.kind == Kind.NUMERIC and c.name not in names]
        return cls(
            frame.height,
            log_rows(table, names).height,
            Counter({name: frame[name].null_count() for name in names}),
            Counter({name: int((frame[name] < 0).sum()) for name in amounts}),
        )

    def __add__(self, other: "LogTally") -> "LogTally":
        return LogTally(*(mine + vars(other)[name] for name, mine in vars(self).items()))

    def notes(self, table: Described, names: list[str]) -> list[str]:
        """What there is to say of the whole log; an error if no row of it is complete."""
        if not self.complete:
            raise AssayError(f"no row of {table.source} has a value in {listed(map(quoted, names))}.")
        notes = table_notes(table, names)
        for name in filter(self.blank.get, names):
            notes.append(f"Skipped {counted(self.blank[name], 'row')} with a blank {quoted(name)}.")
        for name in table.schema.names:
            if 0 < (rows := self.negative[name]) < self.rows / 4:
                notes.append(
                    f"{quoted(name)} is negative in {counted(rows, 'row')}. If those are returns "
                    f"or cancellations, leave them out with --where '{quoted(name)} > 0'."
                )
        return notes


def as_written(labels: list[str], options: ReadOptions, kind: Kind = Kind.NOMINAL) -> ReadOptions:
    """Options that keep the cells of these columns as they are written."""
    return replace(options, kinds={**dict.fromkeys(labels, kind), **options.kinds})


def read_log(
    source: Any, labels: list[str], others: list[str], options: ReadOptions
) -> tuple[pl.DataFrame, list[str]]:
    """The rows that have every named column, in that order, and notes. `labels` are kept as written."""
    table = load_table(source, as_written(labels, options))
    names = log_names(table, [*labels, *others])
    return log_rows(table, names), LogTally.of(table, names).notes(table, names)


def log_names(table: Described, wanted: list[str]) -> list[str]:
    """The columns that a user means, which must differ."""
    names = [resolve(name, table.schema.names, table.source) for name in wanted]
    if len(set(names)) < len(names):
        raise AssayError(f"each of {listed(map(quoted, names))} must be a different column.")
    return names


def log_rows(table: Table, names: list[str]) -> pl.DataFrame:
    """These columns of the rows that have them all."""
    return pl.DataFrame([table.frame[name] for name in names]).drop_nulls()


def long_baskets(table: Table, basket: str | None, item: str) -> Baskets:
    """Baskets from a column that names the basket and one that names the item, or from a column of lists."""
    frame, notes = read_log(table, [item] if basket is None else [basket, item], [], ReadOptions())
    return replace(baskets_of(frame), notes=tuple(notes))


def baskets_of(frame: pl.DataFrame) -> Baskets:
    """The baskets of a column of baskets beside one of items, or of one column of lists."""
    frame = _split_lists(frame.to_series()) if frame.width == 1 else frame
    numbers = frame.to_series(0).cast(pl.String).to_frame("basket").with_row_index()
    first_rows = numbers.select(pl.col("index").min().over("basket").rank("dense")).to_series().to_numpy()
    return Baskets.from_pairs(
        first_rows.astype(np.int64) - 1, frame.to_series(1), int(first_rows.max(initial=0))
    )


def table_notes(table: Described, names: list[str]) -> list[str]:
    """What reading had to say about these columns, or about the table as a whole."""
    said: list[Change | Problem] = [*table.changes, *table.problems]
    return [str(note) for note in said if not note.columns or {*note.columns} & {*names}]


def _split_lists(cells: pl.Series) -> pl.DataFrame:
    """A row for each item of cells such as `a, b` and `["a", "b"]`."""
    items = pl.col("item").cast(pl.String).str.strip_chars("[]{}").str.extract_all(LIST_ITEM)
    pairs = cells.to_frame("item").with_row_index().with_columns(items).explode("item")
    return pairs.with_columns(pl.col("item").str.strip_chars(" '\"").replace("", None))
