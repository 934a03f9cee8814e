"""Patterns stored by length: one rectangular table of codes for each, which needs no offsets."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from assay._runtime.arrays import Int32s, Ints, Mask
from assay._runtime.effort import run_sized
from assay._runtime.ragged import Codes, Ragged, offsets_of

_CELLS_PER_BLOCK = 1 << 19


class Level(NamedTuple):
    """The patterns of one length, a row each, and their counts."""

    table: Codes
    counts: Ints

    @property
    def length(self) -> int:
        return int(self.table.shape[1])

    def where(self, kept: Mask | Ints | Int32s) -> "Level":
        rows = np.flatnonzero(kept) if kept.dtype == np.bool_ else kept
        return Level(self.table.take(rows, axis=0), self.counts.take(rows))


@dataclass(frozen=True)
class Levels:
    """Patterns of any lengths, shortest first. A pattern's number is its place in that order."""

    levels: tuple[Level, ...]

    @classmethod
    def of(cls, levels: Iterable[Level]) -> "Levels":
        return cls(tuple(level for level in levels if len(level.counts)))

    def __len__(self) -> int:
        return sum(len(level.counts) for level in self.levels)

    def expand(self, n_jobs: int | None) -> "Levels":
        """Levels are already spelled out; this lets them stand in for `Records`."""
        return self

    def counts(self) -> Ints:
        return np.concatenate([np.empty(0, np.int64), *(level.counts for level in self.levels)])

    def ragged(self) -> Ragged:
        """All patterns as the rows of one array."""
        shapes = np.array([level.table.shape for level in self.levels], np.int64).reshape(-1, 2)
        cells = np.concatenate([np.empty(0, np.uint32), *(level.table.ravel() for level in self.levels)])
        return Ragged(offsets_of(np.repeat(shapes[:, 1], shapes[:, 0])), cells)

    def between(self, least: int, most: int) -> "Levels":
        """The patterns with `least` to `most` items."""
        return Levels.of(level for level in self.levels if least <= level.length <= most)

    def at(self, numbers: Ints) -> "Levels":
        """The patterns with these numbers, which must rise."""
        starts = offsets_of(np.array([len(level.counts) for level in self.levels], np.int64))
        parts = np.split(numbers, np.searchsorted(numbers, starts[1:]))
        return Levels.of(
            level.where(rows - start) for level, rows, start in zip(self.levels, parts, starts, strict=False)
        )

    def top(self, size: int) -> "Levels":
        """The `size` most frequent. Among equals the shorter go first, then the earlier in the vocabulary."""
        counts = self.counts()
        size = min(size, len(counts))
        if not size:
            return Levels(())
        cut = np.partition(counts, -size)[-size]
        room = size - int((counts > cut).sum())
        kept = []
        for level in self.levels:
            tied = np.flatnonzero(level.counts == cut)
            tied = tied[np.lexsort(level.table[tied].T[::-1])[:room]]
            room -= len(tied)
            best = level.where(np.concatenate([np.flatnonzero(level.counts > cut), tied]))
            kept.append(best.where(np.lexsort(best.table.T[::-1])))
        return Levels.of(kept)

    def lists(self, vocabulary: pl.Series, n_jobs: int | None = None) -> pl.Series:
        """Each pattern as a list of items."""
        blocks = [block for level in self.levels for block in _blocks(level.table)]
        cells = sum(block.size for block in blocks)
        parts = run_sized(lambda table: named(table, vocabulary), blocks, cells, n_jobs)
        return pl.concat(parts, rechunk=False) if parts else pl.Series(dtype=pl.List(vocabulary.dtype))


def named(table: Codes, vocabulary: pl.Series) -> pl.Series:
    """A table of codes as a column of lists of items."""
    return vocabulary.gather(pl.Series(table.ravel())).reshape(table.shape).arr.to_list()


class RowFinder:
    """Looks rows up among the distinct rows of a table, by a 64-bit hash, and checks each match."""

    def __init__(self, table: Codes) -> None:
        self.table = table
        self.weights = np.random.default_rng(0).integers(0, 2**64, table.shape[1], np.uint64)
        keys = table @ self.weights
        self.order = np.argsort(keys)
        self.keys = keys[self.order]

    def find(self, wanted: Codes) -> Ints:
        """The place of each wanted row, or -1."""
        if not len(self.keys):
            return np.full(len(wanted), -1)
        places = self.order[np.searchsorted(self.keys, wanted @ self.weights).clip(max=len(self.keys) - 1)]
        return np.where((self.table[places] == wanted).all(axis=1), places, -1)


def _blocks(table: Codes) -> list[Codes]:
    rows = max(1, _CELLS_PER_BLOCK // table.shape[1])
    return [table[start : start + rows] for start in range(0, len(table), rows)]
