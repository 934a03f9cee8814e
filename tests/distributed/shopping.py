"""Baskets with bundles in them, and the comparison of two answers."""

import numpy as np


def shoppers(size, seed=0):
    random = np.random.default_rng(seed)
    held = random.random((size, 40)) < 0.3 * random.random((size, 1))
    for bundle in ([0, 1, 2, 3], [2, 3, 4], [5, 6], [1, 7, 8]):
        held[:, bundle] |= (random.random((size, 1)) < 0.12) & (random.random((size, len(bundle))) < 0.9)
    held[:, 10] &= ~held[:, 5]
    held[~held.any(axis=1), 39] = True
    return [[f"item {item}" for item in np.flatnonzero(row)] for row in held]


def assert_same(find, partitioned, in_memory, **options):
    """The answer, once it is seen to be the same for both."""
    found, wanted = find(partitioned, **options), find(in_memory, **options)
    assert found.to_polars().equals(wanted.to_polars())
    assert found.to_json() == wanted.to_json()
    return found
