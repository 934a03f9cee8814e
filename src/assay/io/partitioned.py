"""A table too large for memory, or on a cluster: one schema, and a `Table` for each partition."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import itemgetter
from typing import Any, TypeVar

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints
from assay.data import Schema
from assay.data.hints import Hints
from assay.data.kinds import present_levels
from assay.data.notes import Change, Problem
from assay.data.table import Table
from assay.distributed.driver import Driver
from assay.distributed.parts import Parts
from assay.distributed.sampling import Draw
from assay.io import selection
from assay.io.later import Partition
from assay.io.partition_reader import Misreadings, PartitionReader, columns_of, rows_of
from assay.io.partitions import Partitions, compact
from assay.io.reader import with_columns

Outcome = TypeVar("Outcome")
Work = Callable[[Table], Mapping[Any, Any]]

# The cells of the sample that is searched: the most that the budget has room for, but at least the last.
SAMPLE_CELLS = (20_000_000, 10_000_000, 5_000_000)
_BYTES_PER_CELL, _MOST_SAMPLED, _FEWEST_SAMPLED = 80, 2_000_000, 2000
_GLIMPSED = 5000
# Too little to read whole a table that is larger than the smallest sample.
_LOW_MEMORY = "200MB"


def sample_size(driver: Driver, columns: int) -> int:
    """The rows of the sample that stands for a table wherever a step needs its rows together."""
    return int(np.clip(_sample_cells(driver) // columns, _FEWEST_SAMPLED, _MOST_SAMPLED))


def memory_to_repeat(driver: Driver) -> str:
    """A `--memory` that gives a sample of this driver's size on any machine."""
    cells = _sample_cells(driver)
    return _LOW_MEMORY if cells == SAMPLE_CELLS[-1] else f"{cells * _BYTES_PER_CELL // 10**6}MB"


def _sample_cells(driver: Driver) -> int:
    return next((size for size in SAMPLE_CELLS if size * _BYTES_PER_CELL <= driver.memory), SAMPLE_CELLS[-1])


@dataclass(frozen=True)
class _Account:
    rows: int
    problems: tuple[Problem, ...]
    unread: dict[str, tuple[Any, ...]]


class PartitionedTable:
    """The rows of `cells` that meet `where`, in the named `columns` or else in all."""

    def __init__(
        self,
        cells: Partitions,
        hints: Hints,
        where: str | None = None,
        columns: list[str] | None = None,
        *,
        keep_cells: bool = False,
    ) -> None:
        self.cells, self.driver, self.source, self.paths = (
            cells,
            cells.driver,
            cells.raw.source,
            cells.split.paths,
        )
        hints = hints.resolved(cells.raw.frame.columns, self.source)
        sample, numbers = cells.sample(cells.telling_rows)
        reader, step = PartitionReader.of(cells, sample, hints), len(numbers) // _GLIMPSED + 1
        self._glimpse = compact(sample.gather_every(step)), numbers[::step]
        self._reader = replace(reader, where=where, keep_cells=keep_cells)
        if where:
            selection.rows_where(reader.empty, where)
        self._tested = selection.columns_used(reader.empty, where) if where else []
        self.empty = with_columns(reader.empty, columns) if columns else reader.empty
        self._account: _Account | None = None

    @property
    def schema(self) -> Schema:
        """The columns, with every level that occurs anywhere in the input."""
        return self.empty.schema

    @property
    def selects(self) -> bool:
        """Whether a condition leaves some rows out."""
        return bool(self._reader.where)

    @property
    def rows(self) -> int:
        """The number of rows. With a condition, the first call may take a pass."""
        return self._accounted().rows if self.selects else self.cells.rows

    @property
    def changes(self) -> tuple[Change, ...]:
        """What was done in reading."""
        where = self._reader.where
        return (*self.empty.changes, *([selection.kept(self.rows, self.cells.rows, where)] if where else []))

    @property
    def problems(self) -> tuple[Problem, ...]:
        """The problems of reading. They take a pass, unless one over all columns has been made."""
        return self._accounted().problems

    @property
    def sample_size(self) -> int:
        """The rows that steps with no partitioned form work on."""
        return sample_size(self.driver, len(self.schema))

    def name_of(self, name: str) -> str:
        """The column that a user means by `name`."""
        return self.empty.name_of(name)

    def map(
        self, work: Callable[[Table], Outcome], columns: list[str] | None = None, label: str = ""
    ) -> Iterator[Outcome]:
        """`work` of each partition, in order. A partition may have no rows."""
        names = list(dict.fromkeys(columns or self.schema.names))
        reading = partial(_on_table, work, self._reader, names)
        rows, misread = 0, Misreadings()
        for outcome, height, own in self.cells.map(reading, list(dict.fromkeys(names + self._tested)), label):
            rows += height
            misread = added(misread, own)
            yield outcome
        if not rows:
            raise selection.no_rows(self.source, self._reader.where or "")
        if len(names) == len(self.schema):
            problems = self._reader.problems(misread)
            shown = (one for one in problems if not one.columns or set(names) & set(one.columns))
            self._account = _Account(
                rows, tuple(shown), {name: one.examples for (name, _), one in misread.items() if one.cells}
            )

    def parts(self) -> Parts[Table]:
        """The partitions, for work that keeps or regroups them."""
        names = self.schema.names
        reading = partial(_on_table, lambda table: table, self._reader, names)
        return self.cells.parts(reading, list(dict.fromkeys(names + self._tested))).map(itemgetter(0))

    def sum(self, work: Work, columns: list[str] | None = None, label: str = "") -> dict[Any, Any]:
        """The outcomes of `work` on all partitions, added up key by key."""
        return reduce(added, self.map(work, columns, label), {})

    def glimpse(self) -> Table:
        """A few thousand rows from all over, at no cost, on which to try work that may fail."""
        return self._as_table(columns_of(self._reader.read(*self._glimpse)[0], self.schema.names))

    def head(self, rows: int) -> Table:
        """At least the first `rows` rows, or all if there are fewer."""
        tables: list[Any] = []
        for table in self.map(lambda table: table):
            tables.append(table)
            if sum(one.frame.height for one in tables) >= rows:
                break
        return _joined(tables)

    def sample(self, size: int, seed: int = 0) -> Table:
        """A uniform sample in the input's order. It is the whole table if that has no more rows."""
        if self.selects or size >= self.rows:
            return self.sample_and_sum(size, seed, lambda _: {}, "sampling")[0]
        # Only the rows that are drawn need parsing.
        return self._as_table(
            columns_of(self._reader.read(*self.cells.sample(size, seed))[0], self.schema.names)
        )

    def sample_and_sum(self, size: int, seed: int, work: Work, label: str) -> tuple[Table, dict[Any, Any]]:
        """`sample` and `sum` in one pass."""
        draw, drawn, total = Draw(self.rows, size, seed), [], dict[Any, Any]()
        for rows, outcome in self.map(lambda table: (_candidates(draw, table), work(table)), label=label):
            drawn.append(rows)
            total = added(total, outcome)
        table = _joined(drawn)
        table = rows_of(table, pl.Series(draw.chosen(table.row_numbers)))
        if size >= self.rows and self.selects:
            columns = zip(table.schema, table.frame, strict=True)
            present = (replace(one, levels=tuple(present_levels(one, values))) for one, values in columns)
            table = replace(table, schema=Schema(tuple(present)))
        return self._as_table(table), total

    def _as_table(self, rows: Partition) -> Table:
        known = self._account or _Account(0, (), {})
        # No row has these numbers. They let whatever masks the table's cells see all that its problems quote.
        quoted = {name: dict(enumerate(cells, -len(cells))) for name, cells in known.unread.items()}
        unread = {name: quoted.get(name, {}) | cells for name, cells in rows.unread.items()}
        given: dict[str, Any] = {
            "changes": self.changes,
            "problems": known.problems,
            "paths": self.paths,
            "unread": unread,
        }
        return Table(**vars(rows) | given)

    def _accounted(self) -> _Account:
        if self._account is None:
            list(self.map(bool, label="counting"))
        assert self._account
        return self._account


def added(total: Mapping[Any, Any], more: Mapping[Any, Any]) -> dict[Any, Any]:
    """Two partitions' outcomes, added up key by key."""
    return {**total, **{key: total[key] + one if key in total else one for key, one in more.items()}}


def _on_table(
    work: Callable[[Table], Outcome],
    reader: PartitionReader,
    names: list[str],
    cells: pl.DataFrame,
    numbers: Ints,
) -> tuple[Outcome, int, Misreadings]:
    table, misread = reader.read(cells, numbers)
    return work(columns_of(table, names)), table.frame.height, misread


def _candidates(draw: Draw, table: Any) -> Partition:
    table = rows_of(table, pl.Series(draw.candidates(table.row_numbers)))
    rows = set(table.row_numbers.tolist()) if table.unread else set()
    unread = {name: {row: cells[row] for row in cells.keys() & rows} for name, cells in table.unread.items()}
    written = None if table.written is None else compact(table.written)
    return replace(table, frame=compact(table.frame), written=written, unread=unread)  # type: ignore[no-any-return]


def _joined(tables: list[Partition]) -> Partition:
    first = tables[0]
    written = [one.written for one in tables if one.written is not None]
    return replace(
        first,
        frame=pl.concat([one.frame for one in tables], rechunk=True),
        row_numbers=np.concatenate([one.row_numbers for one in tables]),
        written=pl.concat(written) if written else None,
        unread={
            name: {row: cell for one in tables for row, cell in one.unread[name].items()}
            for name in first.unread
        },
    )
