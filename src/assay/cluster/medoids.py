"""FasterPAM (Schubert and Rousseeuw, 2021), without a matrix of distances.

Candidates are screened in batches, on all threads, and those that gain are then swapped in eagerly,
best first. The seeds are those of k-means++.
"""

from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Floats, Ints, Mask
from assay._runtime.blocks import run_blocks
from assay._runtime.kernel import kernel
from assay.cluster.evaluation import distance_sums
from assay.cluster.prototypes import assign, seed_rows
from assay.distance.formula import TILE, Formula, measure, scratch
from assay.distance.space import Space

_BLOCK, _BLOCKS_PER_BATCH = 64, 16


class _Assignment(NamedTuple):
    """Each row's medoid, its distances to the nearest two, and the cost of removing each medoid."""

    labels: Ints
    nearest: Floats
    second: Floats
    removal: Floats


def faster_pam(
    space: Space, count: int, generator: np.random.Generator, max_iter: int, n_jobs: int | None
) -> tuple[Ints, int]:
    """The rows of `count` medoids that no single swap improves, and the passes that it took."""
    if count == 1:
        totals = distance_sums(space, np.array([0, space.rows]), n_jobs=n_jobs)[0]
        return np.array([totals.argmin()]), 1
    seeds = seed_rows(space, count, generator)
    # With each cluster's rows side by side, the processor predicts which rows a candidate affects.
    order = np.argsort(assign(space, space.take(seeds).points, n_jobs)[0], kind="stable")
    search = _Search(space.take(order), np.argsort(order)[seeds], n_jobs)
    batches = _batches(generator.permutation(space.rows))
    tried = idle = 0
    while idle < len(batches) and tried < max_iter * len(batches):
        idle = 0 if search.try_batch(batches[tried % len(batches)]) else idle + 1
        tried += 1
    return np.sort(order[search.medoids]), -(-tried // len(batches))


def _batches(candidates: Ints) -> list[Ints]:
    return np.array_split(candidates, -(-len(candidates) // (_BLOCK * _BLOCKS_PER_BATCH)))


class _Search:
    def __init__(self, space: Space, medoids: Ints, n_jobs: int | None) -> None:
        self.space, self.medoids, self.n_jobs = space, medoids, n_jobs
        self.distances = space.take(medoids).distances(space, n_jobs)
        self.assignment = _assignment(self.distances)

    def try_batch(self, candidates: Ints) -> bool:
        """Make the swaps that still gain when their turn comes. Returns whether any did."""
        swapped = False
        while len(candidates):
            changes = self._changes(candidates)
            best = changes.min(axis=1)
            # A gain within rounding error could be made back and forth for ever.
            gains = best < -1e-12 * (self.assignment.nearest.sum() + self.assignment.removal.max())
            if not gains.any():
                break
            self._swap(int(changes[best.argmin()].argmin()), int(candidates[best.argmin()]))
            swapped = True
            leaders = self._leaders(changes, gains)
            candidates = candidates[leaders[leaders != best.argmin()]]
        return swapped

    def _leaders(self, changes: Floats, gains: Mask) -> Ints:
        """For each medoid, the candidate that would best replace it."""
        leaders = np.unique(changes.argmin(axis=0))
        return np.extract(gains[leaders], leaders)

    def _changes(self, candidates: Ints) -> Floats:
        changes = np.zeros((len(candidates), len(self.medoids)))
        run_blocks(
            lambda part: _swap_changes(
                self.space.how, self.space.points, candidates[part], self.assignment, changes[part]
            ),
            [slice(start, start + _BLOCK) for start in range(0, len(candidates), _BLOCK)],
            n_jobs=self.n_jobs,
        )
        changes[np.isin(candidates, self.medoids)] = 0
        return changes

    def _swap(self, medoid: int, row: int) -> None:
        self.medoids[medoid] = row
        self.distances[medoid] = self.space.take(np.array([row])).distances(self.space, 1)[0]
        self.assignment = _assignment(self.distances)


def _assignment(distances: Floats) -> _Assignment:
    count, rows = distances.shape
    labels, nearest, second = np.zeros(rows, np.int64), np.full(rows, np.inf), np.full(rows, np.inf)
    _two_nearest(distances, labels, nearest, second)
    return _Assignment(labels, nearest, second, np.bincount(labels, second - nearest, count).astype(float))


@kernel
def _two_nearest(distances: Floats, labels: Ints, nearest: Floats, second: Floats) -> None:
    for medoid in range(len(distances)):
        for row in range(len(labels)):
            distance = distances[medoid, row]
            labels[row] = medoid if distance < nearest[row] else labels[row]
            second[row] = min(second[row], max(distance, nearest[row]))
            nearest[row] = min(distance, nearest[row])


@kernel
def _swap_changes(how: Formula, points: Floats, candidates: Ints, now: _Assignment, changes: Floats) -> None:
    """Set `changes[candidate, medoid]` to the change in the loss if the one replaced the other."""
    buffer, shared = scratch(), np.zeros(len(candidates))
    for first in range(0, points.shape[1], TILE):
        last = min(first + TILE, points.shape[1])
        for slot in range(len(candidates)):
            measure(how, points, candidates[slot], points, first, last, buffer)
            shared[slot] += _add_changes(buffer, first, last, now, changes, slot)
    for slot in range(len(candidates)):
        for medoid in range(len(now.removal)):
            changes[slot, medoid] += now.removal[medoid] + shared[slot]


@kernel
def _add_changes(
    buffer: Floats, first: int, last: int, now: _Assignment, changes: Floats, slot: int
) -> float:
    """Add what some rows change for each medoid, and return what they gain whichever medoid goes."""
    shared = 0.0
    for at in range(last - first):
        row, distance = np.uint64(first + at), buffer[0, at]
        if distance < now.second[row]:
            shared += min(distance - now.nearest[row], 0.0)
            changes[slot, np.uint64(now.labels[row])] += max(distance, now.nearest[row]) - now.second[row]
    return shared
