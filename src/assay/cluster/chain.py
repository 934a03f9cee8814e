"""Complete, average and Ward linkage by the nearest-neighbour chain (Murtagh, 1983).

A cluster's row of distances is made only when the chain first reaches it, and is then kept up to date by
the formulas of Lance and Williams (1967). Few rows are alive at once, though at worst all are. Ward's
method on Euclidean points can make any row again from centroids, and so keeps a fixed number.
"""

import math
from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay._runtime.blocks import run_blocks, spans
from assay._runtime.memory import require_memory
from assay._runtime.ordering import least
from assay._runtime.steps import kernel_loop, kernel_step, widened
from assay.cluster.dendrogram import Merges
from assay.distance.formula import SUM, Formula, measure_row, swap_points
from assay.distance.space import Space

COMPLETE, AVERAGE, WARD, CENTROID_WARD = range(4)
_DEPTH, _STORED = range(2)
_CENTROID_ROWS = 64


class _Clusters(NamedTuple):
    """The live clusters fill the first slots of `points`, `sizes`, `members`, `links` and `rows`.

    `members` holds one row of each. `links` is its place in the `chain`, and `rows` its row of the `pool`,
    or -1. The first `counts[_STORED]` of `order` are the pool's rows in use, and `owners` gives their slots.
    """

    points: Floats
    sizes: Floats
    members: Ints
    links: Ints
    rows: Ints
    chain: Ints
    pool: Floats
    order: Ints
    owners: Ints
    counts: Ints


def chain_merges(space: Space, linkage: str, sizes: Ints | None = None) -> Merges:
    """The merges, in O(n²) time. `sizes` are the rows that each point stands for."""
    count, how, points = space.rows, space.how, space.points.copy()
    ward = CENTROID_WARD if space.euclidean else WARD
    code = {"complete": COMPLETE, "average": AVERAGE, "ward": ward}[linkage]
    if code == CENTROID_WARD:
        # Centroids of values near 0 keep more digits.
        how, points = how._replace(ending=SUM), points - points[:, :1]
    stored = _CENTROID_ROWS if code == CENTROID_WARD else count
    require_memory(
        8.0 * stored * count,
        f"{linkage} linkage of {count:,} rows",
        "Use single linkage, Ward's on numbers, or micro_clusters=1000 (--micro-clusters 1000).",
    )
    clusters = _Clusters(
        points,
        np.ones(count) if sizes is None else sizes.astype(np.float64),
        np.arange(count),
        np.full(count, -1),
        np.full(count, -1),
        np.full(count, -1),
        np.empty((stored, count)),
        np.arange(count),
        np.empty(count, np.int64),
        np.zeros(2, np.int64),
    )
    merges = Merges.room_for(count)
    blocks = spans(count - 1, points.size / 2)
    run_blocks(lambda span: _merge(how, code, clusters, *span, merges), blocks, n_jobs=1, label="merging")
    return merges._replace(heights=np.sqrt(merges.heights)) if code >= WARD else merges


@kernel_loop
def _merge(how: Formula, linkage: int, clusters: _Clusters, start: int, stop: int, merges: Merges) -> None:
    chain, links, depth, merge = clusters.chain, clusters.links, clusters.counts[_DEPTH], start
    while merge < stop:
        live = len(chain) - merge
        if depth == 0:
            chain[0], links[0], depth = 0, 0, 1
        tip, previous = chain[depth - 1], chain[max(depth - 2, 0)]
        while linkage == CENTROID_WARD and clusters.counts[_STORED] > _CENTROID_ROWS - 2:
            _release(clusters, _idlest(clusters, merge))
        for slot in (previous, tip):
            if clusters.rows[slot] < 0:
                _store_row(how, linkage, clusters, slot, live)
        row = clusters.pool[clusters.rows[tip]]
        nearest = least(row, live)
        # Only rounding can make an earlier link seem nearer than the previous one.
        if depth == 1 or (row[nearest] < row[previous] and links[nearest] < 0):
            nearest = nearest if nearest != tip else 1
            chain[depth], links[nearest] = nearest, depth
            depth += 1
            continue
        merges.left[merge], merges.right[merge] = clusters.members[tip], clusters.members[previous]
        merges.heights[merge] = row[previous]
        links[tip] = links[previous] = -1
        _join(linkage, clusters, min(tip, previous), max(tip, previous), live)
        _vacate(clusters, max(tip, previous), live - 1)
        depth, merge = depth - 2, merge + 1
    clusters.counts[_DEPTH] = depth


@kernel_step
def _store_row(how: Formula, linkage: int, clusters: _Clusters, slot: int, live: int) -> None:
    """Pool the distances from one cluster to all, with infinity for itself. Ward's are squared."""
    stored, sizes, size = clusters.counts[_STORED], clusters.sizes, clusters.sizes[slot]
    row: Floats = clusters.pool[clusters.order[stored]]
    measure_row(how, clusters.points, slot, clusters.points, widened(0), live, row)
    if linkage >= WARD:
        for other in range(live):
            squared = row[other] * row[other] if linkage == WARD else row[other]
            row[other] = squared * (2 * size * sizes[other] / (size + sizes[other]))
    for place in range(stored):
        row[clusters.owners[place]] = clusters.pool[clusters.order[place], slot]
    row[slot] = math.inf
    clusters.rows[slot], clusters.owners[stored] = clusters.order[stored], slot
    clusters.counts[_STORED] += 1


@kernel_step
def _join(linkage: int, clusters: _Clusters, kept: int, gone: int, live: int) -> None:
    """Make the cluster in the slot `kept` the union of two."""
    sizes, points = clusters.sizes, clusters.points
    one, other = sizes[kept], sizes[gone]
    if linkage == CENTROID_WARD:
        for column in range(len(points)):
            points[column, kept] += (points[column, gone] - points[column, kept]) * (other / (one + other))
    near, far = clusters.pool[clusters.rows[kept]], clusters.pool[clusters.rows[gone]]
    between = near[gone]
    for slot in range(live):
        near[slot] = lance_williams(linkage, near[slot], far[slot], between, one, other, sizes[slot])
    near[kept] = math.inf
    for place in range(clusters.counts[_STORED]):
        clusters.pool[clusters.order[place], kept] = near[clusters.owners[place]]
    sizes[kept] = one + other


@kernel_step
def lance_williams(
    linkage: int, near: float, far: float, between: float, one: float, other: float, size: float
) -> float:
    """The distance from a cluster of `size` to the union of `one` and `other`, which were `between` apart."""
    if linkage == COMPLETE:
        return max(near, far)
    if linkage == AVERAGE:
        return (one * near + other * far) / (one + other)
    return abs((one + size) * near + (other + size) * far - size * between) / (one + other + size)


@kernel_step
def _idlest(clusters: _Clusters, turn: int) -> int:
    """The place of a stored row whose cluster is off the chain, or else lowest on it. They take turns."""
    stored, links, owners, best = clusters.counts[_STORED], clusters.links, clusters.owners, turn
    for place in range(turn, turn + stored):
        best = place if links[owners[place % stored]] < links[owners[best % stored]] else best
    return int(best % stored)


@kernel_step
def _release(clusters: _Clusters, place: int) -> None:
    order, owners, last = clusters.order, clusters.owners, clusters.counts[_STORED] - 1
    clusters.rows[owners[place]], clusters.counts[_STORED] = -1, last
    order[place], order[last], owners[place] = order[last], order[place], owners[last]


@kernel_step
def _vacate(clusters: _Clusters, gone: int, last: int) -> None:
    """Free the row of a merged cluster, and move the last cluster into its slot."""
    order, owners, place = clusters.order, clusters.owners, 0
    while owners[place] != gone:
        place += 1
    _release(clusters, place)
    for place in range(clusters.counts[_STORED]):
        clusters.pool[order[place], gone] = clusters.pool[order[place], last]
        owners[place] = gone if owners[place] == last else owners[place]
    swap_points(clusters.points, gone, last)
    clusters.sizes[gone], clusters.members[gone] = clusters.sizes[last], clusters.members[last]
    clusters.links[gone], clusters.rows[gone] = clusters.links[last], clusters.rows[last]
    if clusters.links[gone] >= 0:
        clusters.chain[clusters.links[gone]] = gone
