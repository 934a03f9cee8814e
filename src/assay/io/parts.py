"""Descriptions of one partition of a table. They are small enough to send, and read the cells on demand."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints
from assay.data.frames import to_frame
from assay.data.notes import Change
from assay.io.lines import File, Lines
from assay.io.records import read_json
from assay.io.sources import undamaged


@dataclass(frozen=True, eq=False)
class Loaded:
    """A partition's unparsed cells, the rows `skipped` by what they are called, and the `short` ones."""

    frame: pl.DataFrame
    changes: tuple[Change, ...] = ()
    skipped: Mapping[tuple[str, str], int] = field(default_factory=dict)
    short: Ints = field(default_factory=lambda: np.arange(0))


class Part:
    """One partition."""

    def read(self, columns: list[str] | None) -> Loaded:
        """The cells of at least these columns, if it has them; of all for None."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Held(Part):
    """Rows that are already in memory."""

    frame: pl.DataFrame

    def read(self, columns: list[str] | None) -> Loaded:
        """The rows."""
        return Loaded(self.frame)


@dataclass(frozen=True)
class Slice(Part):
    """Some `rows` of a Parquet or Arrow file, from `start` on."""

    file: File
    format_name: str
    start: int = 0
    rows: int = 0

    def scan(self) -> pl.LazyFrame:
        """The whole file."""
        self.file.check()
        if self.format_name == "Parquet":
            return pl.scan_parquet(self.file.path, glob=False, hive_partitioning=False)
        return pl.scan_ipc(self.file.path, glob=False, hive_partitioning=False)

    def shape(self) -> tuple[int, int]:
        """The rows and columns of the whole file."""
        with undamaged(self.file.source, self.format_name):
            lazy = self.scan()
            return lazy.select(pl.len()).collect().item(), lazy.collect_schema().len()

    def read(self, columns: list[str] | None) -> Loaded:
        """The rows, and no column that is not needed."""
        with undamaged(self.file.source, self.format_name):
            lazy = self.scan().slice(self.start, self.rows)
            stored = lazy.collect_schema().names()
            # A name that the file lacks may be that of a nested field.
            if columns and set(stored) >= set(columns):
                lazy = lazy.select(pl.nth([stored.index(name) for name in columns]))
            return Loaded(to_frame(lazy.collect(engine="streaming")))


@dataclass(frozen=True)
class JsonLines(Part):
    """Some records of a JSON Lines file. They need not have every key."""

    lines: Lines

    def read(self, columns: list[str] | None) -> Loaded:
        """A column for each key that some record has."""
        text = self.lines.load()
        return Loaded(read_json(text) if text.data.strip() else pl.DataFrame(), text.changes)
