"""Tracks as a recurrent network takes them: item codes and standardised numbers for each step."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from assay._runtime.arrays import Floats, Ints
from assay._runtime.errors import AssayError
from assay._runtime.ragged import Ragged, grouped, offsets_of, owners
from assay._runtime.words import quoted
from assay.data.parsing import as_text
from assay.deep.cells import numbers_in, strays
from assay.deep.shapes import centre_and_scale, standardised
from assay.deep.tracks import Track

MOST_STEPS = 65_535  # The most that cuDNN takes, so a GPU does whatever a CPU does.
_MOST_ITEMS, _FEW_VALUES, _SMOOTH = 20_000, 32, 0.5
_POOLED_BATCHES, _BATCH_STEPS = 8, 100_000


@dataclass(frozen=True, eq=False)
class Code:
    """What a track holds: the events in `items`, amounts if `scale` is above 0, or both.

    Whole numbers may be either, so the network gets both readings unless they move as a measurement does.
    """

    items: pl.Series
    centre: float
    scale: float

    @classmethod
    def of(cls, track: Track) -> "Code":
        """The code of a training track. An item that occurs once teaches nothing, and is left out."""
        numbers = numbers_in(track.values)
        known = numbers[~np.isnan(numbers)]
        lost = strays(track.values, numbers)
        if 0 < len(lost) < len(known) and (known != np.floor(known)).mean() > 0.5:
            raise AssayError(
                f"these series of numbers hold {quoted(lost[0])}. Correct it, or leave it empty."
            )
        amounts = len(known) > 0 and not len(lost) and np.diff(track.steps).all()
        labels = (
            _labels(track.values) if not amounts or _may_be_events(known) else pl.Series([], dtype=pl.String)
        )
        counts = labels.drop_nulls().alias("item").value_counts().filter(pl.col("count") > 1)
        items = counts.sort("count", "item", descending=[True, False])["item"].head(_MOST_ITEMS)
        return cls(items, *(centre_and_scale(known) if amounts else (0.0, 0.0)))

    def positions(self, values: pl.Series) -> Ints:
        """Each value's place in `items`, or -1."""
        if not len(self.items):
            return np.full(len(values), -1)
        places = _labels(values).cast(pl.Enum(self.items), strict=False).to_physical()
        return places.cast(pl.Int64).fill_null(-1).to_numpy()

    def amounts(self, values: pl.Series) -> Floats:
        """The values as numbers, with NaN for a gap."""
        numbers = numbers_in(values)
        if not len(self.items) and len(lost := strays(values, numbers)):
            raise AssayError(f"the network learned from numbers, and these series hold {quoted(lost[0])}.")
        return numbers


@dataclass(frozen=True, eq=False)
class Steps:
    """Row `r` has `lengths[r]` steps from `starts[r]`, each with its `items` and `numbers`."""

    starts: Ints
    lengths: Ints
    items: Ragged
    numbers: NDArray[np.float32]
    at_once: int = 256

    @classmethod
    def of(cls, tracks: list[Track], codes: list[Code]) -> "Steps":
        """Tracks side by side from their first steps. Gaps at the end of a row are padding, and are cut."""
        if len(tracks) != len(codes):
            raise AssayError(
                f"these steps have {len(tracks)} channels, and the network expects {len(codes)}."
            )
        offsets = offsets_of(np.max([track.lengths for track in tracks], axis=0).clip(1))
        filled, first = np.zeros(offsets[-1], np.bool_), 0
        places, cells, channels = [], [], []
        for track, code in zip(tracks, codes, strict=True):
            shifts = np.repeat(offsets[:-1] - offsets_of(track.lengths)[:-1], track.lengths)
            steps, positions = track.steps + shifts[track.steps], code.positions(track.values)
            filled[steps[_present(track.values)]] = True
            places.append(steps[positions >= 0])
            cells.append(first + positions[positions >= 0])
            first += len(code.items)
            if code.scale:
                amounts = np.full(offsets[-1], np.nan)
                amounts[steps] = code.amounts(track.values)
                channels += [standardised(amounts, code.centre, code.scale), np.isnan(amounts)]
        items = grouped(np.concatenate(places), np.concatenate(cells), offsets[-1])
        numbers = np.array(channels, np.float32).reshape(len(channels), offsets[-1]).T
        return cls(offsets[:-1], _trimmed(offsets, filled), items, np.ascontiguousarray(numbers))

    def __len__(self) -> int:
        return len(self.lengths)

    @property
    def longest(self) -> int:
        """The most steps that a row has."""
        return int(self.lengths.max())

    @property
    def heavy(self) -> bool:
        """Never: each step waits for the one before, and is little work."""
        return False

    def batches(self, rows: Ints, size: int) -> list[Ints]:
        """Batches of rows of like length, which need little padding. Long rows come in smaller ones."""
        batches: list[Ints] = []
        for pool in np.array_split(rows, max(1, len(rows) // (size * _POOLED_BATCHES))):
            ordered = pool[np.argsort(self.lengths[pool], kind="stable")]
            for batch in np.array_split(ordered, max(1, len(pool) // size)):
                parts = -(-len(batch) * int(self.lengths[batch[-1]]) // _BATCH_STEPS)
                batches += np.array_split(batch, min(parts, len(batch)))
        return batches

    def arrays(self, rows: Ints) -> tuple[NDArray[Any], ...]:
        """Padded numbers, item codes, the padded step of each item, and lengths."""
        lengths = self.lengths[rows]
        real = np.arange(lengths.max()) < lengths[:, None]
        steps = (self.starts[rows, None] + np.arange(lengths.max()))[real]
        numbers = np.zeros((*real.shape, self.numbers.shape[1]), np.float32)
        numbers[real] = self.numbers[steps]
        sizes = self.items.offsets[steps + 1] - self.items.offsets[steps]
        cells = np.repeat(self.items.offsets[steps] - offsets_of(sizes)[:-1], sizes) + np.arange(sizes.sum())
        return (
            numbers,
            self.items.cells[cells].astype(np.int64),
            np.repeat(np.flatnonzero(real), sizes),
            lengths,
        )


def _trimmed(offsets: Ints, filled: NDArray[np.bool_]) -> Ints:
    reach = np.arange(1, len(filled) + 1) - offsets[owners(offsets)]
    lengths: Ints = np.maximum.reduceat(reach * filled, offsets[:-1]).clip(1)
    if lengths.max() > MOST_STEPS:
        raise AssayError(
            f"row {lengths.argmax() + 1:,} has {lengths.max():,} steps, over the limit of {MOST_STEPS:,}. "
            "Cut it into windows."
        )
    return lengths


def _may_be_events(numbers: Floats) -> bool:
    if (numbers != np.floor(numbers)).any():
        return False
    return len(np.unique(numbers)) <= _FEW_VALUES or bool(
        np.diff(numbers).var() > 2 * _SMOOTH * numbers.var()
    )


def _labels(values: pl.Series) -> pl.Series:
    values = values.cast(pl.Int64) if values.dtype == pl.Boolean else values
    text = as_text(values.fill_nan(None) if values.dtype.is_float() else values)
    return text.set(text == "", None)


def _present(values: pl.Series) -> NDArray[np.bool_]:
    present = values.is_not_nan() if values.dtype.is_float() else values.cast(pl.String) != ""
    return present.fill_null(False).to_numpy()
