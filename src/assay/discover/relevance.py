"""How much each column, by itself, has to do with the target."""

from typing import NamedTuple

import numpy as np
from scipy import special

from assay._runtime.arrays import Bytes, Floats
from assay._runtime.blocks import run_blocks
from assay.data.prose import Prose
from assay.measures.dependence import chi_square, column_totals, used_shape
from assay.quality.profile import Profile
from assay.quality.target import Target
from assay.splits.bins import MISSING, Binning
from assay.splits.counts import cross_table

_PARTS = 5
_UNRELATED_P, _NEGLIGIBLE, _TELLING_ROWS = 0.01, 0.01, 50


class Link(NamedTuple):
    """`strength` is Cramér's V less what chance gives, and `p_value` is the chi-square test's."""

    column: str
    strength: float
    p_value: float


def links(profile: Profile, target: Target, columns: list[str]) -> list[Link]:
    """Each column's link with the target, strongest first. Numbers are cut into fifths."""
    binning = Binning.of(target.column, target.tally, MISSING if target.classes else _PARTS)
    outcomes: Bytes = binning.codes(target.values)

    def link(name: str) -> Link:
        position = profile.matrix.positions[name]
        table = cross_table(profile.bins.codes[position], outcomes, 256, len(binning.sizes))
        own = measured(name, _coarser(table, profile.bins.binnings[position]))
        column = profile.matrix.columns[position]
        return min(own, by_words(column), key=lambda one: one.p_value) if isinstance(column, Prose) else own

    def by_words(column: Prose) -> Link:
        """The link of the text's most telling word, adjusted for the choice among all."""
        codes, known = profile.matrix[column.name][target.rows], outcomes[target.rows]
        words = column.corpus.vocabulary(codes)
        best = column.corpus.telling(codes, words, known[:, None] == np.arange(len(binning.sizes)))[:1]
        flags = column.corpus.containing(codes, [words[at] for at in best]).sum(axis=1).astype(np.uint8)
        found = measured(column.name, cross_table(flags, known, 256, len(binning.sizes)))
        return found._replace(p_value=min(1.0, found.p_value * max(1, len(words))))

    def measured(name: str, table: Floats) -> Link:
        rows, classes = used_shape(table)
        freedom, statistic = (rows - 1) * (classes - 1), chi_square(table)
        if min(rows, classes) < 2:
            return Link(name, 0.0, 1.0)
        excess = max(0.0, statistic - freedom) / (column_totals(table).sum() * (min(rows, classes) - 1))
        return Link(name, float(np.sqrt(excess)), float(special.chdtrc(freedom, statistic)))

    return sorted(run_blocks(link, columns, n_jobs=profile.n_jobs), key=lambda one: -one.strength)


def unrelated(target: Target, found: list[Link], told: set[str]) -> list[str]:
    """The columns that did not matter, of those not `told` of; none if there are too few rows to say so."""
    tally = target.tally
    if tally.rows - tally.counts.max() < _TELLING_ROWS:
        return []
    weak = (link for link in found if link.p_value > _UNRELATED_P or link.strength < _NEGLIGIBLE)
    return [link.column for link in weak if link.column not in told]


def _coarser(table: Floats, binning: Binning) -> Floats:
    """A table whose ordered bins are merged into a few, with the gaps still apart."""
    if not binning.column.continuous:
        return table
    return np.add.reduceat(table, np.r_[0, binning.spread_cuts(_PARTS) + 1, MISSING], axis=0)
