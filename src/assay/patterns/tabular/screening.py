"""Finding the rules worth testing. A screen may miss a rule; it cannot make a false one pass.

Every single condition and every pair of coarse conditions is scored. Pairs grow into triples: all of
them where the budget allows, otherwise the strongest.
"""

import math
from dataclasses import dataclass

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay.patterns.tabular.catalogue import AT_MOST, OVER, Catalogue
from assay.patterns.tabular.testing import Layers, group_z, weakest

# Budgets count work, never time, so that results do not depend on the machine.
_WORD_STEPS = 3_000_000_000
_MOST_CELLS = 4_000_000
_TRIPLES = 500_000
_SHORTLIST = 400
# A coarse cut can lose this much z, which moving the cut wins back.
_SLACK = 1.5


@dataclass(frozen=True, eq=False)
class Shortlist:
    """Rules padded to three conditions, with the outcome of each and its weakest z, signed."""

    rules: Ints
    outcomes: Ints
    scores: Floats

    @classmethod
    def joined(cls, parts: list["Shortlist"]) -> "Shortlist":
        """Several shortlists as one."""
        return cls(
            *(
                np.concatenate([getattr(part, name) for part in parts])
                for name in ("rules", "outcomes", "scores")
            )
        )

    def best(self, keys: Ints, most: int) -> "Shortlist":
        """The strongest rule for each distinct row of `keys`; the strongest `most` of those."""
        chosen = _best_of_each(keys, np.abs(self.scores), most)
        return Shortlist(self.rules[chosen], self.outcomes[chosen], self.scores[chosen])


class PairCounts:
    """The rows of every pair among the conditions that a budget allows. Positions index `conditions`."""

    def __init__(self, catalogue: Catalogue, searches: int, merit: Floats) -> None:
        self.catalogue = catalogue
        self.cells = int(
            min(_MOST_CELLS / math.sqrt(searches), _WORD_STEPS / (searches + 1) / catalogue.bits.shape[1])
        )
        most = max(30, math.isqrt(self.cells))
        coarse = catalogue.coarse(min(most, 500) if len(catalogue.bins.binnings) < 80 else most)
        self.conditions = np.sort(coarse[np.argsort(-merit[coarse], kind="stable")[:most]])
        self.rows = catalogue.count(self.conditions[:, None], self.conditions)
        self.sizes = catalogue.sizes[self.conditions]
        column, operator = catalogue.column[self.conditions], catalogue.operator[self.conditions]
        self.apart = column[:, None] != column
        self.fits = (
            self.apart
            | np.outer(operator == AT_MOST, operator == OVER)
            | np.outer(operator == OVER, operator == AT_MOST)
        )

    def parents(self, left: Ints, right: Ints, scores: Floats, keys: Ints) -> tuple[Ints, Ints]:
        """The pairs to grow: all if they are few, else the best of each kind and then the next best."""
        most = max(20, min(_TRIPLES, self.cells) // max(len(self.conditions), 1))
        if len(left) > most:
            leaders = _best_of_each(keys, scores, most * 3 // 4)
            followers = np.setdiff1d(_top(scores, most), leaders)
            chosen = np.concatenate([leaders, followers[_top(scores[followers], most - len(leaders))]])
            left, right = left[chosen], right[chosen]
        return left, right


def screen_drivers(catalogue: Catalogue, layers: Layers) -> Shortlist:
    """Promising rules of up to three conditions for each outcome: the best of each shape."""
    singles = catalogue.usable
    hits = np.zeros((len(catalogue.column), len(catalogue.outcomes)), np.int64)
    hits[singles] = catalogue.count(singles[:, None], catalogue.outcomes)
    scores = group_z(
        hits, catalogue.sizes[: len(hits), None], catalogue.sizes[catalogue.outcomes], catalogue.sizes[:1]
    )
    scores[np.setdiff1d(np.arange(len(hits)), singles)] = 0
    # A large condition with no effect of its own may still be half of an interaction.
    merit = np.abs(scores).max(axis=1) + 2 * np.sqrt(catalogue.sizes[: len(hits)] / catalogue.rows).clip(
        max=0.5
    )
    pairs = PairCounts(catalogue, len(catalogue.outcomes), merit)
    parts = []
    for position, outcome in enumerate(catalogue.outcomes.tolist()):
        found = [
            (singles[:, None], scores[singles, position]),
            *_combinations(pairs, outcome, hits[:, position], layers),
        ]
        for rules, strength in found:
            kept = np.abs(strength) >= layers.critical_z(rules.shape[1]) - _SLACK
            padded = np.pad(rules[kept], ((0, 0), (0, 3 - rules.shape[1])))
            part = Shortlist(padded, np.full(len(padded), outcome), strength[kept])
            parts.append(part.best(shapes(catalogue, part), _SHORTLIST))
    return Shortlist.joined(parts)


def shapes(catalogue: Catalogue, shortlist: Shortlist) -> Ints:
    """What each rule says apart from where it cuts: its families, and the direction of its effect."""
    return np.column_stack([np.sort(catalogue.family[shortlist.rules], axis=1), shortlist.scores > 0])


def _combinations(
    pairs: PairCounts, outcome: int, single_hits: Ints, layers: Layers
) -> list[tuple[Ints, Floats]]:
    catalogue, conditions = pairs.catalogue, pairs.conditions
    hits = catalogue.count(np.column_stack([conditions, np.full_like(conditions, outcome)]), conditions)
    within = group_z(
        hits, pairs.rows, single_hits[conditions, None], pairs.sizes[:, None], 1.0 * (len(conditions) > 100)
    )
    left, right = np.nonzero(np.triu(pairs.fits & (pairs.rows > 0), 1))
    pair_scores = weakest(within[left, right], within[right, left])
    doubles = conditions[np.column_stack([left, right])]
    first, second = pairs.parents(
        left, right, np.abs(pair_scores), np.column_stack([catalogue.family[doubles], pair_scores > 0])
    )

    parents = conditions[np.column_stack([first, second])]
    triple_rows = catalogue.count(parents, conditions)
    triple_hits = catalogue.count(np.column_stack([parents, np.full(len(parents), outcome)]), conditions)
    floor = layers.critical_z(3) - _SLACK
    growth = group_z(
        triple_hits, triple_rows, hits[first, second, None], pairs.rows[first, second, None], floor
    )
    parent, third = np.nonzero((np.abs(growth) >= floor) & pairs.fits[first] & pairs.fits[second])
    counts = triple_hits[parent, third], triple_rows[parent, third]
    others = (
        group_z(*counts, hits[one[parent], third], pairs.rows[one[parent], third], floor)
        for one in (first, second)
    )
    return [
        (doubles, pair_scores),
        (np.column_stack([parents[parent], conditions[third]]), weakest(growth[parent, third], *others)),
    ]


def screen_associations(catalogue: Catalogue, layers: Layers) -> Shortlist:
    """Promising rules of one or two conditions that raise the rate of a condition on another column."""
    share = catalogue.sizes[: len(catalogue.column)] / catalogue.rows
    pairs = PairCounts(catalogue, 1, np.minimum(share, 1 - share))
    conditions, sizes = pairs.conditions, pairs.sizes
    scores = group_z(pairs.rows, sizes[:, None], sizes, catalogue.sizes[:1], 1.0 * (len(conditions) > 100))
    cause, effect = np.nonzero(pairs.apart)
    strength = scores[cause, effect]
    # Of the two directions of a pair, the one from the smaller group has the higher confidence.
    kept = ((sizes[cause] < sizes[effect]) | ((sizes[cause] == sizes[effect]) & (cause < effect))) & (
        strength >= layers.critical_z(1) - _SLACK
    )
    found = [
        Shortlist(
            np.pad(conditions[cause[kept], None], ((0, 0), (0, 2))), conditions[effect[kept]], strength[kept]
        )
    ]

    first, outcome = pairs.parents(
        cause, effect, strength, catalogue.family[conditions[np.column_stack([cause, effect])]]
    )
    hits = catalogue.count(conditions[np.column_stack([first, outcome])], conditions)
    floor = layers.critical_z(2) - _SLACK
    growth = group_z(hits, pairs.rows[first], pairs.rows[first, outcome, None], sizes[first, None], floor)
    parent, second = np.nonzero((growth >= floor) & pairs.apart[first] & pairs.apart[outcome])
    first, outcome = first[parent], outcome[parent]
    other = group_z(
        hits[parent, second], pairs.rows[first, second], pairs.rows[second, outcome], sizes[second], floor
    )
    kept = other >= floor
    rules = np.pad(conditions[np.column_stack([first, second])[kept]], ((0, 0), (0, 1)))
    found.append(Shortlist(rules, conditions[outcome[kept]], np.minimum(growth[parent, second], other)[kept]))
    keys = (np.sort(catalogue.column[np.column_stack([part.rules, part.outcomes])], axis=1) for part in found)
    return Shortlist.joined([part.best(key, 5 * _SHORTLIST) for part, key in zip(found, keys, strict=True)])


def _top(scores: Floats, most: int) -> Ints:
    """The positions of the `most` highest scores, highest first; ties go to the earlier position."""
    contenders = np.arange(len(scores))
    if len(scores) > most > 0:
        contenders = np.flatnonzero(scores >= np.partition(scores, -most)[-most])
    return contenders[np.argsort(-scores[contenders], kind="stable")[:most]]


def _best_of_each(keys: Ints, scores: Floats, most: int) -> Ints:
    ranked = _top(scores, 200 * most)
    packed = np.zeros(len(ranked), np.int64)
    for column in keys[ranked].T:
        packed = np.unique(packed * (column.max(initial=0) + 2) + column + 1, return_inverse=True)[1]
    return ranked[np.sort(np.unique(packed, return_index=True)[1])[:most]]
