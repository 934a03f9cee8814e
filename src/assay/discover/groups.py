"""Several rows of one person or thing. They resemble each other, so their number overstates them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy import special

from assay._runtime.arrays import Floats, Ints
from assay.data import Kind
from assay.data.names import suggests_identifier
from assay.discover.outcomes import Outcome
from assay.quality.profile import Profile
from assay.quality.set_aside import SetAside
from assay.splits.folds import units_of

_FEWEST_IDS, _FEWEST_OTHERS, _MOST_ALONE = 10, 30, 0.9
# Rows are thinned until their likeness raises the variance of a test by no more than this share.
_EXCESS = 0.5


@dataclass(frozen=True, eq=False)
class Groups:
    """`units` numbers each row's value of `column`. `asked` tells whether the user named it."""

    column: str
    units: Ints
    asked: bool

    @classmethod
    def of(cls, profile: Profile, aside: list[SetAside], name: str | None) -> "Groups | None":
        """The groups of the named column; without one, of an id that repeats, if there is any."""
        column = profile.table.name_of(name) if name else _repeating_id(profile, aside)
        return cls(column, units_of(profile.table.frame[column]), bool(name)) if column else None

    def likeness(self, profile: Profile, names: Iterable[str]) -> list[float]:
        """The columns' correlations within groups, highest first."""
        return sorted((_intraclass(_scores(profile, name), self.units) for name in names), reverse=True)

    def thinned(self, profile: Profile, likeness: float) -> Profile:
        """The profile in which only as many rows of each group are evidence as `likeness` allows (Kish 1965).

        For a test of two columns, that is the product of their correlations within groups.
        """
        allowed = 1 + math.floor(_EXCESS / max(likeness, 1e-9))
        rows = profile.records[np.argsort(self.units[profile.records], kind="stable")]
        places = np.arange(len(rows)) - np.searchsorted(self.units[rows], self.units[rows])
        return profile.discounting(rows[places >= allowed])


def _repeating_id(profile: Profile, aside: list[SetAside]) -> str | None:
    """Of the ids that repeat, the one with most values. Many labels that settle the target are one too."""
    distinct = {}
    for one in aside:
        summary = profile.columns[profile.matrix.positions[one.column]]
        is_id = (summary.column.kind == Kind.IDENTIFIER or one.reason == "leak") and suggests_identifier(
            one.column
        )
        settles = one.reason == "leak" and not summary.column.continuous and not summary.missing
        fewest = _FEWEST_IDS if is_id else _FEWEST_OTHERS if settles else math.inf
        filled = profile.rows - len(profile.copied_rows) - summary.missing
        if fewest <= summary.distinct <= _MOST_ALONE * filled and 2 * summary.missing < profile.rows:
            distinct[one.column] = summary.distinct
    return max(distinct, key=distinct.__getitem__, default=None)


def _scores(profile: Profile, name: str) -> Floats:
    """An amount's rank, or whether a label is the commonest."""
    position = profile.matrix.positions[name]
    binning = profile.bins.binnings[position]
    if binning.column.continuous:
        return Outcome.of_amount(profile, name).scores
    return np.asarray(profile.bins.codes[position] == np.argmax([*binning.sizes, 0]), np.float64)


def _intraclass(scores: Floats, units: Ints) -> float:
    """The correlation of two rows of one group, by analysis of variance; 0 unless it is significant."""
    known = ~np.isnan(scores)
    sizes = np.bincount(units[known])
    rows, groups = int(sizes.sum()), int(np.count_nonzero(sizes))
    if not 1 < groups < rows:
        return 0.0
    deviations = scores[known] - scores[known].mean()
    explained = float((np.bincount(units[known], deviations) ** 2 / sizes.clip(1)).sum())
    between, within = (
        explained / (groups - 1),
        max(deviations @ deviations - explained, 1e-12) / (rows - groups),
    )
    if special.fdtrc(groups - 1, rows - groups, between / within) > 0.01:
        return 0.0
    typical = (rows - float(sizes @ sizes) / rows) / (groups - 1)
    return float((between - within) / (between + (typical - 1) * within))
