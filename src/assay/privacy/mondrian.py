"""Mondrian partitioning (LeFevre, DeWitt and Ramakrishnan 2006), with every part of a level cut at once.

It departs from the paper in three ways. A part is cut in the column where that narrows its rows' values
most, not where they are widest. The cut is the allowed one nearest the median, not the median or none. And
labels without a hierarchy are ordered afresh in each part, commonest first. Ties never depend on row order.
"""

from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Floats, Ints, Mask
from assay.privacy.counting import tallied


class Axis(NamedTuple):
    """A column as `codes` under `size`. `tiers[t, code]` is a code's branch at tier t of a hierarchy.

    On an `ordered` axis a part covers every code between its own.
    """

    codes: Ints
    size: int
    ordered: bool
    tiers: Ints


class Demand(NamedTuple):
    """Each part needs `least` different `codes`, other than -1."""

    codes: Ints
    least: int


class _Runs(NamedTuple):
    """The rows of one part with one code. Runs are in order of their parts, which begin at `starts`."""

    parts: Ints
    codes: Ints
    counts: Ints
    starts: Ints
    of_rows: Ints


def partition(axes: list[Axis], k: int, demands: list[Demand]) -> Ints:
    """Each row's part, numbered from 0. The whole table must meet `k` and `demands`. It takes O(n log² n)."""
    rows = np.arange(len(axes[0].codes))
    final, parts, done = np.empty_like(rows), np.zeros_like(rows), 0
    while len(rows):
        count = int(parts.max()) + 1
        own = [Demand(one.codes[rows], one.least) for one in demands]
        gains, above = np.zeros(count), np.zeros(len(rows), np.bool_)
        for axis in axes:
            runs = _runs(axis, axis.codes[rows], parts, count)
            gain, cuts = _best_cuts(axis, runs, k, own)
            better = gain > gains
            gains, above = np.maximum(gain, gains), np.where(better[parts], runs.of_rows > cuts[parts], above)
        halves, parts, sizes = tallied(2 * parts + above, 2 * count)
        ended = ((sizes < 2 * k) | (gains[halves // 2] == 0))[parts]
        final[rows[ended]], done = done + parts[ended], done + len(sizes)
        rows, parts = rows[~ended], tallied(parts[~ended], len(sizes))[1]
    return tallied(final, done)[1]


def _runs(axis: Axis, codes: Ints, parts: Ints, count: int) -> _Runs:
    keys, of_rows, counts = tallied(parts * axis.size + codes, count * axis.size)
    owners, values = np.divmod(keys, axis.size)
    if not axis.ordered and not len(axis.tiers):
        order = np.argsort(owners * (len(codes) + 1) - counts, kind="stable")
        places = np.empty_like(order)
        places[order] = np.arange(len(order))
        values, counts, of_rows = values[order], counts[order], places[of_rows]
    return _Runs(owners, values, counts, np.searchsorted(owners, np.arange(count)), of_rows)


def _best_cuts(axis: Axis, runs: _Runs, k: int, demands: list[Demand]) -> tuple[Floats, Ints]:
    """For each part: what its best cut gains, or 0 if none is allowed, and the last run below that cut."""
    below, sizes = _running(runs, runs.counts)
    allowed = (below >= k) & (sizes - below >= k)
    for demand in demands:
        allowed &= _diverse(runs, demand)
    following = np.append(runs.codes[1:], 0)
    # Between higher branches of the hierarchy first, and then nearest the median.
    shared = (axis.tiers[:, runs.codes] == axis.tiers[:, following]).sum(axis=0)
    costs = np.where(allowed, shared + np.abs(below / sizes - 0.5), np.inf)
    least = np.flatnonzero(costs == np.minimum.reduceat(costs, runs.starts)[runs.parts])
    cuts = least[np.searchsorted(runs.parts[least], np.arange(len(runs.starts)))]
    first, last = runs.starts, np.append(runs.starts[1:], len(below)) - 1
    marks = runs.codes if axis.ordered else np.arange(len(below))
    whole, lower, upper = (
        marks[last] - marks[first],
        marks[cuts] - marks[first],
        marks[last] - marks[np.minimum(cuts + 1, last)],
    )
    gains = sizes[cuts] * whole - below[cuts] * lower - (sizes - below)[cuts] * upper
    return np.where(allowed[cuts], gains / max(1, axis.size - 1), 0.0), cuts


def _running(runs: _Runs, counts: Ints) -> tuple[Ints, Ints]:
    """For each run: the sum of `counts` in its part up to and with it, and in the whole part."""
    totals = np.add.reduceat(counts, runs.starts)
    return np.cumsum(counts) - (np.cumsum(totals) - totals)[runs.parts], totals[runs.parts]


def _diverse(runs: _Runs, demand: Demand) -> Mask:
    """Whether a cut after each run leaves enough different codes on both sides."""
    places, width = runs.of_rows[demand.codes >= 0], int(demand.codes.max()) + 1
    keys = runs.parts[places] * width + demand.codes[demand.codes >= 0]
    pairs, of_rows, _ = tallied(keys, len(runs.starts) * width)
    firsts, lasts = np.full(len(pairs), len(runs.parts)), np.zeros(len(pairs), np.int64)
    np.minimum.at(firsts, of_rows, places)
    np.maximum.at(lasts, of_rows, places)
    begun, _ = _running(runs, np.bincount(firsts, minlength=len(runs.parts)))
    ended, different = _running(runs, np.bincount(lasts, minlength=len(runs.parts)))
    return np.asarray((begun >= demand.least) & (different - ended >= demand.least))
