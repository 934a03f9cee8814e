"""Pairs of items that avoid each other.

Within one size, items compete for places, so every pair looks a little averse. The fair comparison is
different: if nothing links the items, the rest of a basket that holds A is distributed like a basket
without A that is one item smaller. That is exact whether items are bought independently or shuffled
among baskets of fixed sizes. A pair must pass with either item as A.
"""

import math
from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Floats, Int32s, Ints
from assay._runtime.blocks import run_blocks
from assay._runtime.ragged import Codes, offsets_of
from assay.measures.stratified import Tables
from assay.patterns.association.significant import Space, screened_logs
from assay.patterns.association.sizes import Strata
from assay.patterns.frequent.scope import AnyBaskets


class Aversions(NamedTuple):
    """Pairs of items, with their counts together, the counts expected, and log adjusted p-values."""

    pairs: Codes
    counts: Ints
    expected: Floats
    logs: Floats


def aversions(
    baskets: AnyBaskets, items: Ints, then: int | None, strata: Strata, space: Space, alpha: float
) -> Aversions:
    """The pairs of `items` that occur together significantly less than they should; the rarer item first."""
    pairs = _worth_testing(baskets, items, then, -math.log(alpha))
    penalty = math.log(max(space.rules(2), 1) * space.kinds)
    chunks = [pairs[chunk] for chunk in strata.chunks(len(pairs), 16)] or [pairs]
    found = run_blocks(
        lambda chunk: _tested(baskets, chunk, strata, math.log(alpha) - penalty),
        chunks,
        n_jobs=1,
        label="testing pairs",
    )
    pairs, counts, expected, logs = (np.concatenate(field) for field in zip(*found, strict=True))
    return Aversions(pairs, counts, expected, logs + penalty)


def _worth_testing(baskets: AnyBaskets, items: Ints, then: int | None, least_expected: float) -> Codes:
    """The pairs common enough that even never meeting could surprise."""
    items = items[np.argsort(baskets.counts[items], kind="stable")]
    counts = baskets.counts[items]
    first = np.maximum(
        np.searchsorted(counts, least_expected * len(baskets) / counts), np.arange(len(items)) + 1
    )
    left = np.repeat(np.arange(len(items)), len(items) - first)
    pairs = items[
        np.column_stack([left, first[left] + np.arange(len(left)) - offsets_of(len(items) - first)[left]])
    ]
    if baskets.columns is not None:
        pairs = pairs[baskets.columns[pairs[:, 0]] != baskets.columns[pairs[:, 1]]]
    if then is not None:
        pairs = np.concatenate([pairs[pairs[:, 1] == then], pairs[pairs[:, 0] == then, ::-1]])
    return pairs.astype(np.uint32)


def _tested(baskets: AnyBaskets, pairs: Codes, strata: Strata, log_critical: float) -> Aversions:
    singles = np.arange(len(baskets.vocabulary), dtype=np.uint32)[:, None]
    counts, (unions, sides) = strata.counts(
        [(pairs, np.arange(len(pairs))), (singles, pairs.astype(np.int64))]
    )
    left, right = sides[:, 0].copy(), sides[:, 1].copy()
    both, step = counts[unions], int(baskets.columns is None)
    tables = [_absences(both, counts[a], counts[b], strata, step) for a, b in [(left, right), (right, left)]]
    found = Aversions(
        pairs, both.sum(axis=1), strata.expected(counts, left, right), screened_logs(tables, log_critical)
    )
    rarer = found.counts * len(baskets) < baskets.counts[pairs].prod(axis=1)
    kept = (found.logs <= log_critical) & rarer & (found.counts < found.expected)
    return Aversions(pairs[kept], found.counts[kept], found.expected[kept], found.logs[kept])


def _absences(both: Int32s, given: Int32s, other: Int32s, strata: Strata, step: int) -> Tables:
    """Baskets that lack the other item, among those with the given one and `step` smaller without it."""
    _, larger, smaller = np.intersect1d(strata.basket_sizes - step, strata.basket_sizes, return_indices=True)
    rows, hits = given[:, larger], (given - both)[:, larger]
    without = (strata.tally.sizes - given)[:, smaller]
    fields = hits, rows, hits + without - (other - both)[:, smaller], rows + without
    return Tables(*(np.ascontiguousarray(field, np.int32) for field in fields))
