"""Choosing the method and the number of clusters, and judging whether the result is a discovery."""

import math
from dataclasses import dataclass, replace

import numpy as np

from assay._runtime.arrays import Floats, Ints, Mask
from assay._runtime.blas import serial_blas
from assay._runtime.words import counted
from assay.cluster.borders import borders_of
from assay.cluster.compact import MOST_CLUSTERS, Search, rooted
from assay.cluster.evaluation import adjusted_rand, purity
from assay.cluster.labels import NOISE, check_clusters
from assay.cluster.prototypes import Partition, assign, improve, k_prototypes, prototype_space
from assay.cluster.shapes import Shapes
from assay.data import Matrix
from assay.distance.scaling import unordered
from assay.distance.space import Space

FEWEST_ROWS = 20
_SAMPLE_ROWS, _SHAPE_COLUMNS, _TELLING_ROWS = 5000, 3, 100
TOO_FEW = "there are too few rows to tell"
NO_GAPS = "the rows form one cloud, with no gaps between groups"
SHUFFLES_MATCH = (
    "the groups are no tighter than when each column is shuffled, so any gaps lie in single columns"
)


@dataclass(frozen=True, eq=False)
class Selection:
    """A clustering of every row. `doubt` says why it is only a division, and is empty for a discovery.

    Where nothing was found and no count was asked for, all rows are in one cluster.
    """

    method: str
    space: Space
    labels: Ints
    doubt: str
    p_value: float
    search: Search
    shapes: Shapes | None = None

    @property
    def curve(self) -> dict[int, tuple[float, float]]:
        """The silhouette and the cost at each k."""
        return {count: (score, found.cost) for count, (found, score) in self.search.rungs.items()}

    @property
    def count(self) -> int:
        """The number of clusters; where none were found, the number with the best silhouette."""
        return self.search.ranked[0] if self.doubt and self.search.counts else int(self.labels.max()) + 1

    def supports(self, labels: Ints) -> bool:
        """Whether other clusters of the same rows agree with these, or also have gaps between them all."""
        if adjusted_rand(self.labels, labels) >= 0.8:
            return True
        if labels.min() == NOISE or not 0 < labels.max() < MOST_CLUSTERS:
            return False
        sampled = labels[self.search.rows]
        return len(np.unique(sampled)) == labels.max() + 1 and self.search.is_parted(sampled)


@serial_blas()
def select(
    matrix: Matrix,
    count: int | None,
    evidence: Ints,
    alpha: float,
    generator: np.random.Generator,
    n_jobs: int | None,
) -> Selection:
    """The best clustering, into `count` clusters if given. It is sought in a sample of `evidence` rows.

    Compact groups and shapes each have half of `alpha`.
    """
    count = None if count is None else check_clusters(count, Space.of(matrix, "matching"))
    rows, far = _sample(matrix, evidence, generator)
    search = Search.of(matrix, rows, count, generator, n_jobs)
    compact = _compact(matrix, search, count, alpha / 2, generator)
    compact = compact if count else _without(far, compact)
    if not _suits_shapes(matrix, search) or (shapes := Shapes.of(rooted(search.ladder.space))) is None:
        return compact
    # Shapes add something if compact groups reach across the gaps between them.
    inside = shapes.labels != NOISE
    adds = purity(shapes.labels[inside], compact.labels[rows][inside]) < 0.95
    trials = math.ceil(2 / alpha) - 1
    if (
        count in (None, shapes.count)
        and (compact.doubt or adds)
        and shapes.beats_chance(trials, generator, n_jobs)
    ):
        labels = shapes.assign(compact.space, n_jobs)
        return Selection("dbscan", compact.space, labels, "", 2 / (trials + 1), search, shapes)
    return compact


def _sample(matrix: Matrix, evidence: Ints, generator: np.random.Generator) -> tuple[Ints, Mask]:
    """Rows in random order, and the far rows, left out since each would take a cluster for itself."""
    most = int(np.clip(math.sqrt(5e8 / len(matrix.columns)), 300, _SAMPLE_ROWS))
    rows = generator.permutation(evidence)[:most]
    far = np.zeros(matrix.rows, np.bool_)
    for values in (matrix.values[position] for position in np.flatnonzero(~unordered(matrix))):
        known = np.sort(values[rows][~np.isnan(values[rows])])
        if len(known) >= FEWEST_ROWS:
            low, high = known[[1 + len(known) // 200, -2 - len(known) // 200]]
            far |= (np.abs(values - (low + high) / 2) > 1.5 * (high - low)) & (high > low)
    far |= np.isnan(matrix.values).all(axis=0)  # A row with no value is near nothing.
    far &= far[rows].mean() <= 0.2
    return rows[~far[rows]], far


def _without(far: Mask, found: Selection) -> Selection:
    """Far rows belong to no segment, and the cloud is said to have them."""
    if not found.doubt:
        return replace(found, labels=np.where(far, NOISE, found.labels))
    if found.doubt == NO_GAPS and far.any():
        return replace(found, doubt=f"apart from {counted(int(far.sum()), 'far row')}, {NO_GAPS}")
    return found


def _suits_shapes(matrix: Matrix, search: Search) -> bool:
    """Density is only reliable in few dimensions, on values fine enough to have no gaps of their own."""
    if not 1 < len(matrix.columns) <= _SHAPE_COLUMNS or unordered(matrix).any():
        return False
    fine = search.ladder.cloud.steps.max() < 0.05
    return bool(fine and len(search.rows) >= _TELLING_ROWS and not np.isnan(matrix.values).any())


def _compact(
    matrix: Matrix, search: Search, count: int | None, alpha: float, generator: np.random.Generator
) -> Selection:
    whole, ladder = replace(search.ladder.space, points=matrix.values), search.ladder
    method = "kprototypes" if unordered(matrix).any() else "kmeans"
    found = Selection(method, rooted(whole), np.zeros(matrix.rows, np.int64), TOO_FEW, 1.0, search)
    if count and (count == 1 or count not in search.counts):
        space = prototype_space(matrix)
        labels = k_prototypes(space, count, generator, n_jobs=search.n_jobs).labels
        return replace(found, space=rooted(space), labels=labels)
    chosen, doubt, p_value = _judge(search, count, alpha, generator)
    if chosen is None:
        return replace(found, doubt=doubt)
    partition, groups = chosen
    labels = _extended(whole, partition.centres, search.n_jobs)
    for border in [] if doubt else borders_of(ladder.cloud, ladder.space.points, partition.labels, groups):
        border.redraw(matrix.values, labels)
    return replace(found, labels=groups[labels], doubt=doubt, p_value=p_value)


def _judge(
    search: Search, count: int | None, alpha: float, generator: np.random.Generator
) -> tuple[tuple[Partition, Ints] | None, str, float]:
    """The clusters and their groups, if asked for or found; any doubt; and the two tests' larger p-value."""
    ladder, few = search.ladder, len(search.rows) < _TELLING_ROWS
    asked = (ladder.partition(count), np.arange(count)) if count else None
    if len(search.rows) < FEWEST_ROWS or not search.counts:
        return asked, TOO_FEW, 1.0
    if asked and not search.is_parted(asked[0].labels):
        return asked, "some neighbouring groups have no gap between them", 1.0
    if (gap := search.gap_p_value()) > alpha or (chosen := asked or search.best_groups()) is None:
        return asked, "no gap between groups can be shown in so few rows" if few else NO_GAPS, 1.0
    # Shuffling a lone column changes nothing.
    alone, tried = len(ladder.space.points) == 1, 1 if count else len(search.counts)
    shuffle = 0.0 if alone else tried * ladder.shuffle_p_value(len(chosen[1]), generator, search.n_jobs)
    return (asked, SHUFFLES_MATCH, 1.0) if shuffle > alpha else (chosen, "", 2 * max(gap, shuffle))


def _extended(whole: Space, centres: Floats, n_jobs: int | None) -> Ints:
    """The nearest centre of every row. Should that leave a cluster empty, it is refilled."""
    labels = assign(whole, centres, n_jobs)[0]
    if len(np.unique(labels)) == centres.shape[1]:
        return labels
    labels[: centres.shape[1]] = np.arange(centres.shape[1])
    return improve(whole, labels, n_jobs=n_jobs).labels
