"""What a source holds: a table of records, baskets, or sequences of events."""

import logging
import os
from dataclasses import dataclass, replace
from typing import Any

from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_choice
from assay._runtime.words import quoted
from assay.data.baskets import Baskets
from assay.data.sequences import Sequences
from assay.data.table import Table
from assay.discover.logs import log_columns
from assay.distributed.driver import Driver
from assay.io.baskets_parts import kind_of_lines_in
from assay.io.baskets_text import rereadable
from assay.io.opening import gathered, open_table
from assay.io.options import ReadOptions
from assay.io.partitioned import PartitionedTable
from assay.io.sequences import read_sequences
from assay.patterns.partitioned.baskets import PartitionedBaskets
from assay.patterns.reading import LAYOUTS, open_baskets

Patterned = Baskets | PartitionedBaskets | Sequences
# A log shows in the way its first rows stand together, which a sample would hide.
_HEAD_ROWS = 50_000


@dataclass(frozen=True)
class Layout:
    """What a user says of a source: its layout by `name`, or the columns of a log."""

    name: str = "auto"
    basket: str | None = None
    item: str | None = None
    id: str | None = None
    time: str | None = None

    @property
    def means_patterns(self) -> bool:
        """Whether the source is said to hold baskets or sequences."""
        named = check_choice("layout", self.name, LAYOUTS) not in ("auto", "table")
        return named or any((self.basket, self.item, self.id, self.time))

    def read(
        self, source: Any, options: ReadOptions, driver: Driver, *, as_table: bool, logs: bool = True
    ) -> Table | PartitionedTable | Patterned:
        """The source in its layout. `as_table` is for options on columns. Any doubt also makes it a table.

        Without `logs`, a table is not examined for being one.
        """
        if as_table and self.time and not self.item:
            raise AssayError(
                "here --time is for an event log. To score a model on later rows, use assay learn --time."
            )
        if as_table and (self.means_patterns or isinstance(source, Patterned)):
            raise AssayError(
                "options on columns, such as --target, are for tables, not baskets or sequences."
            )
        if isinstance(source, Patterned):
            return source
        if not self.means_patterns and (as_table or self.name == "table"):
            return gathered(open_table(source, options, driver))
        with rereadable(source[0] if isinstance(source, list) and len(source) == 1 else source) as again:
            return (
                self._as_said(again, options, driver)
                if self.means_patterns
                else _as_it_looks(again, options, driver, logs)
            )

    def _as_said(self, source: Any, options: ReadOptions, driver: Driver) -> Patterned:
        if self.id or self.time:
            return read_sequences(source, id=self.id, time=self.time, item=self.item, **vars(options))
        return open_baskets(source, options, driver, basket=self.basket, item=self.item, layout=self.name)


def _as_it_looks(
    source: Any, options: ReadOptions, driver: Driver, logs: bool
) -> Table | PartitionedTable | Patterned:
    has_columns = options.where or options.query or options.columns or options.kinds or options.header_row
    kind = (
        kind_of_lines_in(source, options, driver)
        if isinstance(source, str | os.PathLike) and not has_columns
        else None
    )
    if kind:
        data = (
            read_sequences(source, **vars(options))
            if kind == "sequences"
            else open_baskets(source, options, driver)
        )
        return _noting(data, f"Read each line as a {kind[:-1]}.")
    table = gathered(open_table(source, options, driver))
    if not (log := logs and log_columns(table if isinstance(table, Table) else table.head(_HEAD_ROWS))):
        return table
    key, item = quoted(log.key), quoted(log.item)
    if log.time:
        events = read_sequences(source, id=log.key, time=log.time, item=log.item, **vars(options))
        return _noting(events, f"Read the rows as a log of the {item} events of each {key}.")
    baskets = open_baskets(source, options, driver, basket=log.key, item=log.item)
    return _noting(baskets, f"Read the rows as a basket of {item} for each {key}.")


def _noting(data: Patterned, guess: str) -> Patterned:
    note = f"{guess} To mine the rows as a table, give --layout table."
    logging.getLogger("assay").info("%s", note)
    return replace(data, notes=(note, *data.notes))
