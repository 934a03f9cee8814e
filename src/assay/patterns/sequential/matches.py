"""Where a pattern occurs: in each sequence, the match that ends first."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints
from assay._runtime.errors import AssayError
from assay._runtime.ragged import owners
from assay._runtime.words import counted
from assay.data.sequences import Sequences
from assay.patterns.frequent.scope import codes_of
from assay.patterns.result import HeldTable, in_words
from assay.patterns.sequential.windows import Distance, Windows, windows_of


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Matches(HeldTable):
    """The sequences that hold one pattern, as a result to print or save."""

    unit: ClassVar[str] = "sequence"
    noun: ClassVar[str] = "result"

    @classmethod
    def of(
        cls, sequences: Sequences, pattern: Iterable[Any], max_gap: Distance, max_span: Distance
    ) -> "Matches":
        table = find_matches(sequences, windows_of(sequences, max_gap, max_span), pattern)
        return cls(table=table, size=len(sequences), min_count=0)

    @property
    def summary(self) -> str:
        return f"The pattern is in {len(self):,} of {counted(self.size, self.unit)}."

    def readable(self, top: int) -> pl.DataFrame:
        return self.ranked(top).select(pl.col("sequence").cast(pl.String), in_words(pl.col("positions")))


def find_matches(sequences: Sequences, windows: Windows, pattern: Iterable[Any]) -> pl.DataFrame:
    """A row for each sequence that holds `pattern`: its id or number, and the matching events, from 1."""
    events = [
        codes_of(event, sequences.vocabulary)
        for event in ([pattern] if isinstance(pattern, str) else pattern)
    ]
    if not events or not all(map(len, events)):
        raise AssayError("a pattern needs an event, and each event an item, as in [['a'], ['b', 'c']].")
    paths = _holding(sequences, events[0])[:, None]
    for items in events[1:]:
        paths = _continued(paths, _holding(sequences, items), windows)
    numbers, first = np.unique(owners(sequences.offsets)[paths[:, -1]], return_index=True)
    positions = paths[first] - sequences.offsets[numbers, None] + 1
    return pl.DataFrame(
        {
            "sequence": numbers + 1 if sequences.ids is None else sequences.ids.gather(numbers),
            "positions": pl.Series(positions.tolist(), dtype=pl.List(pl.Int64)),
        }
    )


def _holding(sequences: Sequences, items: Ints) -> Ints:
    rows = sequences.events.rows
    events, held = np.unique(
        np.searchsorted(rows.offsets, np.flatnonzero(np.isin(rows.cells, items)), "right") - 1,
        return_counts=True,
    )
    return np.compress(held == len(items), events)


def _continued(paths: Ints, events: Ints, windows: Windows) -> Ints:
    """Extend to each event the path that ended last before it, which has the best chance of both limits."""
    before = np.searchsorted(paths[:, -1], events) - 1
    events, paths = events[before >= 0], paths[before[before >= 0]]
    fits = (events < windows.gap_end[paths[:, -1]]) & (events < windows.span_end[paths[:, 0]])
    return np.column_stack([paths, events])[fits]
