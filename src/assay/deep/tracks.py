"""The door for sequences: lists, arrays, `Sequences` and tables all become tracks."""

from itertools import chain
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints
from assay._runtime.errors import AssayError
from assay._runtime.ragged import owners
from assay._runtime.words import quoted
from assay.data.parsing import as_text
from assay.data.sequences import Sequences
from assay.deep.cells import json_lists, split

_LISTS = (list, tuple, np.ndarray, range)
_STEPS = (*_LISTS, set, frozenset)


class Track(NamedTuple):
    """One thing that changes along sequences. `steps` places each value, counting on across rows.

    A step has one value, unless it is an event of several items.
    """

    lengths: Ints
    steps: Ints
    values: pl.Series

    @classmethod
    def of(cls, lengths: Ints, values: pl.Series) -> "Track":
        """The track with a value for each step."""
        return cls(lengths.astype(np.int64), np.arange(len(values)), values)


def from_sequences(sequences: Sequences) -> list[Track]:
    """The events in their order. Their times are not used."""
    offsets, cells = sequences.events.rows
    return [Track(np.diff(sequences.offsets), owners(offsets), sequences.vocabulary.gather(cells))]


def from_array(array: Any) -> list[Track]:
    """The tracks of `[row, step]` or `[row, step, channel]`."""
    channels = array.reshape(array.shape[0] * array.shape[1], -1).T
    return [Track.of(np.full(len(array), array.shape[1]), _series(values)) for values in channels]


def from_cells(cells: pl.Series, separator: str | None, channels: int | None = None) -> list[Track]:
    """The tracks of a column. Without a separator, a cell is a sequence of one step."""
    if (lists := json_lists(cells)) is not None:
        return from_lists(lists, channels)
    if separator is None:
        return [Track.of(np.ones(len(cells), np.int64), cells)]
    steps = split(cells, separator)
    lengths = steps.list.len().fill_null(0)
    return [Track.of(lengths.to_numpy(), steps.filter(lengths > 0).explode())]


def from_columns(frame: pl.DataFrame) -> Track:
    """The track whose steps are the columns."""
    numeric = all(dtype.is_numeric() for dtype in frame.dtypes)
    values = pl.concat([cells.cast(pl.Float64) if numeric else as_text(cells) for cells in frame])
    by_rows = np.arange(len(values)).reshape(frame.width, -1).T.ravel()
    return Track.of(np.full(frame.height, frame.width), values.gather(by_rows))


def from_lists(rows: Any, channels: int | None = None) -> list[Track]:
    """The tracks of lists of steps. A step is a value, several items, or a number for each of `channels`."""
    rows = [[] if _is_gap(row) else row.to_numpy() if hasattr(row, "to_numpy") else row for row in rows]
    for row in rows:
        if not isinstance(row, _LISTS):
            raise AssayError(f"expected a list of steps, such as ['a', 'b'], but found {quoted(row)}.")
    lengths = np.fromiter(map(len, rows), np.int64, len(rows))
    if all(isinstance(row, np.ndarray) and row.dtype.kind in "biuf" for row in rows) and lengths.any():
        return [Track.of(lengths, _series(values)) for values in _joined(rows).T]
    steps = list(chain.from_iterable(rows))
    if not any(issubclass(kind, _STEPS) for kind in set(map(type, steps))):
        return [Track.of(lengths, _series(steps))]
    events = [step if isinstance(step, _STEPS) else [step] for step in steps]
    if channels != 1 and _are_readings(events, certain=channels is not None):
        return [Track.of(lengths, _series(values)) for values in np.array(events, np.float64).T]
    places = np.repeat(np.arange(len(events)), list(map(len, events)))
    return [Track(lengths, places, _series(list(chain.from_iterable(events))))]


def _is_gap(value: Any) -> bool:
    return value is None or (isinstance(value, float) and value != value)


def _joined(rows: list[Any]) -> Any:
    steps = [row.reshape(len(row), -1) for row in rows if len(row)]
    if len({one.shape[1] for one in steps}) > 1:
        raise AssayError("the series differ in their number of channels. Give each as [step, channel].")
    return np.concatenate(steps)


def _are_readings(events: list[Any], *, certain: bool) -> bool:
    """Whether steps are numbers, one for each channel. Whole numbers that never repeat may be items."""
    if len(set(map(len, events))) > 1 or not all(isinstance(event, _LISTS) for event in events):
        return False
    kinds = set(map(type, chain.from_iterable(events))) - {type(None)}
    if not kinds or not all(issubclass(kind, Real) for kind in kinds):
        return False
    fractions = any(issubclass(kind, float | np.floating) for kind in kinds)
    return certain or fractions or any(len(set(event)) < len(event) for event in events)


def _series(values: Any) -> pl.Series:
    if isinstance(values, np.ndarray) and values.dtype.kind in "biuf":
        return pl.Series(values.astype(np.float64))
    kinds = set(map(type, values)) - {type(None)}
    if any(issubclass(kind, _STEPS) for kind in kinds):
        raise AssayError("an item must be text or a number, not a list.")
    if all(issubclass(kind, Real) for kind in kinds):
        return pl.Series(np.array(values, np.float64))
    return pl.Series([None if _is_gap(one) else str(one) for one in values], dtype=pl.String)
