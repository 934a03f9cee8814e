"""A uniform sample that each partition can draw alone."""

import math
from dataclasses import dataclass

import numpy as np

from assay._runtime.arrays import Ints, Mask, Words

_GOLDEN = 0x9E3779B97F4A7C15


@dataclass(frozen=True)
class Draw:
    """`size` of `total` rows: those whose row numbers hash lowest, however the rows are divided."""

    total: int
    size: int
    seed: int = 0

    def candidates(self, row_numbers: Ints) -> Mask:
        """Which rows of a partition may be in the sample: all that are, and a few more."""
        share = (self.size + 8 * math.sqrt(self.size) + 50) / max(self.total, 1)
        return self._keys(row_numbers) <= np.uint64(min(int(share * 2**64), 2**64 - 1))

    def chosen(self, row_numbers: Ints) -> Mask:
        """Which of all partitions' candidates are in the sample."""
        keys = self._keys(row_numbers)
        if len(keys) <= self.size:
            return np.ones(len(keys), np.bool_)
        return np.asarray(keys < np.partition(keys, self.size)[self.size])

    def _keys(self, row_numbers: Ints) -> Words:
        start = np.random.SeedSequence(self.seed).generate_state(1, np.uint64)
        return scrambled(row_numbers.astype(np.uint64) * np.uint64(_GOLDEN) + start)


def scrambled(keys: Words) -> Words:
    """The hash of SplitMix64 (Steele, Lea and Flood, 2014). Different keys never get the same."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        keys = (keys ^ (keys >> np.uint64(shift))) * np.uint64(factor)
    return np.asarray(keys ^ (keys >> np.uint64(31)))
