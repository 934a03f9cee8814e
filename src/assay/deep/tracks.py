"""The door for sequences: lists, arrays, `Sequences` and tables all become tracks."""

from itertools import chain
from numbers import Integral, Real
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
_EXACT = 2**53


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
    rows = [[] if is_gap(row) else np.asarray(row) if hasattr(row, "__array__") else row for row in rows]
    for row in rows:
        if not isinstance(row, _LISTS) or getattr(row, "ndim", 1) == 0:
            raise AssayError(f"expected a list of steps, such as ['a', 'b'], but found {quoted(row)}.")
    lengths = np.fromiter(map(len, rows), np.int64, len(rows))
    if all(isinstance(row, np.ndarray) and row.dtype.kind in "biuf" for row in rows) and lengths.any():
        return [Track.of(lengths, _series(values)) for values in _joined(rows).T]
    steps = list(chain.from_iterable(rows))
    if not any(issubclass(kind, _STEPS) for kind in set(map(type, steps))):
        copies = channels if channels and all(map(is_gap, steps)) else 1
        return [Track.of(lengths, _series(steps))] * copies
    if channels != 1 and (width := _reading_width(steps)):
        readings = np.array([[None] * width if is_gap(step) else step for step in steps], np.float64)
        return [Track.of(lengths, _series(values)) for values in readings.T]
    events = [step if isinstance(step, _STEPS) else [step] for step in steps]
    places = np.repeat(np.arange(len(events)), list(map(len, events)))
    return [Track(lengths, places, _series(list(chain.from_iterable(events))))]


def is_gap(value: Any) -> bool:
    """Whether a row, step or item is None, NaN or pandas' NA."""
    return value is None or (isinstance(value, float) and value != value) or type(value).__name__ == "NAType"


def _joined(rows: list[Any]) -> Any:
    steps = [row.reshape(len(row), -1) for row in rows if len(row)]
    if len({one.shape[1] for one in steps}) > 1:
        raise AssayError("the series differ in their number of channels. Give each as [step, channel].")
    return np.concatenate(steps)


def _reading_width(steps: list[Any]) -> int:
    """The number of channels, if each step that is no gap lists as many numbers; otherwise 0."""
    known = [step for step in steps if not is_gap(step)]
    if not all(isinstance(step, _LISTS) for step in known) or len(set(map(len, known))) > 1:
        return 0
    kinds = set(map(type, chain.from_iterable(known))) - {type(None)}
    return len(known[0]) if kinds and all(issubclass(kind, Real) for kind in kinds) else 0


def _series(values: Any) -> pl.Series:
    """Floats; or text, for labels and for whole numbers, such as ids, that floats would round together."""
    typed = isinstance(values, np.ndarray) and values.dtype.kind in "biuf"
    kinds = {values.dtype.type} if typed else set(map(type, values)) - {type(None)}
    if any(issubclass(kind, _STEPS) for kind in kinds):
        raise AssayError("an item must be text or a number, not a list.")
    if typed or all(issubclass(kind, Real) for kind in kinds):
        numbers = np.array(values, np.float64)
        if not (any(issubclass(kind, Integral) for kind in kinds) and (np.abs(numbers) >= _EXACT).any()):
            return pl.Series(numbers)
    return pl.Series([None if is_gap(one) else str(one) for one in values], dtype=pl.String)
