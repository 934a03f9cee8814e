"""Required and excluded items, applied to the baskets before any search."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints
from assay._runtime.errors import AssayError
from assay._runtime.ragged import Ragged, code_counts, owners, taken
from assay._runtime.words import quoted
from assay.data.baskets import Baskets, Item, code_of
from assay.patterns.frequent.tally import Tally

if TYPE_CHECKING:
    from assay.patterns.partitioned.baskets import PartitionedBaskets
    from assay.patterns.partitioned.scope import PartitionedScope

AnyBaskets: TypeAlias = "Baskets | PartitionedBaskets"
AnyScope: TypeAlias = "Scope | PartitionedScope"
Items = Item | Iterable[Item]


class Scope(NamedTuple):
    """The baskets that hold every required item. Required and excluded items have a count of 0."""

    rows: Ragged
    counts: Ints
    required: Ints

    @property
    def size(self) -> int:
        return len(self.rows.offsets) - 1

    def tally(self, n_jobs: int | None) -> Tally:
        """What counts given itemsets in these baskets."""
        return Tally(self.rows, len(self.counts), n_jobs=n_jobs)


def scope_of(baskets: AnyBaskets, require: Items = (), exclude: Items = ()) -> AnyScope:
    """What is left to search once these items are settled."""
    required, excluded = codes_of(require, baskets.vocabulary), codes_of(exclude, baskets.vocabulary)
    for code in np.intersect1d(required, excluded):
        raise AssayError(f"{quoted(baskets.vocabulary[int(code)])} is both required and excluded.")
    if not isinstance(baskets, Baskets):
        return baskets.scope(required, excluded)
    rows, counts = baskets.rows, baskets.counts.copy()
    if len(required):
        rows = holding(rows, required)
        counts = code_counts(rows, len(counts))
    counts[required] = counts[excluded] = 0
    return Scope(rows, counts, required)


def holding(rows: Ragged, required: Ints) -> Ragged:
    """The baskets that hold every required item."""
    held = np.bincount(owners(rows.offsets)[np.isin(rows.cells, required)])
    return taken(rows, np.flatnonzero(held == len(required)))


def codes_of(items: Items, vocabulary: pl.Series) -> Ints:
    """The distinct codes of one item or of several, in order."""
    several = items if isinstance(items, Iterable) and not isinstance(items, str) else [items]
    return np.array(sorted({code_of(item, vocabulary) for item in several}), np.int64)
