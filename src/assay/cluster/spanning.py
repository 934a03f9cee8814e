"""Single linkage as Prim's minimum spanning tree (Gower and Ross, 1969), in linear memory."""

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay._runtime.blocks import run_blocks, spans
from assay._runtime.kernel import kernel
from assay._runtime.ordering import least
from assay.cluster.dendrogram import Merges
from assay.distance.formula import TILE, Formula, measure, scratch, swap_points
from assay.distance.space import Space


def single_merges(space: Space) -> Merges:
    """The edges of the tree, in O(n²) time."""
    rows, merges = space.rows, Merges.room_for(space.rows)
    state = space.points.copy(), np.arange(rows), np.full(rows, np.inf), np.full(rows, rows - 1)
    run_blocks(
        lambda span: _extend(space.how, *state, *span, merges),
        spans(rows - 1, space.points.size / 4),
        n_jobs=1,
        label="merging",
    )
    return merges


@kernel
def _extend(
    how: Formula,
    points: Floats,
    rows: Ints,
    gaps: Floats,
    sources: Ints,
    start: int,
    stop: int,
    merges: Merges,
) -> None:
    """Add edges. The points outside the tree come first, and the one that joined it last is next."""
    buffer = scratch()
    for edge in range(start, stop):
        outside = len(rows) - 1 - edge
        newest = rows[outside]
        for first in range(0, outside, TILE):
            last = min(first + TILE, outside)
            measure(how, points, outside, points, first, last, buffer)
            for at in range(last - first):
                position = np.uint64(first + at)
                sources[position] = newest if buffer[0, at] < gaps[position] else sources[position]
                gaps[position] = min(buffer[0, at], gaps[position])
        nearest, end = least(gaps, outside), outside - 1
        merges.left[edge], merges.right[edge], merges.heights[edge] = (
            sources[nearest],
            rows[nearest],
            gaps[nearest],
        )
        swap_points(points, nearest, end)
        rows[nearest], rows[end] = rows[end], rows[nearest]
        gaps[nearest], sources[nearest] = gaps[end], sources[end]
