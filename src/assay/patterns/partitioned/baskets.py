"""Baskets in partitions, under one vocabulary."""

import operator
import weakref
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints, Mask
from assay._runtime.errors import AssayError
from assay._runtime.ragged import Ragged, code_counts, recoded, stacked
from assay._runtime.words import counted
from assay.data.baskets import Baskets, sorted_vocabulary, spelling_variants
from assay.distributed.parts import Parts
from assay.patterns.frequent.scope import holding
from assay.patterns.partitioned.bands import bands
from assay.patterns.partitioned.tally import PartitionedTally, only_items_of

if TYPE_CHECKING:
    from assay.patterns.partitioned.scope import PartitionedScope

_MOST_BASKETS = 2**31 - 1
_SMALL_PARTITION, _FEWEST_PARTITIONS = 500_000, 4


class _Census(NamedTuple):
    """How many baskets hold each item, and how many have each size."""

    counts: Ints
    sizes: Ints

    @classmethod
    def of(cls, items: int, baskets: Ragged) -> "_Census":
        return cls(code_counts(baskets, items), np.bincount(np.diff(baskets.offsets), minlength=1))

    def plus(self, other: "_Census") -> "_Census":
        shorter, longer = sorted([self.sizes, other.sizes], key=len)
        return _Census(self.counts + other.counts, longer + np.pad(shorter, (0, len(longer) - len(shorter))))


class Lease:
    """Keeps a driver open for as long as any baskets hold this."""

    def __init__(self, cleanup: ExitStack) -> None:
        weakref.finalize(self, cleanup.close)


@dataclass(frozen=True, repr=False, eq=False)
class PartitionedBaskets:
    """`Baskets` that are never all in memory. `size_counts[n]` of them have `n` items."""

    parts: Parts[Ragged]
    vocabulary: pl.Series
    counts: Ints
    size_counts: Ints
    columns: Ints | None = None
    notes: tuple[str, ...] = ()
    lease: Lease | None = None

    @classmethod
    def of(cls, parts: Parts[Ragged], vocabulary: pl.Series) -> "PartitionedBaskets":
        """The baskets of partitions whose cells index `vocabulary`."""
        census = parts.fold(partial(_Census.of, len(vocabulary)), _Census.plus, "counting items")
        if census.sizes.sum() > _MOST_BASKETS:
            raise AssayError(f"there are {census.sizes.sum():,} baskets; the most is {_MOST_BASKETS:,}.")
        return cls(parts, vocabulary, *census)

    @classmethod
    def merged(cls, parts: Parts[Baskets]) -> "PartitionedBaskets":
        """The baskets of kept partitions that each have a vocabulary of their own. Small ones are joined."""
        items, cells = pl.Series(dtype=pl.String), []
        for own, size in parts.each(_extent, "reading baskets"):
            items = _all_items(items, own)
            cells.append(size)
        vocabulary = sorted_vocabulary(items)[0]
        runs = bands(np.array(cells), max(1, min(_SMALL_PARTITION, sum(cells) // _FEWEST_PARTITIONS)))
        joined = parts.map(partial(_under, vocabulary)).bundled(runs).map(stacked)
        return cls.of(joined.kept("reading baskets"), vocabulary)

    def with_one_spelling(self) -> "PartitionedBaskets":
        """These baskets with words that differ only in case or spacing made one item, and a note of it."""
        variants, notes = (
            spelling_variants(self.vocabulary, self.counts) if self.columns is None else ({}, ())
        )
        if not variants:
            return self
        vocabulary, codes = sorted_vocabulary(self.vocabulary.replace(variants))
        respelled = self.of(self.parts.map(partial(recoded, codes=codes)), vocabulary)
        return replace(respelled, notes=(*self.notes, *notes))

    def gathered(self) -> Baskets:
        """These baskets, in memory."""
        rows = stacked(list(self.parts.each(Ragged._make, "reading baskets")))
        return Baskets(rows, self.vocabulary, self.columns, self.notes)

    def __len__(self) -> int:
        return int(self.size_counts.sum())

    def __repr__(self) -> str:
        sizes = counted(len(self), "basket"), counted(len(self.vocabulary), "item")
        return f"<Baskets: {', '.join(sizes)}, in {counted(len(self.parts), 'partition')}>"

    def scope(self, required: Ints, excluded: Ints) -> "PartitionedScope":
        """What is left to search once these items are settled."""
        from assay.patterns.partitioned.scope import PartitionedScope

        held = self
        if len(required):
            held = self.of(self.parts.map(partial(holding, required=required)), self.vocabulary)
        counts = held.counts.copy()
        counts[required] = counts[excluded] = 0
        return PartitionedScope(held.parts, counts, required, len(held))

    def tally(self, group_of_size: Ints) -> PartitionedTally:
        """What counts itemsets within groups of baskets, given the group of each size."""
        sizes = np.bincount(group_of_size, self.size_counts).astype(np.int64)
        return PartitionedTally(self.parts, len(self.vocabulary), sizes, group_of_size)

    def adding(self, itemsets: Ragged) -> Mask:
        """Which of the ranked itemsets add to those before them, over all baskets.

        Each verdict depends only on those before it. So verdicts that a pass confirms are the right ones,
        and every pass settles at least one more. The partitions' own verdicts are the first guess.
        """
        kept = None
        while True:
            work = partial(_margins, itemsets, len(self.vocabulary), kept)
            guess, kept = kept, self.parts.fold(work, operator.add, "thinning rules") >= 0
            if guess is not None and np.array_equal(guess, kept):
                return kept


def _extent(baskets: Baskets) -> tuple[pl.Series, int]:
    return baskets.vocabulary, len(baskets.rows.cells)


def _all_items(first: pl.Series, second: pl.Series) -> pl.Series:
    """The items of both. They stay integers if all are."""
    if not len(first) or not len(second):
        return first if len(first) else second
    return pl.concat([first.to_frame(), second.to_frame()], how="vertical_relaxed").to_series().unique()


def _under(vocabulary: pl.Series, baskets: Baskets) -> Ragged:
    if not len(baskets.vocabulary):
        return baskets.rows
    places = pl.int_range(len(vocabulary), dtype=pl.UInt32, eager=True)
    codes = baskets.vocabulary.cast(vocabulary.dtype).replace_strict(vocabulary, places).to_numpy()
    return Ragged(baskets.rows.offsets, codes[baskets.rows.cells])


def _margins(itemsets: Ragged, items: int, kept: Mask | None, baskets: Ragged) -> Ints:
    from assay.patterns.association.shortlist import margins

    return margins(itemsets, only_items_of(itemsets, baskets, items), items, kept)
