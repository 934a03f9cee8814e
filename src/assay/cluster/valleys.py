"""The test for a real gap between two groups.

Rows in a tube round the line through two centres are projected on that line. In one cloud, a window between
the centres holds at least as many as the emptier of two equal windows at the centres, which is a binomial
test. Each column is blurred by its own step first, so that whole numbers and labels make no gaps themselves.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import bdtr

from assay._runtime.arrays import Floats, Ints
from assay.cluster.spanning import single_merges
from assay.distance.scaling import Embedding
from assay.distance.space import Space

# Each window's middle and half-width, where the centres are at 0 and 1.
_WINDOWS = np.array([(0.5, 0.25), (0.5, 0.15), (0.4, 0.2), (0.6, 0.2), (0.3, 0.15), (0.7, 0.15)])
# A gap must be emptier than this share of its sides, so that no number of rows makes a slight dip count.
_DEPTH = 0.8


@dataclass(frozen=True, eq=False)
class Cloud:
    """`coordinates[axis, row]`, each axis's column and step, and `noise[column, row]` from -1/2 to 1/2."""

    coordinates: Floats
    embedding: Embedding
    steps: Floats
    noise: Floats

    @classmethod
    def of(cls, space: Space, generator: np.random.Generator) -> "Cloud":
        """The cloud of a space of prototypes. A gap takes another row's value: the mean would be a peak."""
        values = space.points.copy()
        for column in values:
            if (gaps := np.isnan(column)).any() and not gaps.all():
                column[gaps] = generator.choice(column[~gaps], gaps.sum())
        embedding = Embedding.of(values, space.how)
        coordinates = embedding(values)
        steps = [_step(axis) for axis in coordinates]
        return cls(coordinates, embedding, np.array(steps), generator.random(values.shape) - 0.5)

    def take(self, rows: Ints) -> "Cloud":
        """The cloud of some rows."""
        return replace(self, coordinates=np.take(self.coordinates, rows, axis=1), noise=self.noise[:, rows])

    def space(self) -> Space:
        """The coordinates under plain Euclidean distance."""
        return Space.of(self.coordinates.T, "euclidean")

    def project(self, start: Floats, stop: Floats) -> tuple[Floats, Floats]:
        """Each row's blurred place along a line that runs from 0 to 1, and its squared distance from it."""
        line, offsets = stop - start, self.coordinates - start[:, None]
        length = max(float(line @ line), 1e-300)
        along = np.einsum("i,ij->j", line, offsets)
        aside = np.einsum("ij,ij->j", offsets, offsets) - along**2 / length
        return (along + np.einsum("i,ij->j", self._blurs(line), self.noise)) / length, aside

    def _blurs(self, line: Floats) -> Floats:
        """The step that each column makes along a line; for labels, the widest between two levels."""
        moves, sources, blurs = line * self.steps, self.embedding.sources, np.zeros(len(self.noise))
        blurs[sources] = np.abs(moves)
        for column in np.flatnonzero(np.bincount(sources) > 1):
            blurs[column] = np.diff(np.sort(moves[sources == column])).max()
        return blurs


@dataclass(frozen=True, eq=False)
class Valley:
    """The likeliest place of a gap between two groups, and its p-value on the rows that chose it."""

    start: Floats
    stop: Floats
    width: float
    window: int
    p_value: float

    @classmethod
    def between(cls, cloud: Cloud, labels: Ints, left: int, right: int) -> "Valley":
        """The valley between two clusters. The tube holds nine tenths of their rows."""
        start, stop = (cloud.coordinates[:, labels == label].mean(axis=1) for label in (left, right))
        along, aside = cloud.project(start, stop)
        width = float(np.quantile(aside[(labels == left) | (labels == right)], 0.9)) + 1e-9
        p_values = _p_values(along[aside <= width])
        return cls(start, stop, width, int(p_values.argmin()), float(p_values.min()))

    def test(self, held_out: Cloud) -> float:
        """The p-value on rows that had no part in placing the valley."""
        along, aside = held_out.project(self.start, self.stop)
        return float(_p_values(along[aside <= self.width])[self.window])


def neighbouring(cloud: Cloud, labels: Ints) -> list[tuple[int, int]]:
    """The pairs of clusters that the shortest tree through their centres joins, closest first."""
    sums = np.array([np.bincount(labels, axis) for axis in cloud.coordinates])
    left, right, lengths = single_merges(Space.of((sums / np.bincount(labels)).T, "euclidean"))
    return [(int(left[edge]), int(right[edge])) for edge in np.argsort(lengths)]


def _p_values(places: Floats) -> Floats:
    middles, halves = _WINDOWS.T
    centres, places = np.array([0 * middles, middles, 0 * middles + 1]), np.sort(places)
    left, middle, right = np.searchsorted(places, centres + halves) - np.searchsorted(
        places, centres - halves
    )
    return np.asarray(bdtr(middle, middle + np.minimum(left, right), _DEPTH / (1 + _DEPTH)))


def _step(axis: Floats) -> float:
    """The usual distance between values; where most are heaped on round numbers, between the heaps."""
    values, counts = np.unique(axis, return_counts=True)
    heaps = counts >= counts.max() / 10
    heaped = heaps.sum() >= 4 and counts[heaps].sum() > 0.8 * len(axis) and counts.max() >= 20
    return float(np.median(np.diff(values[heaps] if heaped else values))) if len(values) > 1 else 0.0
