"""The one neighbour search. It alone decides ties, duplicates and self-exclusion."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats, Ints
from assay._runtime.blocks import run_blocks, spans
from assay._runtime.kernel import kernel
from assay._runtime.memory import require_memory
from assay.distance.descent import Queries, descend
from assay.distance.space import Space
from assay.distance.tree import START, Tree, build_tree, leaves_of


class Neighbourhoods(NamedTuple):
    """The neighbours of each of `queries` are the first `sizes` of its `rows`, nearest first."""

    queries: Ints
    distances: Floats
    rows: Ints
    sizes: Ints


@dataclass(frozen=True, eq=False)
class Index:
    """The rows of a space, arranged for search. Without `queries`, each row searches the others."""

    space: Space
    tree: Tree

    @classmethod
    def of(cls, space: Space, n_jobs: int | None = None) -> "Index":
        """The index of a space."""
        return cls(space, build_tree(space.how, space.points, n_jobs))

    def nearest(
        self, count: int, queries: Space | None = None, n_jobs: int | None = None
    ) -> tuple[Floats, Ints]:
        """The distances and rows of each query's `count` nearest, by distance and then by row."""
        asked = self._asked(queries)
        distances, rows = self._search(count, queries, asked, n_jobs)
        if queries is None:
            back = np.empty_like(asked)
            back[asked] = np.arange(len(asked))
            return distances[back], rows[back]
        return distances, rows

    def neighbourhoods(
        self, count: int, queries: Space | None = None, n_jobs: int | None = None
    ) -> list[Neighbourhoods]:
        """Every row as near as the `count`-th at a distance above 0, or all rows if there are fewer.

        A query whose ties run past its list has the size 0 there, and is searched again for the next part.
        """
        asked, others = self._asked(queries), self.space.rows - (queries is None)
        parts, width = [], count + 1
        while len(asked):
            distances, rows = self._search(min(width, others), queries, asked, n_jobs)
            parts.append(Neighbourhoods(asked, distances, rows, np.empty(len(asked), np.int64)))
            _count_neighbours(distances, count, width >= others, parts[-1].sizes)
            asked, width = asked[parts[-1].sizes == 0], 2 * width
        return parts

    def _asked(self, queries: Space | None) -> Ints:
        # In tree order, each search finds in the cache what the last one used.
        return self.tree.order if queries is None else np.arange(queries.rows)

    def _search(
        self, count: int, queries: Space | None, asked: Ints, n_jobs: int | None
    ) -> tuple[Floats, Ints]:
        require_memory(
            48.0 * len(asked) * count, f"listing {count:,} neighbours of each row", "Ask for fewer."
        )
        source, tree = queries or self.space, self.tree
        found = Queries(
            np.take(source.points, asked, axis=1),
            asked if queries is None else np.full(len(asked), -1),
            np.empty((len(asked), count)),
            np.empty((len(asked), count), np.int64),
        )
        # When every row asks, the leaves are the groups. Other queries may lie far apart, and go alone.
        together = queries is None and len(asked) == self.space.rows
        edges = np.append(
            tree.nodes[leaves_of(tree), START] if together else np.arange(len(asked)), len(asked)
        )
        steps = (min(tree.points.size, 30_000) + 20 * count**2) * len(asked) / len(edges)
        run_blocks(
            lambda span: descend(source.how, tree, found, edges[span[0] : span[1] + 1]),
            spans(len(edges) - 1, steps),
            n_jobs=n_jobs,
            label="finding neighbours",
        )
        return found.distances, found.rows


def locations(space: Space) -> tuple[Space, Ints, Ints]:
    """The distinct points in order of appearance, each row's position among them, and their counts."""
    frame = pl.DataFrame({str(axis): values for axis, values in enumerate(space.points)})
    first = frame.with_row_index().select(pl.col("index").min().over(frame.columns)).to_series().to_numpy()
    leading = first == np.arange(space.rows)
    places = (np.cumsum(leading) - 1)[first]
    return space.take(np.flatnonzero(leading)), places, np.bincount(places)


@kernel
def _count_neighbours(distances: Floats, count: int, complete: bool, sizes: Ints) -> None:
    width = distances.shape[1]
    for query in range(len(sizes)):
        size = 0
        while size < width and distances[query, size] == 0:
            size += 1
        size = min(size + count, width)
        while size < width and distances[query, size] == distances[query, size - 1]:
            size += 1
        sizes[query] = size if size < width or complete else 0
