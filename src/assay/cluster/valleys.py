"""The test for a real gap between two groups.

Rows in a tube round the line through two centres are projected on that line. In one cloud, a window between
the centres holds at least as many as the emptier of two equal windows at the centres, which is a binomial
test. Each column is blurred by its own step first, so that whole numbers and labels make no gaps themselves.
Where such columns pile up, the window must also be emptier than in a simulated cloud.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import bdtr

from assay._runtime.arrays import Floats, Ints
from assay._runtime.lazy import lazy
from assay.cluster.latent import hidden_traits, one_trait_rows
from assay.distance.scaling import Embedding
from assay.distance.space import Space

# Each window's middle and half-width, where the centres are at 0 and 1.
_WINDOWS = np.array([(0.5, 0.25), (0.5, 0.15), (0.4, 0.2), (0.6, 0.2), (0.3, 0.15), (0.7, 0.15)])
# A gap must be emptier than this share of its sides, so that no number of rows makes a slight dip count.
_DEPTH = 0.8
# A simulated cloud that fills a window to this share of its sides has no dip there.
_NO_DIP = 0.95
# The share of rows by which a simulation may be off, which decides where a window holds only rare answers.
_SLACK = 0.008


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
        values = _filled(space.points, generator)
        embedding = Embedding.of(values, space.how)
        coordinates = embedding(values)
        steps = [_step(axis) for axis in coordinates]
        return cls(coordinates, embedding, np.array(steps), generator.random(values.shape) - 0.5)

    def take(self, rows: Ints) -> "Cloud":
        """The cloud of some rows."""
        return replace(self, coordinates=np.take(self.coordinates, rows, axis=1), noise=self.noise[:, rows])

    def twin(self, space: Space, generator: np.random.Generator) -> "Cloud | None":
        """One simulated cloud with the same axes and correlations, if any column of `space` can pile up."""
        traits = hidden_traits(self.coordinates, self.embedding)
        if (values := one_trait_rows(_filled(space.points, generator), traits, generator)) is None:
            return None
        return replace(self, coordinates=self.embedding(values), noise=generator.random(values.shape) - 0.5)

    def centres(self, labels: Ints) -> Floats:
        """`centres[cluster, axis]`."""
        return np.asarray(
            (np.array([np.bincount(labels, axis) for axis in self.coordinates]) / np.bincount(labels)).T
        )

    def space(self) -> Space:
        """The coordinates under plain Euclidean distance."""
        return Space.of(self.coordinates.T, "euclidean")

    def project(self, start: Floats, stop: Floats) -> tuple[Floats, Floats]:
        """Each row's blurred place along a line that runs from 0 to 1, and its squared distance from it."""
        line = stop - start
        length = max(float(line @ line), 1e-300)
        along = np.einsum("i,ij->j", line, self.coordinates) - line @ start
        squares = self._squares - 2 * np.einsum("i,ij->j", start, self.coordinates) + start @ start
        aside = squares - along**2 / length
        return (along + np.einsum("i,ij->j", self._blurs(line), self.noise)) / length, aside

    @lazy
    def _squares(self) -> Floats:
        return np.asarray(np.einsum("ij,ij->j", self.coordinates, self.coordinates))

    def _blurs(self, line: Floats) -> Floats:
        """The step that each column makes along a line; for labels, the widest between two levels."""
        moves, sources, blurs = line * self.steps, self.embedding.sources, np.zeros(len(self.noise))
        blurs[sources] = np.abs(moves)
        for column in np.flatnonzero(np.bincount(sources) > 1):
            blurs[column] = np.diff(np.sort(moves[sources == column])).max()
        return blurs


@dataclass(frozen=True, eq=False)
class Valley:
    """The likeliest `window` for a gap between a `pair` of the `centres[cluster, axis]`.

    `width` is the tube's, squared, and `p_value` is on the rows that chose the valley.
    """

    centres: Floats
    pair: tuple[int, int]
    width: float
    window: int
    p_value: float

    @classmethod
    def between_neighbours(cls, cloud: Cloud, labels: Ints) -> Iterator["Valley"]:
        """The valley between each pair of neighbouring clusters. Its tube holds nine tenths of their rows."""
        centres = cloud.centres(labels)
        for left, right in neighbouring(centres):
            along, aside = cloud.project(centres[left], centres[right])
            width = float(np.quantile(aside[(labels == left) | (labels == right)], 0.9)) + 1e-9
            p_values = _p_values(along[aside <= width])
            yield cls(centres, (left, right), width, int(p_values.argmin()), float(p_values.min()))

    def test(self, held_out: Cloud) -> float:
        """The p-value on rows that had no part in placing the valley."""
        return float(_p_values(self._in_tube(held_out))[self.window])

    def deeper_p_value(self, cloud: Cloud, twin: Cloud | None) -> float:
        """The p-value of a dip no deeper than that of the simulated `twin`; 0 if that has none.

        A tube through labels leaves out the rows with mixed answers, which are those in the middle. So all
        the rows nearest to the pair count here, and need no blur, as the twin's are just as coarse.
        """
        if twin is None:
            return 0.0
        middle, side = _counts(self._in_tube(twin))[:, self.window]
        if middle >= _NO_DIP * side:
            return 0.0
        real, simulated = self._near(cloud), self._near(twin)
        shares = np.maximum(_DEPTH * _counts(simulated)[0] / (len(simulated) + 1) - _SLACK, 0)
        return float(bdtr(_counts(real)[0], len(real), shares).min())

    def _in_tube(self, cloud: Cloud) -> Floats:
        along, aside = cloud.project(*self.centres[list(self.pair)])
        return np.extract(aside <= self.width, along)

    def _near(self, cloud: Cloud) -> Floats:
        closeness = 2 * self.centres @ cloud.coordinates - (self.centres**2).sum(axis=1, keepdims=True)
        (left, right), near = self.pair, np.isin(closeness.argmax(axis=0), self.pair)
        length = max(float(((self.centres[left] - self.centres[right]) ** 2).sum()), 1e-300)
        return np.extract(near, 0.5 + (closeness[right] - closeness[left]) / (2 * length))


def neighbouring(centres: Floats) -> list[tuple[int, int]]:
    """The pairs of `centres[cluster, axis]` that the shortest tree through them joins, closest first."""
    apart, joined, pairs = Space.of(centres, "euclidean").distances(n_jobs=1), np.arange(len(centres)), []
    for left, right in zip(*np.unravel_index(np.argsort(apart, axis=None), apart.shape), strict=True):
        if joined[left] != joined[right]:  # Kruskal's method: too few centres to be worth compiling a kernel.
            joined[joined == joined[left]] = joined[right]
            pairs.append((int(min(left, right)), int(max(left, right))))
    return pairs


def _p_values(places: Floats) -> Floats:
    middle, side = _counts(places)
    return np.asarray(bdtr(middle, middle + side, _DEPTH / (1 + _DEPTH)))


def _counts(places: Floats) -> Ints:
    """For each window: the rows in it, and those in the emptier of two as wide at the centres."""
    middles, halves = _WINDOWS.T
    centres, places = np.array([0 * middles, middles, 0 * middles + 1]), np.sort(places)
    left, middle, right = np.searchsorted(places, centres + halves) - np.searchsorted(
        places, centres - halves
    )
    return np.array([middle, np.minimum(left, right)])


def _filled(points: Floats, generator: np.random.Generator) -> Floats:
    values = points.copy()
    for column in values:
        if (gaps := np.isnan(column)).any() and not gaps.all():
            column[gaps] = generator.choice(column[~gaps], gaps.sum())
    return values


def _step(axis: Floats) -> float:
    """The usual distance between values; where most are heaped on round numbers, between the heaps."""
    values, counts = np.unique(axis, return_counts=True)
    heaps = counts >= counts.max() / 10
    heaped = heaps.sum() >= 4 and counts[heaps].sum() > 0.8 * len(axis) and counts.max() >= 20
    return float(np.median(np.diff(values[heaps] if heaped else values))) if len(values) > 1 else 0.0
