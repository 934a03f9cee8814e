"""Choosing a short list of drivers in which each adds to those above it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from assay._runtime.arrays import Floats, Ints, Mask
from assay.conditions import Finding
from assay.measures.significance import two_group_z
from assay.patterns.tabular.allowance import Allowance
from assay.patterns.tabular.catalogue import Catalogue
from assay.patterns.tabular.screening import Shortlist, shapes
from assay.patterns.tabular.testing import Layers, group_z, refine, worst_log_p

_LEAST_RETAINED = 0.15
_REPEAT_DISCOUNT = 0.75
_LENGTH_DISCOUNT = 0.9
_CLEAR_Z = 2.5
_MOST_TRIES = 300


@dataclass(frozen=True, eq=False)
class Pick:
    """A rule that passed its test: catalogue entries, the outcome's entry, and the adjusted p-value."""

    rule: Ints
    outcome: int
    sign: int
    p_adjusted: float
    critical_z: float


class Thinning:
    """Picks from a shortlist for one response: the sum of the `outcomes`, which rise together.

    A listed cut brings a ladder of its column's other cuts into the model. Otherwise any column that is
    correlated with it would seem to add, by picking up the rest of its slope.
    """

    def __init__(self, catalogue: Catalogue, shortlist: Shortlist, outcomes: Ints, layers: Layers) -> None:
        shortlist = shortlist.best(shapes(catalogue, shortlist), len(shortlist.scores))
        self.catalogue, self.layers, self.outcomes = catalogue, layers, shortlist.outcomes
        self.signs, self.least = np.sign(shortlist.scores).astype(np.int64), np.abs(shortlist.scores)
        self.lengths = np.count_nonzero(shortlist.rules, axis=1)
        self.columns = catalogue.column[shortlist.rules]
        self.critical = np.array([layers.critical_z(length) for length in (1, 2, 3)])[self.lengths - 1]
        self.open, self.refined = np.ones(len(self.lengths), np.bool_), self.lengths == 1
        self.rungs = catalogue.ladders(np.unique(self.columns[self.lengths == 1, 0]))
        self.rules = np.concatenate([shortlist.rules, np.pad(self.rungs[:, None], ((0, 0), (0, 2)))])
        self.model = Allowance(catalogue, self.rules, outcomes)
        self.listed: list[int] = []
        self.owners: list[int] = []

    def picks(self, most: int, describe: Callable[[Pick], Finding | None]) -> list[tuple[Finding, float]]:
        """Up to `most` findings with their merits. `describe` words a pick, or turns it down."""
        found: list[tuple[Finding, float]] = []
        merits = self._merits(np.flatnonzero(self.open))
        for _ in range(_MOST_TRIES):
            if len(found) == most or not merits.any():
                break
            best = int(merits.argmax())
            if not self.refined[best]:
                merits[best] = self._refine(best)
                continue
            best = self._in_place_of(best, merits)
            pick, merit = self._tested(best), float(merits[best])
            self.open[best], merits[best] = False, 0
            if finding := pick and describe(pick):
                found.append((finding, merit))
                self._list(best, np.flatnonzero(self.open), self._ladder(best))
                self.refined = self.lengths == 1
                merits[self.open] = self._merits(np.flatnonzero(self.open))
        return [entry for entry, stands in zip(found, self._still_standing(), strict=True) if stands]

    def _still_standing(self) -> Mask:
        """Which listed rules are more than the rows that later, opposite combinations leave over."""
        listed, owners = np.array(self.listed, np.int64), np.array(self.owners, np.int64)
        opposite = (self.signs[listed, None] != self.signs[listed[owners]]) & (
            self.lengths[listed[owners]] > 1
        )
        later = owners > np.arange(len(listed))[:, None]
        return self.model.retained(listed, opposite & later) >= _LEAST_RETAINED

    def _in_place_of(self, index: int, merits: Floats) -> int:
        """The rule to list in place of the best one, so that a column is told in the plainest true way.

        A combination waits for any of its single conditions that adds beside it. A single condition
        gives way to a combination of columns not yet listed that accounts for its effect.
        """
        is_single, told = self.lengths[index] == 1, self.columns[self.listed]
        related = np.isin(self.columns, self.columns[index, : self.lengths[index]]).any(axis=1)
        if is_single:
            related &= ~np.isin(self.columns, told[told >= 0]).any(axis=1)
        rivals = np.flatnonzero((merits > 0) & related & ((self.lengths == 1) != is_single))
        if not len(rivals):
            return index
        if not is_single:
            standing = rivals[self._standing(rivals, index)]
            return int(standing[merits[standing].argmax()]) if len(standing) else index
        whole = int(rivals[merits[rivals].argmax()])
        merits[whole] = self._refine(whole)
        accounts = merits[whole] > merits[index] / 2 and not self._standing(np.array([index]), whole)[0]
        return whole if accounts else index

    def _standing(self, singles: Ints, combination: int) -> Mask:
        """Which single conditions would still say something if a combination were listed."""
        self._list(combination, singles, [])
        standing = self._merits(singles) > 0
        del self.listed[-1], self.owners[-1]
        self.model.drop_last()
        return standing | [self._z_elsewhere(single, combination) > _CLEAR_Z for single in singles]

    def _z_elsewhere(self, single: int, combination: int) -> float:
        """The z of a single condition among the rows that fail the rest of a combination."""
        condition = self.rules[single, 0]
        rest = self.rules[combination] * (self.columns[combination] != self.columns[single, 0])
        groups = np.array([[condition, 0, 0, 0], [0, 0, 0, 0], [condition, *rest], [0, *rest]])
        counts = self.catalogue.count(groups, np.array([self.outcomes[single], 0]))
        return float(self.signs[single] * two_group_z(*(counts[:2] - counts[2:]).ravel().tolist()))

    def _refine(self, index: int) -> float:
        """Move a rule's cuts to their best places, and give its new merit."""
        rule, familiar = self.rules[index], self.rules[self.listed].ravel()
        self.rules[index], self.least[index] = refine(
            self.catalogue, rule, self.outcomes[index], self.signs[index], familiar
        )
        self.refined[index] = True
        self.model.recount(np.array([index]))
        return float(self._merits(np.array([index]))[0])

    def _tested(self, index: int) -> Pick | None:
        rule, outcome, sign = self.rules[index], int(self.outcomes[index]), int(self.signs[index])
        p_adjusted = self.layers.adjusted(
            worst_log_p(self.catalogue, rule, outcome, sign), int(self.lengths[index])
        )
        return (
            Pick(rule, outcome, sign, p_adjusted, self.critical[index])
            if p_adjusted <= self.layers.alpha
            else None
        )

    def _ladder(self, index: int) -> list[int]:
        own = (self.catalogue.column[self.rungs] == self.columns[index, 0]) & (self.lengths[index] == 1)
        return [
            rung
            for rung in (len(self.lengths) + np.flatnonzero(own)).tolist()
            if rung not in self.model.covariates
        ]

    def _list(self, index: int, rivals: Ints, ladder: list[int]) -> None:
        self.owners += [len(self.listed)] * (1 + len(ladder))
        self.listed.append(index)
        self.model.add([index, *ladder], rivals)

    def _merits(self, indices: Ints) -> Floats:
        """Each rule's strength, less what the listed rules already say; 0 if it adds too little."""
        theirs, combination = self.columns[self.listed], self.lengths[indices] > 1
        shared = (theirs[None, :, :, None] == self.columns[indices][:, None, None, :]).any(axis=3) & (
            theirs >= 0
        )
        is_part = (shared | (theirs < 0)).all(axis=2)
        retained = self.model.retained(indices, self._allowed_for(indices, shared, is_part))
        added, least = retained * self._overall_z(indices), self.least[indices].clip(0)
        merit = np.minimum(least, np.sqrt(least * added.clip(0))) * self._preference(indices)
        # Variety: a column counts for less each time it is used, and a combination after each other one.
        repeats = (shared.sum(axis=2) * ~(is_part & combination[:, None])).sum(axis=1)
        merit *= _REPEAT_DISCOUNT ** (repeats + combination * np.count_nonzero(self.lengths[self.listed] > 1))
        adds = (retained >= _LEAST_RETAINED) & (
            added >= self.critical[indices] - np.where(self.refined[indices], 0.5, 1.5)
        )
        return np.where(adds & (self.signs[indices] * self.model.sums[indices] > 0), merit, 0.0)

    def _overall_z(self, indices: Ints) -> Floats:
        outcomes, sizes = self.outcomes[indices], self.catalogue.sizes
        hits = self.model.hits[indices, np.searchsorted(self.model.responses, outcomes)]
        return self.signs[indices] * group_z(
            hits, self.model.sizes[indices].astype(np.int64), sizes[outcomes], sizes[:1]
        )

    def _allowed_for(self, indices: Ints, shared: Mask, is_part: Mask) -> Mask:
        """`[rule, covariate]`: what each rule must add to. That is everything, with two exceptions.

        A combination of listed conditions has already earned its place against them, so it may merely
        concentrate them, unless a listed combination shares a column with it. And the opposite end of a
        listed column answers only to the findings on that column alone.
        """
        listed, lengths = self.listed, self.lengths[indices]
        parts = is_part & (self.signs[listed] == self.signs[indices, None])
        effects = np.abs(self.model.sums) / self.model.sizes.clip(1)
        sharper = ~(parts & (effects[listed] >= effects[indices, None])).any(axis=1)
        first_use = ~(shared.any(axis=2) & (self.lengths[listed] > 1)).any(axis=1)
        concentrates = (lengths > 1) & (parts.sum(axis=1) >= lengths) & sharper & first_use
        other_end = (lengths == 1) & is_part.any(axis=1) & ~parts.any(axis=1)
        is_rung = np.array(self.model.covariates) >= len(self.lengths)
        usual = ~(is_rung & is_part[:, self.owners] & (lengths == 1)[:, None])
        # An end that the whole list already spells out is only a complement.
        other_end[other_end] = self.model.retained(indices[other_end], usual[other_end]) != 0
        return np.asarray(
            usual & np.where(other_end[:, None], is_part, ~(parts & concentrates[:, None]))[:, self.owners]
        )

    def _preference(self, indices: Ints) -> Floats:
        """Favours short rules, and combinations that single out a minority.

        It also settles the tie between a group and its complement: a rise, unless that covers most rows.
        """
        share, lengths = self.model.sizes[indices] / self.catalogue.rows, self.lengths[indices]
        focus = np.where(lengths > 1, 1 - share / 2, 1 - 0.1 * (share - 0.2 * (self.signs[indices] > 0)))
        return np.asarray(focus * _LENGTH_DISCOUNT ** (lengths - 1))
