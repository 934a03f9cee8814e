"""The search for groups of any shape: DBSCAN's clusters that last over a range of eps."""

from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from assay._runtime.arrays import Floats, Ints, Mask
from assay._runtime.blocks import run_blocks
from assay.cluster import density
from assay.cluster.labels import NOISE, renumbered
from assay.distance.search import Index
from assay.distance.space import Space

_GROWTH = 1.08 ** np.arange(-3, 11)
_COVERED, _SMALLEST, _SHORTEST_RUN = 0.8, 0.02, 4


@dataclass(frozen=True, eq=False)
class Shapes:
    """The clusters at `eps`, whose number holds for `persistence` steps of 8%. Tiny ones count as noise."""

    index: Index
    eps: float
    min_samples: int
    labels: Ints
    core: Mask
    persistence: int

    @classmethod
    def of(cls, space: Space) -> "Shapes | None":
        """The clusters in the middle of the longest run of eps that gives two or more, if any."""
        index, min_samples = Index.of(space, 1), max(4, round(np.sqrt(space.rows) / 7))
        radii = density.knee(density.k_distances(index, min_samples, 1)) * _GROWTH
        found = [density.dbscan(index, eps, min_samples, 1) for eps in radii]
        labels = [_sizeable(raw) for raw, _ in found]
        counts = [one.max() + 1 if np.mean(one != NOISE) >= _COVERED else 0 for one in labels]
        runs = [list(run) for count, run in groupby(range(len(radii)), counts.__getitem__) if count > 1]
        if len(longest := max(runs, key=len, default=[])) < _SHORTEST_RUN:
            return None
        step = longest[len(longest) // 2]
        return cls(index, float(radii[step]), min_samples, labels[step], found[step][1], len(longest))

    @property
    def count(self) -> int:
        """The number of clusters."""
        return int(self.labels.max()) + 1

    def assign(self, rows: Space, n_jobs: int | None) -> Ints:
        """The cluster of each row's nearest core point within `eps`."""
        return density.assign_new(self.index, self.labels, self.core, rows, self.eps, n_jobs)

    def beats_chance(self, trials: int, generator: np.random.Generator, n_jobs: int | None) -> bool:
        """Whether no clusters last nearly as long in `trials` shuffles, nor in as many single clouds."""
        space = self.index.space

        def lasts(turn: tuple[bool, np.random.Generator]) -> bool:
            cloud, own = turn
            points = _one_cloud(space.points, own) if cloud else own.permuted(space.points, axis=1)
            found = Shapes.of(replace(space, points=points))
            return found is not None and found.persistence >= self.persistence - 1

        turns = list(zip([False, True] * trials, generator.spawn(2 * trials), strict=True))
        return not any(
            any(run_blocks(lasts, turns[at : at + 8], n_jobs=n_jobs)) for at in range(0, len(turns), 8)
        )


def _sizeable(labels: Ints) -> Ints:
    sizes = np.bincount(labels + 1)[labels + 1]
    return renumbered(np.where(sizes >= max(10, _SMALLEST * len(labels)), labels, NOISE))


def _one_cloud(points: Floats, generator: np.random.Generator) -> Floats:
    """The same values in each column, paired as in a Gaussian cloud with the same rank correlations."""
    correlations = np.nan_to_num(np.atleast_2d(np.corrcoef(points.argsort(axis=1).argsort(axis=1))))
    normal = generator.multivariate_normal(np.zeros(len(points)), correlations, points.shape[1]).T
    return np.ascontiguousarray(
        np.take_along_axis(np.sort(points), normal.argsort(axis=1).argsort(axis=1), 1)
    )
