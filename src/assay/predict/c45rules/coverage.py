"""Sets of training rows as bitsets, and their weights."""

from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Floats, Ints, Words
from assay._runtime.bitsets import count_common, pack, popcount
from assay._runtime.steps import kernel_loop


class Rows(NamedTuple):
    """All the rows, those of each class, and their weights; none where all are 1."""

    everyone: Words
    of_class: Words
    weights: Floats

    @classmethod
    def of(cls, target: Floats, classes: int, weights: Floats) -> "Rows":
        """The rows of a table whose classes are given by position."""
        of_class = np.array([pack(target == position) for position in range(classes)])
        return cls(np.bitwise_or.reduce(of_class), of_class, weights[: 0 if (weights == 1).all() else None])

    def counts(self, members: Words) -> Floats:
        """The weight of each class among some rows."""
        return np.array([weigh(members, own, self.weights) for own in self.of_class])


@kernel_loop
def weigh(left: Words, right: Words, weights: Floats) -> float:
    """The weight of the rows that are in both sets."""
    if not len(weights):
        return float(count_common(left, right))
    weight = 0.0
    for word in range(len(left)):
        members = left[word] & right[word]
        while members:
            rest = members & (members - np.uint64(1))
            weight += weights[64 * word + popcount((members ^ rest) - np.uint64(1))]
            members = rest
    return weight


@kernel_loop
def count_to_two(
    sets: Words, listed: Ints, flip: np.uint64, never: Words, once: Words, everyone: Words
) -> None:
    """Find the rows in none of the `listed` sets, and those in just one. `flip` complements each set."""
    for word in range(len(everyone)):
        never[word], once[word] = everyone[word], 0
    for position in listed:
        members = sets[position]
        for word in range(len(everyone)):
            inside = members[word] ^ flip
            never[word], once[word] = never[word] & ~inside, once[word] & ~inside | never[word] & inside
