"""DIANA (Kaufman and Rousseeuw, 1990): Macnaughton-Smith's splinter groups, without a matrix of distances.

Each point keeps its summed distance to its cluster and a bound on its greatest, so a split that peels off
few points measures few rows.
"""

import math
from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay._runtime.kernel import kernel
from assay.cluster.dendrogram import Merges
from assay.distance.formula import Formula, measure_row, swap_points
from assay.distance.space import Space

_TOTAL, _FARTHEST, _TO_SPLINTER, _ROW = range(4)
_PAIRS_PER_CALL = 20_000_000


class _Division(NamedTuple):
    """Each cluster is a run of `points`, with its `facts` beside it. `runs` stacks those still to split."""

    points: Floats
    facts: Floats
    runs: Ints
    distances: Floats


def divisive_merges(space: Space) -> Merges:
    """The splits, last first, each at the diameter of the cluster that it divides."""
    division = _undivided(space)
    merges, waiting, remaining = Merges.room_for(space.rows), 1, space.rows - 1
    while remaining:
        waiting, remaining = _divide(space.how, division, waiting, remaining, merges)
    return merges


def splinter_group(space: Space) -> Ints:
    """The rows that leave a cluster, in the order in which they do."""
    division = _undivided(space)
    _diameter(space.how, division, 0, space.rows)
    size = _splinter(space.how, division, 0, space.rows)
    return division.facts[_ROW, :size].astype(np.int64)


def _undivided(space: Space) -> _Division:
    rows = space.rows
    facts = np.array([np.zeros(rows), np.full(rows, np.inf), np.zeros(rows), np.arange(rows)])
    return _Division(space.points.copy(), facts, np.array([[0, rows]]).repeat(rows, axis=0), np.empty(rows))


@kernel
def _divide(
    how: Formula, division: _Division, waiting: int, remaining: int, merges: Merges
) -> tuple[int, int]:
    """Split clusters for a while. Returns how many are waiting, and how many splits remain."""
    runs, work = division.runs, 0
    while remaining and work < _PAIRS_PER_CALL:
        waiting, remaining = waiting - 1, remaining - 1
        start, stop = runs[waiting, 0], runs[waiting, 1]
        merges.heights[remaining] = _diameter(how, division, start, stop)
        middle = _splinter(how, division, start, stop)
        merges.left[remaining], merges.right[remaining] = (
            division.facts[_ROW, start],
            division.facts[_ROW, middle],
        )
        for first, last in ((start, middle), (middle, stop)):
            if last - first > 1:
                runs[waiting, 0], runs[waiting, 1] = first, last
                waiting += 1
        work += (stop - start) ** 2
    return waiting, remaining


@kernel
def _diameter(how: Formula, division: _Division, start: int, stop: int) -> float:
    """A cluster's greatest distance. Only points whose bound exceeds it so far are measured afresh."""
    points, facts, _, distances = division
    diameter = 0.0
    for position in range(start, stop):
        if facts[_FARTHEST, position] > diameter:
            measure_row(how, points, position, points, start, stop, distances)
            distances[position] = total = farthest = 0.0
            for other in range(start, stop):
                total, farthest = total + distances[other], max(farthest, distances[other])
            facts[_TOTAL, position], facts[_FARTHEST, position] = total, farthest
            diameter = max(diameter, farthest)
    return diameter


@kernel
def _splinter(how: Formula, division: _Division, start: int, stop: int) -> int:
    """Move the splinter group to the front of a cluster, and return where it ends."""
    points, facts, _, distances = division
    for position in range(start, stop):
        facts[_TO_SPLINTER, position] = 0.0
    middle = start
    while stop - middle > 1:
        leaver, gain = _keenest(facts, start, middle, stop)
        if gain <= 0 and middle > start:
            break
        swap_points(points, leaver, middle)
        swap_points(facts, leaver, middle)
        measure_row(how, points, middle, points, start, stop, distances)
        distances[middle] = 0.0
        for position in range(start, stop):
            facts[_TO_SPLINTER, position] += distances[position]
        middle += 1
    for position in range(start, stop):
        inside = facts[_TO_SPLINTER, position]
        facts[_TOTAL, position] = inside if position < middle else facts[_TOTAL, position] - inside
    return middle


@kernel
def _keenest(facts: Floats, start: int, middle: int, stop: int) -> tuple[int, float]:
    """The point whose mean distance to those who stay most exceeds that to the splinter group."""
    leaver, best, left, staying = middle, -math.inf, max(middle - start, 1), stop - middle - 1
    for position in range(middle, stop):
        to_splinter = facts[_TO_SPLINTER, position]
        # Both means are multiplied by both sizes, which keeps whole distances exact.
        gain = (facts[_TOTAL, position] - to_splinter) * left - to_splinter * staying
        if gain > best or (gain == best and facts[_ROW, position] < facts[_ROW, leaver]):
            leaver, best = position, gain
    return leaver, best
