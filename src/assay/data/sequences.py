"""Sequences: runs of events, each of which is a basket."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats, Ints
from assay._runtime.errors import AssayError
from assay._runtime.ragged import offsets_of
from assay._runtime.words import counted, quoted
from assay.data.baskets import Baskets, Item


@dataclass(frozen=True, repr=False, eq=False)
class Sequences:
    """Sequence `s` is the events from `offsets[s]` to `offsets[s + 1]`, in order of time.

    `times` has a number for each event, rising within a sequence, and `clock` says what that counts:
    nothing (there are no times), the user's own numbers, or microseconds. `ids` names the sequences.
    """

    events: Baskets
    offsets: Ints
    times: Floats | None = None
    clock: Literal["none", "numbers", "dates"] = "none"
    ids: pl.Series | None = None
    notes: tuple[str, ...] = ()

    @classmethod
    def from_lists(cls, sequences: Iterable[Iterable[Any]]) -> "Sequences":
        """Sequences from lists of events. An event is a list of items, or one bare item."""
        lists = [
            _events(sequence) for sequence in (sequences if isinstance(sequences, Iterable) else [sequences])
        ]
        events = Baskets.from_lists(event for sequence in lists for event in sequence)
        return cls(events, offsets_of(np.array([len(sequence) for sequence in lists], np.int64)))

    @classmethod
    def from_log(cls, ids: pl.Series, times: pl.Series, items: pl.Series) -> "Sequences":
        """Sequences from one row for each item, in any order. Equal times within an id form one event.

        Times are numbers, dates or timestamps; neither they nor the ids may be missing.
        """
        log = pl.DataFrame({"id": ids, "time": times, "item": items}).with_row_index()
        log = log.with_columns(first=pl.col("index").min().over("id")).sort("first", "time")
        opens = log["first"].ne_missing(log["first"].shift())
        starts = opens | log["time"].ne_missing(log["time"].shift())
        events = Baskets.from_pairs(
            starts.cum_sum().to_numpy().astype(np.int64) - 1, log["item"], int(starts.sum())
        )
        offsets = np.append(np.flatnonzero(opens.filter(starts).to_numpy()), len(events))
        clock: Literal["numbers", "dates"] = "dates" if times.dtype.is_temporal() else "numbers"
        return cls(events, offsets, _elapsed(log["time"].filter(starts)), clock, log["id"].filter(opens))

    @property
    def vocabulary(self) -> pl.Series:
        return self.events.vocabulary

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, position: int) -> list[list[Item]]:
        """One sequence's events, each with its items sorted. scikit-learn's splitters take rows this way."""
        return self._lists[position]

    @cached_property
    def _lists(self) -> list[list[list[Item]]]:
        return self.to_lists()

    def __repr__(self) -> str:
        sizes = counted(len(self), "sequence"), counted(len(self.events), "event")
        return f"<Sequences: {', '.join(sizes)}, {counted(len(self.vocabulary), 'item')}>"

    def to_lists(self) -> list[list[list[Item]]]:
        """Each sequence's events, each with its items sorted."""
        events = self.events.to_lists()
        return [events[start:stop] for start, stop in pairwise(self.offsets.tolist())]


def _events(sequence: Any) -> list[Any]:
    if isinstance(sequence, str | bytes) or not isinstance(sequence, Iterable):
        raise AssayError(
            f"expected a list of events, such as [['a'], ['b', 'c']], but found {quoted(sequence)}."
        )
    return [
        event if isinstance(event, Iterable) and not isinstance(event, str) else [event] for event in sequence
    ]


def _elapsed(times: pl.Series) -> Floats:
    """Times since the earliest, so that large integers keep their last digits as floats."""
    if times.dtype == pl.Time:
        times = times.cast(pl.Duration("us"))
    if times.dtype.is_temporal():
        times = times.dt.total_microseconds() if times.dtype == pl.Duration else times.dt.epoch("us")
    return (
        (times - times.min() if len(times) and times.dtype.is_integer() else times)
        .cast(pl.Float64)
        .to_numpy()
    )
