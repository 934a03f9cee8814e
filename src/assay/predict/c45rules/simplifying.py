"""Dropping the tests that a rule does as well without."""

from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Floats, Ints, Words
from assay._runtime.steps import kernel_loop
from assay.measures.pessimism import deviate, error_bound
from assay.predict.c45rules.coverage import Rows, count_to_two, weigh

_ALL = np.uint64(2**64 - 1)
_TOLERANCE = 1e-12


class Candidate(NamedTuple):
    """A rule: its class, its tests, its pessimistic error rate and the rows that it covers."""

    label: int
    tests: tuple[int, ...]
    error: float
    covers: Words


def simplify(label: int, tests: list[int], passes: Words, rows: Rows, confidence: float) -> Candidate:
    """Drop, one at a time, the test without which the pessimistic error is least, while that is no higher.

    `passes` holds the rows that pass each test. The last test always stays.
    """
    kept, room = np.array(tests, np.int64), np.empty((3, len(rows.everyone)), np.uint64)
    count, error = _drop_tests(
        kept, passes, rows.everyone, rows.of_class[label], rows.weights, confidence, deviate(confidence), room
    )
    return Candidate(label, tuple(kept[:count].tolist()), error, room[0].copy())


@kernel_loop
def _drop_tests(
    tests: Ints,
    passes: Words,
    everyone: Words,
    own: Words,
    weights: Floats,
    confidence: float,
    z: float,
    room: Words,
) -> tuple[int, float]:
    """Leaves the kept tests at the front, and the rows that they cover in `room[0]`."""
    count, covered, near, near_own = len(tests), room[0], room[1], room[2]
    while True:
        # The near rows fail just one test, so they are what dropping that test would add.
        count_to_two(passes, tests[:count], _ALL, covered, near, everyone)
        for word in range(len(own)):
            near_own[word] = near[word] & own[word]
        size, right = weigh(covered, everyone, weights), weigh(covered, own, weights)
        error = error_bound(size - right, size, confidence, z) / size
        size, right = size + weigh(near, everyone, weights), right + weigh(near, own, weights)
        least, weakest = error, -1
        for at in range(count if count > 1 else 0):
            wider = size - weigh(near, passes[tests[at]], weights)
            wrong = wider - right + weigh(near_own, passes[tests[at]], weights)
            without = error_bound(wrong, wider, confidence, z) / wider
            if without <= least + _TOLERANCE:
                least, weakest = without, at
        if weakest < 0:
            return count, error
        count -= 1
        for at in range(weakest, count):
            tests[at] = tests[at + 1]
