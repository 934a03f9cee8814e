"""Choosing the method and the number of clusters, and judging whether the result is a discovery."""

import math
from dataclasses import dataclass, replace

import numpy as np

from assay._runtime.arrays import Floats, Ints, Mask
from assay._runtime.blocks import run_blocks
from assay._runtime.words import counted
from assay.cluster.compact import Ladder, rooted
from assay.cluster.evaluation import adjusted_rand
from assay.cluster.labels import NOISE, check_clusters
from assay.cluster.prototypes import Partition, assign, improve, k_prototypes, prototype_space
from assay.cluster.shapes import Shapes
from assay.data import Matrix
from assay.distance.scaling import unordered
from assay.distance.search import locations
from assay.distance.space import Space

MOST_CLUSTERS, FEWEST_ROWS = 40, 20
_SAMPLE_ROWS, _SHAPE_COLUMNS, _TELLING_ROWS = 5000, 3, 100
TOO_FEW = "there are too few rows to tell"
NO_GAPS = "the rows form one cloud, with no gaps between groups"
SHUFFLES_MATCH = (
    "the groups are no tighter than when each column is shuffled, so any gaps lie in single columns"
)


@dataclass(frozen=True, eq=False)
class Selection:
    """A clustering of every row. `doubt` says why it is only a division, and is empty for a discovery.

    `curve` holds the silhouette and the cost at each k that was tried.
    """

    method: str
    space: Space
    labels: Ints
    doubt: str
    p_value: float
    curve: dict[int, tuple[float, float]]
    shapes: Shapes | None = None
    sample: tuple[Ints, Ladder] | None = None

    def supports(self, labels: Ints) -> bool:
        """Whether other clusters of the same rows agree with these, or also have gaps between them all."""
        if adjusted_rand(self.labels, labels) >= 0.8:
            return True
        if self.sample is None or labels.min() == NOISE or not 0 < labels.max() < MOST_CLUSTERS:
            return False
        rows, ladder = self.sample
        return len(np.unique(labels[rows])) == labels.max() + 1 and ladder.is_parted(labels[rows])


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
    space = prototype_space(matrix)
    count = None if count is None else check_clusters(count, space)
    rows, far = _sample(matrix, evidence, generator)
    ladder = Ladder.of(prototype_space(matrix.take(rows)), generator)
    compact = _compact(space, ladder, count, alpha / 2, generator, n_jobs)
    compact = replace(
        compact, method="kprototypes" if unordered(matrix).any() else "kmeans", sample=(rows, ladder)
    )
    compact = compact if count else _without(far, compact)
    if not _suits_shapes(matrix, ladder) or (shapes := Shapes.of(rooted(ladder.space))) is None:
        return compact
    adds = shapes.count > compact.labels.max() and adjusted_rand(compact.labels[rows], shapes.labels) < 0.8
    trials = math.ceil(2 / alpha) - 1
    if (
        count in (None, shapes.count)
        and (compact.doubt or adds)
        and shapes.beats_chance(trials, generator, n_jobs)
    ):
        whole = replace(shapes.index.space, points=space.points)
        return Selection(
            "dbscan", whole, shapes.assign(whole, n_jobs), "", 2 / (trials + 1), compact.curve, shapes
        )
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


def _suits_shapes(matrix: Matrix, ladder: Ladder) -> bool:
    """Density is only reliable in few dimensions, on values fine enough to have no gaps of their own."""
    plain = not unordered(matrix).any() and not np.isnan(matrix.values).any()
    fine: Floats = ladder.cloud.steps
    return (
        plain and 1 < len(matrix.columns) <= _SHAPE_COLUMNS and ladder.space.rows >= 100 and fine.max() < 0.05
    )


def _compact(
    space: Space,
    ladder: Ladder,
    count: int | None,
    alpha: float,
    generator: np.random.Generator,
    n_jobs: int | None,
) -> Selection:
    distinct = locations(ladder.space)[0].rows
    most = min(MOST_CLUSTERS, max(2, ladder.space.rows // 8), distinct)
    counts = sorted({*range(2, most + 1), *([count] if count and count <= distinct else [])})

    def climb(rung: int) -> tuple[Partition, float]:
        partition = ladder.partition(rung)
        return partition, ladder.silhouette(partition.labels)

    rungs = dict(zip(counts, run_blocks(climb, counts, n_jobs=n_jobs, label="trying each k"), strict=True))
    curve = {rung: (score, partition.cost) for rung, (partition, score) in rungs.items()}
    ranked = [count] if count else sorted(rungs, key=lambda rung: -rungs[rung][1])
    if not ranked or ranked[0] not in rungs:
        labels = k_prototypes(space, count or 1, generator, n_jobs=n_jobs).labels
        return Selection("", rooted(space), labels, TOO_FEW, 1.0, curve)
    parted = next((rung for rung in ranked if ladder.is_parted(rungs[rung][0].labels)), None)
    doubt, p_value = _judge(ladder, parted, len(ranked), alpha, generator, n_jobs)
    whole = replace(ladder.space, points=space.points)
    centres = rungs[parted if parted and not doubt else ranked[0]][0].centres
    return Selection("", rooted(whole), _extended(whole, centres, n_jobs), doubt, p_value, curve)


def _judge(
    ladder: Ladder,
    count: int | None,
    tried: int,
    alpha: float,
    generator: np.random.Generator,
    n_jobs: int | None,
) -> tuple[str, float]:
    """Why the clusters are no discovery, if they are none, and the larger of the two tests' p-values."""
    if ladder.space.rows < FEWEST_ROWS:
        return TOO_FEW, 1.0
    no_gaps = (
        NO_GAPS if ladder.space.rows >= _TELLING_ROWS else "no gap between groups can be shown in so few rows"
    )
    if count is None:
        return no_gaps if tried > 1 else "some neighbouring groups have no gap between them", 1.0
    if (gap := ladder.gap_p_value()) > alpha:
        return no_gaps, 1.0
    # Shuffling a lone column changes nothing.
    alone = len(ladder.space.points) == 1
    shuffle = 0.0 if alone else tried * ladder.shuffle_p_value(count, generator, n_jobs)
    return (SHUFFLES_MATCH, 1.0) if shuffle > alpha else ("", 2 * max(gap, shuffle))


def _extended(whole: Space, centres: Floats, n_jobs: int | None) -> Ints:
    """The nearest centre of every row. Should that leave a cluster empty, it is refilled."""
    labels = assign(whole, centres, n_jobs)[0]
    if len(np.unique(labels)) == centres.shape[1]:
        return labels
    labels[: centres.shape[1]] = np.arange(centres.shape[1])
    return improve(whole, labels, n_jobs=n_jobs).labels
