"""Counts split by basket size. Large baskets hold more of everything, which alone links every two items."""

from collections.abc import Iterator, Sequence

import numpy as np

from assay._runtime.arrays import Floats, Int32s, Ints
from assay._runtime.ragged import Codes, Ragged, stacked
from assay._runtime.steps import kernel_loop
from assay.data.baskets import Baskets
from assay.patterns.frequent.scope import AnyBaskets
from assay.patterns.frequent.tally import Tally

# A table of itemsets, and the numbers of some of its rows, in any shape.
Wanted = tuple[Codes, Ints | Int32s]
_CELLS_PER_CHUNK = 16_000_000


class Strata:
    """The baskets of each size. The rows of a table all count as one size: their items are not purchases."""

    def __init__(self, baskets: AnyBaskets, n_jobs: int | None, by_size: bool = True) -> None:
        sizes = np.arange(len(baskets.size_counts)) * (by_size and baskets.columns is None)
        self.basket_sizes = np.unique(sizes[baskets.size_counts > 0])
        groups = np.searchsorted(self.basket_sizes, sizes)
        self.tally = (
            Tally(baskets.rows, len(baskets.vocabulary), groups[np.diff(baskets.rows.offsets)], n_jobs)
            if isinstance(baskets, Baskets)
            else baskets.tally(groups)
        )

    def __len__(self) -> int:
        return len(self.basket_sizes)

    def chunks(self, rows: int, itemsets_each: int) -> Iterator[slice]:
        """Cut `range(rows)` so that the counts for one piece fit in memory."""
        step = max(1, _CELLS_PER_CHUNK // (itemsets_each * len(self)))
        return (slice(start, start + step) for start in range(0, rows, step))

    def counts(self, wanted: Sequence[Wanted]) -> tuple[Int32s, list[Ints]]:
        """Counts by size, a row for each distinct itemset; and where among them each wanted one is."""
        parts, places, used = [], [], 0
        for table, rows in wanted:
            needed = np.zeros(len(table), np.bool_)
            needed[rows] = True
            distinct = table[needed]
            parts.append(Ragged(np.arange(len(distinct) + 1) * table.shape[1], distinct.ravel()))
            places.append((needed.cumsum() + (used - 1))[rows])
            used += len(distinct)
        return self.tally.by_group(stacked(parts)), places

    def expected(self, counts: Int32s, antecedents: Ints, consequents: Ints) -> Floats:
        """The baskets that would hold both sides of each rule if, within a size, the sides were unrelated."""
        expected = np.empty(len(antecedents))
        _sum_products(counts, antecedents, consequents, 1 / self.tally.sizes, expected)
        return expected


@kernel_loop
def _sum_products(counts: Int32s, left: Ints, right: Ints, weights: Floats, out: Floats) -> None:
    for rule in range(len(out)):
        total = 0.0
        for stratum in range(len(weights)):
            total += weights[stratum] * counts[left[rule], stratum] * counts[right[rule], stratum]
        out[rule] = total
