"""The search for compact groups: how many there are, and whether they are more than a division."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtr

from assay._runtime.arrays import Floats, Ints
from assay._runtime.blocks import run_blocks
from assay._runtime.lazy import lazy
from assay.cluster.chain import chain_merges
from assay.cluster.dendrogram import cut, linkage_matrix
from assay.cluster.evaluation import Silhouette
from assay.cluster.labels import renumbered
from assay.cluster.prototypes import Partition, assign, centres_of, improve, prototype_space
from assay.cluster.valleys import Cloud, Valley
from assay.data import Matrix
from assay.distance.formula import ROOT
from assay.distance.space import Space

MOST_CLUSTERS = 40
_SHUFFLES, _QUICK_ROWS, _SILHOUETTE_ROWS, _LEAVES = 15, 1500, 1000, 400
# A shuffle's cost now and then falls further than a t tail allows, when the search finds a lucky optimum.
_LONG_TAIL = 1.3
_HELD_OUT_COUNTS = (2, 3, 4, 6, 9, 14, 20, 30)


@dataclass(frozen=True, eq=False)
class Ladder:
    """Partitions of rows in random order, for any k: a cut of Ward's hierarchy, then Lloyd's iteration.

    The hierarchy's `leaves` gather the rows round the first 400.
    """

    space: Space
    cloud: Cloud
    linkage: Floats
    leaves: Ints

    @classmethod
    def of(cls, space: Space, cloud: Cloud) -> "Ladder":
        """The ladder of a space of prototypes."""
        plain = cloud.space()
        leaves = renumbered(assign(plain, plain.take(np.arange(min(plain.rows, _LEAVES))).points)[0])
        centres = replace(plain, points=centres_of(plain, leaves, int(leaves.max()) + 1))
        return cls(space, cloud, linkage_matrix(chain_merges(centres, "ward", np.bincount(leaves))), leaves)

    @property
    def highest(self) -> int:
        """The most clusters that it can make."""
        return len(self.linkage) + 1

    def partition(self, count: int, passes: int = 30) -> Partition:
        """The partition into `count` clusters, or as many as it can make."""
        return improve(self.space, cut(self.linkage, min(count, self.highest))[self.leaves], passes)

    def shuffle_p_value(self, count: int, generator: np.random.Generator, n_jobs: int | None) -> float:
        """The p-value of unrelated columns: the cost against those of shuffles, with a fitted tail."""
        some = self.space.take(np.arange(min(self.space.rows, _QUICK_ROWS)))

        def log_cost(turn: tuple[int, np.random.Generator]) -> float:
            space = replace(some, points=turn[1].permuted(some.points, axis=1)) if turn[0] else some
            return math.log(Ladder.of(space, Cloud.of(space, turn[1])).partition(count).cost + 1e-9)

        turns = list(enumerate(generator.spawn(_SHUFFLES + 1)))
        real, *shuffled = run_blocks(log_cost, turns, n_jobs=n_jobs, label="testing against shuffles")
        spread = _LONG_TAIL * max(float(np.std(shuffled, ddof=1)), 0.002) * math.sqrt(1 + 1 / _SHUFFLES)
        return float(stdtr(_SHUFFLES - 1, (real - np.mean(shuffled)) / spread))

    def valleys(self) -> Iterator[Valley]:
        """The valleys between neighbouring clusters, at a few rising k."""
        for count in _HELD_OUT_COUNTS:
            if count <= min(self.highest, max(2, self.space.rows // 4)):
                yield from Valley.between_neighbours(self.cloud, self.partition(count, _passes(count)).labels)


@dataclass(frozen=True, eq=False)
class Search:
    """The ladder of a sample of `rows`, a simulated `twin` of its cloud, and the `counts` to try on it."""

    rows: Ints
    ladder: Ladder
    twin: Cloud | None
    counts: list[int]
    n_jobs: int | None

    @classmethod
    def of(
        cls, matrix: Matrix, rows: Ints, count: int | None, generator: np.random.Generator, n_jobs: int | None
    ) -> "Search":
        """The search of some rows, for up to 40 clusters and also for `count`."""
        space = prototype_space(matrix.take(rows))
        ladder = Ladder.of(space, Cloud.of(space, generator))
        counts = {*range(2, min(MOST_CLUSTERS, max(2, len(rows) // 8)) + 1), *([count] if count else [])}
        possible = sorted(one for one in counts if one <= ladder.highest)
        return cls(rows, ladder, ladder.cloud.twin(space, generator), possible, n_jobs)

    @lazy
    def rungs(self) -> dict[int, tuple[Partition, float]]:
        """For each count: its partition, and that one's silhouette."""

        def climb(count: int) -> tuple[Partition, float]:
            found = self.ladder.partition(count, _passes(count))
            return found, self.silhouette(found.labels)

        found = run_blocks(climb, self.counts, n_jobs=self.n_jobs, label="trying each k")
        return dict(zip(self.counts, found, strict=True))

    @property
    def ranked(self) -> list[int]:
        """The counts, best silhouette first."""
        return sorted(self.rungs, key=lambda count: -self.rungs[count][1])

    def silhouette(self, labels: Ints) -> float:
        """The mean silhouette of the first 1,000 rows, under the root of the cost."""
        first = labels[: self._tabulated.rows]
        return float(Silhouette.of(self._tabulated, first, 1)) if np.ptp(first) else 0.0

    @lazy
    def _tabulated(self) -> Space:
        return rooted(self.ladder.space).take(np.arange(min(len(self.rows), _SILHOUETTE_ROWS))).tabulated(1)

    def is_parted(self, labels: Ints) -> bool:
        """Whether every pair of neighbouring clusters shows a gap, on the rows that made them."""
        return all(map(self._is_gap, Valley.between_neighbours(self.ladder.cloud, labels)))

    def best_groups(self) -> tuple[Partition, Ints] | None:
        """The partition with the best silhouette that has gaps, and the group of each of its clusters.

        Neighbours with no gap between them form one group, as the halves of a long cloud do.
        """
        best, highest = None, -math.inf
        for partition, own_score in (self.rungs[count] for count in self.ranked):
            if own_score <= highest:
                break
            groups = self._groups(partition.labels)
            labels, whole = groups[partition.labels], groups.max() == len(groups) - 1
            if (
                groups.max()
                and (score := self.silhouette(labels)) > highest
                and (whole or self.is_parted(labels))
            ):
                best, highest = (partition, groups), score
        return best

    def _groups(self, labels: Ints) -> Ints:
        groups = np.arange(labels.max() + 1)
        for valley in Valley.between_neighbours(self.ladder.cloud, labels):
            if not self._is_gap(valley):
                groups[groups == groups[valley.pair[0]]] = groups[valley.pair[1]]
        return renumbered(groups)

    def _is_gap(self, valley: Valley) -> bool:
        return valley.p_value < 0.05 and valley.deeper_p_value(self.ladder.cloud, self.twin) < 0.05

    def gap_p_value(self) -> float:
        """The p-value of one cloud. Each half of the rows names its clearest gap, and the other tests it."""
        return min(1.0, 2 * min(run_blocks(self._held_out_p_value, [0, 1], n_jobs=self.n_jobs)))

    def _held_out_p_value(self, half: int) -> float:
        space, cloud = self.ladder.space, self.ladder.cloud
        own, other = (np.arange(start, len(self.rows), 2) for start in (half, 1 - half))
        clearest, least, deeper = None, 1.0, 1.0
        for valley in Ladder.of(space.take(own), cloud.take(own)).valleys():
            if valley.p_value < least:
                # This test sees all the rows, so it is corrected for the choice of the pair.
                corrected = math.comb(len(valley.centres), 2) * valley.deeper_p_value(cloud, self.twin)
                if corrected < least:
                    clearest, least, deeper = valley, max(valley.p_value, corrected), corrected
            if least < 1e-12:
                break
        return max(clearest.test(cloud.take(other)), deeper) if clearest else 1.0


def rooted(space: Space) -> Space:
    """A space of prototypes with the root of its cost for a distance, which for numbers is Euclidean."""
    return replace(space, how=space.how._replace(ending=ROOT))


def _passes(count: int) -> int:
    """The passes of Lloyd's iteration in a search. Among many clusters, each costs more and moves less."""
    return max(4, 60 // count)
