"""Choosing a short list of drivers in which each adds to those above it.

What a rule adds is measured in a linear model of the outcome on the rules already listed. All its sums
are counts of rows, so nothing here depends on their order.
"""

from dataclasses import dataclass

import numpy as np

from assay._runtime.arrays import Floats, Ints, Mask
from assay.measures.significance import two_group_z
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
    merit: float


class Thinning:
    """Picks from a shortlist for one response: the sum of the `outcomes`, which rise together."""

    def __init__(self, catalogue: Catalogue, shortlist: Shortlist, outcomes: Ints, layers: Layers) -> None:
        shortlist = shortlist.best(shapes(catalogue, shortlist), len(shortlist.scores))
        self.catalogue, self.responses, self.layers = catalogue, outcomes, layers
        self.rules, self.outcomes = shortlist.rules.copy(), shortlist.outcomes
        self.signs, self.least = np.sign(shortlist.scores).astype(np.int64), np.abs(shortlist.scores)
        self.lengths = np.count_nonzero(self.rules, axis=1)
        self.critical = np.array([layers.critical_z(length) for length in (1, 2, 3)])[self.lengths - 1]
        self.open, self.refined = np.ones(len(self.rules), np.bool_), self.lengths == 1
        self.listed: list[int] = []
        self.overlaps = np.zeros((len(self.rules), 0))
        self.sizes, self.sums, self.overall = (np.zeros(len(self.rules)) for _ in range(3))
        self._count(np.arange(len(self.rules)))

    def picks(self, most: int) -> list[Pick]:
        """Up to `most` rules, each the best of those that add to the ones before it."""
        picks: list[Pick] = []
        merits = self._merits(np.arange(len(self.rules)))
        for _ in range(_MOST_TRIES):
            if len(picks) == most or not merits.any():
                break
            best = int(merits.argmax())
            if not self.refined[best]:
                self._refine(best)
                merits[best] = self._merits(np.array([best]))[0]
                continue
            best = self._in_place_of(best, merits)
            pick = self._tested(best, float(merits[best]))
            self.open[best], merits[best] = False, 0
            if pick:
                picks.append(pick)
                self._list(best, np.flatnonzero(self.open))
                self.refined = self.lengths == 1
                merits[self.open] = self._merits(np.flatnonzero(self.open))
        return picks

    def _in_place_of(self, index: int, merits: Floats) -> int:
        """The rule to list in place of the best one, so that a column is told in the plainest true way.

        A combination waits for any of its single conditions that adds beside it. A single condition
        gives way to a combination of columns not yet listed that accounts for nearly all of its effect.
        """
        columns = self.catalogue.column[self.rules]
        is_single = self.lengths[index] == 1
        related = np.isin(columns, columns[index, : self.lengths[index]]).any(axis=1)
        if is_single:
            told = columns[self.listed]
            related &= ~np.isin(columns, told[told >= 0]).any(axis=1)
        rivals = np.flatnonzero((merits > 0) & related & ((self.lengths == 1) != is_single))
        if not len(rivals):
            return index
        if not is_single:
            standing = rivals[self._standing(rivals, index)]
            return int(standing[merits[standing].argmax()]) if len(standing) else index
        whole = int(rivals[merits[rivals].argmax()])
        self._refine(whole)
        merits[whole] = self._merits(np.array([whole]))[0]
        return (
            whole
            if merits[whole] > merits[index] / 2 and not self._standing(np.array([index]), whole)[0]
            else index
        )

    def _standing(self, singles: Ints, combination: int) -> Mask:
        """Which single conditions would still add if a combination were listed."""
        self._list(combination, singles)
        standing = self._merits(singles) > 0
        self.listed.pop()
        self.overlaps = self.overlaps[:, :-1]
        return standing | [self._z_elsewhere(single, combination) > _CLEAR_Z for single in singles]

    def _z_elsewhere(self, single: int, combination: int) -> float:
        """The z of a single condition among the rows that fail the rest of a combination."""
        catalogue, condition, rule = self.catalogue, self.rules[single, 0], self.rules[combination]
        rest = rule * (catalogue.column[rule] != catalogue.column[condition])
        groups = np.array([[condition, 0, 0, 0], [0, 0, 0, 0], [condition, *rest], [0, *rest]])
        counts = catalogue.count(groups, np.array([self.outcomes[single], 0]))
        return float(self.signs[single] * two_group_z(*(counts[:2] - counts[2:]).ravel().tolist()))

    def _refine(self, index: int) -> None:
        familiar = self.rules[self.listed].ravel()
        self.rules[index], self.least[index] = refine(
            self.catalogue, self.rules[index], self.outcomes[index], self.signs[index], familiar
        )
        self.refined[index] = True
        self._count(np.array([index]))

    def _tested(self, index: int, merit: float) -> Pick | None:
        rule, outcome, sign = self.rules[index], int(self.outcomes[index]), int(self.signs[index])
        p_adjusted = self.layers.adjusted(
            worst_log_p(self.catalogue, rule, outcome, sign), int(self.lengths[index])
        )
        return Pick(rule, outcome, sign, p_adjusted, merit) if p_adjusted <= self.layers.alpha else None

    def _list(self, index: int, rivals: Ints) -> None:
        """Add a rule to the list, and count its overlap with the listed rules and the `rivals`."""
        self.listed.append(index)
        needed = np.array([*self.listed, *rivals])
        self.overlaps = np.pad(self.overlaps, ((0, 0), (0, 1)))
        self.overlaps[needed, -1] = self._overlap(needed, index)
        self.overlaps[index] = self.overlaps[self.listed, -1]

    def _count(self, indices: Ints) -> None:
        catalogue = self.catalogue
        counts = catalogue.count(self.rules[indices], np.array([0, *self.responses]))
        self.sizes[indices] = counts[:, 0]
        self.sums[indices] = (
            counts[:, 1:].sum(axis=1) - counts[:, 0] * catalogue.sizes[self.responses].sum() / catalogue.rows
        )
        own = counts[np.arange(len(indices)), 1 + np.searchsorted(self.responses, self.outcomes[indices])]
        self.overall[indices] = self.signs[indices] * group_z(
            own, counts[:, 0], catalogue.sizes[self.outcomes[indices]], catalogue.sizes[:1]
        )
        for position, other in enumerate(self.listed):
            self.overlaps[indices, position] = self._overlap(indices, other)

    def _overlap(self, indices: Ints, other: int) -> Ints:
        joined = np.column_stack([self.rules[indices], np.tile(self.rules[other, 1:], (len(indices), 1))])
        return self.catalogue.count(joined, self.rules[other, :1])[:, 0]

    def _merits(self, indices: Ints) -> Floats:
        """Each rule's strength, less what the listed rules already say; 0 if it adds too little."""
        columns = self.catalogue.column[self.rules]
        theirs = columns[self.listed]
        shared = (theirs[None, :, :, None] == columns[indices][:, None, None, :]).any(axis=3) & (theirs >= 0)
        is_part = (shared | (theirs < 0)).all(axis=2)
        retained = self._retained(indices, self._allowed_for(indices, shared, is_part))
        added, least = retained * self.overall[indices], self.least[indices].clip(0)
        merit = np.minimum(least, np.sqrt(least * added.clip(0))) * self._preference(indices)
        # Variety: a column counts for less each time it is used, and a combination after each other one.
        combination = self.lengths[indices] > 1
        repeats = (shared.sum(axis=2) * ~(is_part & combination[:, None])).sum(axis=1)
        merit *= _REPEAT_DISCOUNT ** (repeats + combination * np.count_nonzero(self.lengths[self.listed] > 1))
        slack = np.where(self.refined[indices], 0.5, 1.5)
        return np.where((retained >= _LEAST_RETAINED) & (added >= self.critical[indices] - slack), merit, 0.0)

    def _allowed_for(self, indices: Ints, shared: Mask, is_part: Mask) -> Mask:
        """`[rule, listed]`: the listed rules that each rule must add to. There are two exceptions.

        A combination has already earned its place against its own parts, so it may merely concentrate
        them, unless a listed combination shares a column with it. And the opposite end of a listed
        column answers only to the rules on that column alone.
        """
        listed, single = self.listed, self.lengths[indices] == 1
        same_way = self.signs[listed] == self.signs[indices, None]
        effects = np.abs(self.sums) / self.sizes.clip(1)
        sharper = ~(is_part & same_way & (effects[listed] >= effects[indices, None])).any(axis=1)
        concentrates = sharper & ~single & ~(shared.any(axis=2) & (self.lengths[listed] > 1)).any(axis=1)
        other_end = single & is_part.any(axis=1) & ~(is_part & same_way).any(axis=1)
        return np.asarray(
            np.where(other_end[:, None], is_part, ~(is_part & same_way & concentrates[:, None]))
        )

    def _preference(self, indices: Ints) -> Floats:
        """Favours short rules, and combinations that single out a minority.

        It also settles the tie between a group and its complement: a rise, unless that covers most rows.
        """
        share, lengths = self.sizes[indices] / self.catalogue.rows, self.lengths[indices]
        focus = np.where(lengths > 1, 1 - share / 2, 1 - 0.1 * (share - 0.2 * (self.signs[indices] > 0)))
        return np.asarray(focus * _LENGTH_DISCOUNT ** (lengths - 1))

    def _retained(self, indices: Ints, allowed_for: Mask) -> Floats:
        """The share of each rule's correlation with the response that the listed rules leave."""
        rows, listed = self.catalogue.rows, self.listed
        spread = (self.sizes[indices] * (1 - self.sizes[indices] / rows)).clip(1e-9)
        sums = self.signs[indices] * self.sums[indices]
        left_spread, left_sums = spread, sums
        if listed:
            gram = self.overlaps[listed] - np.outer(self.sizes[listed], self.sizes[listed]) / rows
            shared = (
                self.overlaps[indices] - np.outer(self.sizes[indices], self.sizes[listed]) / rows
            ) * allowed_for
            masked = gram * allowed_for[:, :, None] * allowed_for[:, None, :] + 1e-6 * np.eye(len(listed))
            weights = np.linalg.solve(masked, shared[:, :, None])[:, :, 0]
            left_spread = spread - (weights * shared).sum(axis=1)
            left_sums = sums - self.signs[indices] * (weights * self.sums[listed]).sum(axis=1)
        distinct = (left_spread > 0.02 * spread) & (sums > 0)
        return np.where(
            distinct, left_sums / np.sqrt(left_spread.clip(1e-9)) / (sums.clip(1e-9) / np.sqrt(spread)), 0.0
        )
