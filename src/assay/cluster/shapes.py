"""The search for groups of any shape: DBSCAN's clusters that last over a range of eps."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import groupby, takewhile

import numpy as np

from assay._runtime.arrays import Floats, Ints, Mask
from assay._runtime.blocks import run_blocks
from assay.cluster import density
from assay.cluster.labels import NOISE, renumbered
from assay.distance.search import Index
from assay.distance.space import Space

# Eps starts where this share of the rows are core points, and grows by 5% a step.
_CORES, _GROWTH, _STEPS = 0.8, 1.05, 60
_SMALLEST, _SHORTEST = 0.02, 6
# Where rows fill fewer dimensions than this, they lie along curves.
_THIN = 1.6


@dataclass(frozen=True, eq=False)
class Shapes:
    """The clusters at `eps`, tiny ones being noise. The rows stay in two or more for `persistence` steps.

    `on_a_curve` is the chance of such gaps in one thin curve, or 0 if the rows fill a plane.
    """

    index: Index
    eps: float
    min_samples: int
    labels: Ints
    core: Mask
    persistence: int
    on_a_curve: float

    @classmethod
    def of(cls, space: Space) -> "Shapes | None":
        """The clusters in the run of eps that keeps most gaps open for longest, if the rows stay apart."""
        index, min_samples = Index.of(space, 1), int(np.clip(round(math.sqrt(space.rows) / 4.5), 4, 10))
        radii = _least_eps(index, min_samples) * _GROWTH ** np.arange(_STEPS)
        # Only rows that are dense from the start count toward a size, as a sparse tail breaks up by chance.
        dense = density.dbscan(index, radii[0], min_samples, 1)[1]
        cuts = (_clusters(index, eps, min_samples, dense) for eps in radii)
        found = list(takewhile(lambda cut: cut[0].max() > 0, cuts))
        runs = [(gaps, list(run)) for gaps, run in groupby(range(len(found)), lambda at: found[at][0].max())]
        if len(found) < _SHORTEST:
            return None
        thin = _dimensions(index, min_samples) < _THIN
        best = max(runs, key=lambda run: (1 if thin else run[0]) * (len(run[1]) - 1))[1]
        step, chance = best[len(best) // 2], _spacing_p_value(space.rows, _GROWTH ** (len(best) - 1))
        return cls(index, float(radii[step]), min_samples, *found[step], len(found), chance * thin)

    @property
    def count(self) -> int:
        """The number of clusters."""
        return int(self.labels.max()) + 1

    def assign(self, rows: Space, n_jobs: int | None) -> Ints:
        """The cluster of each row's nearest core point within `eps`."""
        return density.assign_new(self.index, self.labels, self.core, rows, self.eps, n_jobs)

    def beats_chance(self, trials: int, generator: np.random.Generator, n_jobs: int | None) -> bool:
        """Whether the rows stay apart longer than in each of `trials` shuffles, and as many single clouds."""
        space, kinds = self.index.space, [_shuffled, _one_cloud]

        def lasts(turn: tuple[Callable[[Floats, np.random.Generator], Floats], np.random.Generator]) -> bool:
            index = Index.of(replace(space, points=turn[0](space.points, turn[1])), 1)
            eps = _least_eps(index, self.min_samples) * _GROWTH ** (self.persistence - 2)
            return bool(_clusters(index, eps, self.min_samples)[0].max() > 0)

        turns = list(zip(kinds * trials, generator.spawn(len(kinds) * trials), strict=True))
        return self.on_a_curve <= 1 / (trials + 1) and not any(
            any(run_blocks(lasts, turns[at : at + 8], n_jobs=n_jobs)) for at in range(0, len(turns), 8)
        )


def _dimensions(index: Index, min_samples: int) -> float:
    """How many dimensions the rows fill, by how much further four times as many neighbours reach."""
    near, far = (np.median(density.k_distances(index, 1 + times * min_samples, 1)) for times in (1, 4))
    return float(np.log(4) / np.log(far / near)) if far > near > 0 else 0.0


def _spacing_p_value(rows: int, ratio: float) -> float:
    """About the chance that the widest gap among random points on a line is `ratio` times the next."""
    return math.exp(math.lgamma(ratio + 1) + (1 - ratio) * math.log(rows))


def _least_eps(index: Index, min_samples: int) -> float:
    some = index.space.take(np.arange(min(index.space.rows, 1000)))
    return float(np.quantile(index.nearest(min_samples, some, 1)[0][:, -1], _CORES))


def _clusters(index: Index, eps: float, min_samples: int, counted: Mask | None = None) -> tuple[Ints, Mask]:
    """The clusters that have enough rows, or `counted` rows, and the core points."""
    labels, core = density.dbscan(index, eps, min_samples, 1)
    sizes = np.bincount(labels + 1, counted)[labels + 1]
    return renumbered(np.where(sizes >= max(10, _SMALLEST * len(labels)), labels, NOISE)), core


def _shuffled(points: Floats, generator: np.random.Generator) -> Floats:
    return generator.permuted(points, axis=1)


def _one_cloud(points: Floats, generator: np.random.Generator) -> Floats:
    """The same values in each column, paired as in a Gaussian cloud with the same rank correlations."""
    correlations = np.nan_to_num(np.atleast_2d(np.corrcoef(points.argsort(axis=1).argsort(axis=1))))
    normal = generator.multivariate_normal(np.zeros(len(points)), correlations, points.shape[1]).T
    return np.ascontiguousarray(
        np.take_along_axis(np.sort(points), normal.argsort(axis=1).argsort(axis=1), 1)
    )
