"""The search for compact groups: how many there are, and whether they are more than a division."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtr

from assay._runtime.arrays import Floats, Ints
from assay._runtime.blocks import run_blocks
from assay.cluster.chain import chain_merges
from assay.cluster.dendrogram import cut, linkage_matrix
from assay.cluster.evaluation import Silhouette
from assay.cluster.prototypes import Partition, improve
from assay.cluster.valleys import Cloud, Valley, neighbouring
from assay.distance.formula import ROOT
from assay.distance.space import Space

_SHUFFLES, _QUICK_ROWS = 15, 1500
_HELD_OUT_COUNTS = (2, 3, 4, 6, 9, 14, 20, 30)


@dataclass(frozen=True, eq=False)
class Ladder:
    """Partitions of rows in random order, for any k: a cut of Ward's hierarchy, then Lloyd's iteration."""

    space: Space
    cloud: Cloud
    linkage: Floats

    @classmethod
    def of(cls, space: Space, generator: np.random.Generator) -> "Ladder":
        """The ladder of a space of prototypes."""
        cloud = Cloud.of(space, generator)
        return cls(space, cloud, _ward(cloud))

    def take(self, rows: Ints) -> "Ladder":
        """The ladder of some rows."""
        cloud = self.cloud.take(rows)
        return Ladder(self.space.take(rows), cloud, _ward(cloud))

    def partition(self, count: int) -> Partition:
        """The partition into `count` clusters."""
        return improve(self.space, cut(self.linkage, count), max_iter=30)

    def silhouette(self, labels: Ints) -> float:
        """The mean silhouette of the first 1,500 rows, under the root of the cost."""
        rows = np.arange(min(self.space.rows, _QUICK_ROWS))
        if len(np.unique(labels[rows])) < 2:
            return 0.0
        return float(Silhouette.of(rooted(self.space).take(rows), labels[rows], 1))

    def is_parted(self, labels: Ints) -> bool:
        """Whether every pair of neighbouring clusters shows a gap, on the rows that made them."""
        pairs = neighbouring(self.cloud, labels)
        return all(Valley.between(self.cloud, labels, *pair).p_value < 0.05 for pair in pairs)

    def gap_p_value(self) -> float:
        """The p-value of one cloud. Each half of the rows names its clearest gap, and the other tests it."""
        halves = [self.take(np.arange(start, self.space.rows, 2)) for start in (0, 1)]
        return min(1.0, 2 * min(one._clearest().test(other.cloud) for one, other in (halves, halves[::-1])))

    def shuffle_p_value(self, count: int, generator: np.random.Generator, n_jobs: int | None) -> float:
        """The p-value of unrelated columns: the cost against those of shuffles, with a fitted tail."""
        some = self.space.take(np.arange(min(self.space.rows, _QUICK_ROWS)))

        def log_cost(turn: tuple[int, np.random.Generator]) -> float:
            space = replace(some, points=turn[1].permuted(some.points, axis=1)) if turn[0] else some
            return math.log(Ladder.of(space, turn[1]).partition(min(count, some.rows)).cost + 1e-9)

        turns = list(enumerate(generator.spawn(_SHUFFLES + 1)))
        real, *shuffled = run_blocks(log_cost, turns, n_jobs=n_jobs, label="testing against shuffles")
        spread = max(float(np.std(shuffled, ddof=1)), 0.002) * math.sqrt(1 + 1 / _SHUFFLES)
        return float(stdtr(_SHUFFLES - 1, (real - np.mean(shuffled)) / spread))

    def _clearest(self) -> Valley:
        valleys: list[Valley] = []
        for count in (count for count in _HELD_OUT_COUNTS if count <= max(2, self.space.rows // 4)):
            labels = self.partition(count).labels
            valleys += [
                Valley.between(self.cloud, labels, *pair) for pair in neighbouring(self.cloud, labels)
            ]
            if min(valley.p_value for valley in valleys) < 1e-12:
                break
        return min(valleys, key=lambda valley: valley.p_value)


def rooted(space: Space) -> Space:
    """A space of prototypes with the root of its cost for a distance, which for numbers is Euclidean."""
    return replace(space, how=space.how._replace(ending=ROOT))


def _ward(cloud: Cloud) -> Floats:
    return linkage_matrix(chain_merges(cloud.space(), "ward"))
