"""Which columns to keep: those that a test ties to the target, less those that others restate."""

from dataclasses import dataclass, replace

import numpy as np

from assay._runtime.arrays import Floats, Ints, Mask
from assay.data import Matrix
from assay.features.clusters import Clusters
from assay.features.coded import Coded, part_of
from assay.features.goal import Goal
from assay.features.links import Links, links_alone, parts_for
from assay.features.partners import Partners, find_partners
from assay.features.redundancy import Restated, find_redundant, standardised
from assay.quality.pairs import spread_rows

# The chance that any column of pure noise passes each of the three stages.
ALONE, _BESIDE, _TOGETHER = 0.01, 0.002, 0.004
_SAMPLED_ROWS, _ROWS_PER_TERM = 100_000, 10
_MOST_FITTED, _ROUNDS = 100, 4


@dataclass(frozen=True, eq=False)
class Screening:
    """Columns by position. A relevant one passed `alone`, or `beside` the others, or has `partners`."""

    links: Links
    alone: Mask
    beside: Mask
    partners: Partners
    redundant: dict[int, Restated]

    @property
    def kept(self) -> Mask:
        """The columns that are relevant and not redundant."""
        kept = self.alone | self.beside
        kept[list(self.partners)], kept[list(self.redundant)] = True, False
        return kept

    @property
    def order(self) -> Ints:
        """The kept columns, then the other relevant ones, then the rest; each strongest first."""
        tiers = np.where(self.kept, 0, 2)
        tiers[list(self.redundant)] = 1
        order = self.links.order
        return order[np.argsort(tiers[order], kind="stable")]


def screen(
    matrix: Matrix,
    goal: Goal | None,
    fixed: Mask | None = None,
    n_jobs: int | None = None,
    clusters: Clusters | None = None,
) -> Screening:
    """Test every column. With no goal, any column that varies is relevant. No `fixed` one is redundant."""
    width = len(matrix.columns)
    if goal is None:
        alone = np.array([varies(values) for values in matrix.values], bool)
        found = Screening(
            Links(alone.astype(np.float64), np.full(width, np.nan)), alone, np.zeros(width, bool), {}, {}
        )
    else:
        found = _relevance(matrix, goal, n_jobs)
        if clusters and (flattered := clusters.flattered(Coded.of(matrix, parts_for(matrix.rows)))).any():
            rows = clusters.thinned()
            found = _overruled(found, _relevance(matrix.take(rows), goal.take(rows), n_jobs), flattered)
        matrix, goal = _sampled(matrix, goal)
    fixed, order = np.zeros(width, bool) if fixed is None else fixed, found.links.order
    return replace(found, redundant=find_redundant(matrix, goal, order[(found.kept | fixed)[order]], fixed))


def varies(values: Floats) -> bool:
    """Whether a column has two values, or a value and a gap."""
    return bool(not np.isnan(values).all() if np.isnan(values[0]) else (values != values[0]).any())


def _relevance(matrix: Matrix, goal: Goal, n_jobs: int | None) -> Screening:
    """The three stages, on rows that are taken to be independent."""
    links = links_alone(Coded.of(matrix, parts_for(matrix.rows)), goal)
    alone = links.p_values * len(matrix.columns) < ALONE
    matrix, goal = _sampled(matrix, goal)
    beside, left = _beside(matrix, goal, links.order, alone)
    partners = find_partners(matrix, left, np.flatnonzero(~(alone | beside)), _TOGETHER, n_jobs)
    return Screening(links, alone, beside, partners, {})


def _sampled(matrix: Matrix, goal: Goal) -> tuple[Matrix, Goal]:
    if matrix.rows <= _SAMPLED_ROWS:
        return matrix, goal
    rows = spread_rows(matrix.rows, _SAMPLED_ROWS)
    return matrix.take(rows), goal.take(rows)


def _overruled(first: Screening, second: Screening, columns: Mask) -> Screening:
    """The `first` tests, with those of some `columns` taken from the `second`."""
    partners = {at: others for at, others in first.partners.items() if not columns[at]}
    return Screening(
        Links(*np.where(columns, second.links, first.links)),
        np.where(columns, second.alone, first.alone),
        np.where(columns, second.beside, first.beside),
        partners | {at: others for at, others in second.partners.items() if columns[at]},
        {},
    )


def _beside(matrix: Matrix, goal: Goal, order: Ints, alone: Mask) -> tuple[Mask, Goal]:
    """The columns that stronger ones drown: they go with what those leave of the goal. Also what is left."""
    known, left = alone.copy(), goal
    if not goal.ordered or known.all() or not known.any():
        return known & ~alone, left
    coded = Coded.of(matrix, parts_for(matrix.rows))
    for _ in range(_ROUNDS):
        fitted = order[known[order]][: min(_MOST_FITTED, 1 + matrix.rows // _ROWS_PER_TERM)]
        left, rest = Goal(_residuals(matrix, coded, fitted, goal), True), np.flatnonzero(~known)
        p_values = links_alone(
            Coded(coded.codes[rest], coded.sizes[rest], coded.ordered[rest]), left
        ).p_values
        if not (passed := p_values * len(rest) < _BESIDE).any():
            break
        known[rest[passed]] = True
    return known & ~alone, left if goal.numeric else goal


def _residuals(matrix: Matrix, coded: Coded, columns: Ints, goal: Goal) -> Floats:
    """What an additive fit leaves: straight lines first, then the mean of each column's groups."""
    left, scores = goal.responses()[0], standardised(part_of(matrix, columns[coded.ordered[columns]]))
    for _ in range(2):
        left = left - np.linalg.lstsq(scores @ scores.T, scores @ left)[0] @ scores
        for codes in coded.codes[columns]:
            left -= (np.bincount(codes, left) / (np.bincount(codes) + 2))[codes]
    return np.asarray(left)
