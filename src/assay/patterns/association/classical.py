"""Every rule over the thresholds: ap-genrules (Agrawal and Srikant, 1994).

Moving an item from the antecedent to the consequent never raises confidence, so only confident rules
are given longer consequents.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Floats, Int32s, Ints, Mask
from assay._runtime.effort import run_sized
from assay.patterns.association.lattice import Lattice
from assay.patterns.association.sizes import Strata
from assay.patterns.budget import Budget
from assay.patterns.levels import Level
from assay.patterns.thresholds import least_hits


class Group(NamedTuple):
    """Rules of one shape, as rows of the lattice's levels: the two sides, and their union."""

    lengths: tuple[int, int]
    antecedents: Int32s
    consequents: Int32s
    unions: Ints

    def where(self, kept: Mask | Ints | slice) -> "Group":
        return Group(self.lengths, self.antecedents[kept], self.consequents[kept], self.unions[kept])

    def sides(self, lattice: Lattice) -> tuple[Level, Level]:
        left, right = (lattice.levels[length] for length in self.lengths)
        return left.where(self.antecedents), right.where(self.consequents)

    def counts(self, lattice: Lattice) -> Ints:
        return lattice.levels[sum(self.lengths)].counts[self.unions]


@dataclass(frozen=True)
class Candidates:
    """The rules over the thresholds, and for each length the lattice's `subsets`."""

    lattice: Lattice
    groups: list[Group]
    subsets: list[Int32s]

    def __len__(self) -> int:
        return sum(len(group.unions) for group in self.groups)


def confident_rules(
    lattice: Lattice,
    min_confidence: Fraction,
    max_consequent: int,
    then: int | None,
    budget: Budget,
    n_jobs: int | None,
) -> Candidates:
    """The lattice's rules that reach `min_confidence`; if `then` is given, those that end in it."""
    cells = sum(level.table.size for level in lattice.levels)
    subsets = [
        np.empty((1, 0), np.int32),
        *run_sized(lattice.subsets, range(1, len(lattice.levels)), cells, n_jobs),
    ]
    needed = [least_hits(level.counts, min_confidence) for level in lattice.levels]

    def of_length(length: int) -> list[Group]:
        groups = [_with_one_consequent(lattice, length, subsets[length], needed[length - 1], then)]
        budget.spend(len(groups[-1].unions))
        while groups[-1].lengths[0] > 1 and len(groups) < max_consequent and then is None:
            left = groups[-1].lengths[0]
            groups.append(_with_one_more(lattice, groups[-1], subsets[left], needed[left - 1]))
            budget.spend(len(groups[-1].unions))
        return groups

    found = run_sized(of_length, range(2, len(lattice.levels)), cells, n_jobs, "making rules")
    return Candidates(lattice, [group for groups in found for group in groups if len(group.unions)], subsets)


def _with_one_consequent(
    lattice: Lattice, length: int, subsets: Int32s, needed: Ints, then: int | None
) -> Group:
    table, counts = lattice.levels[length]
    confident = counts[:, None] >= needed[subsets]
    cells = np.flatnonzero(confident if then is None else confident & (table == then))
    consequents = lattice.find(table.ravel()[cells, None])
    return Group((length - 1, 1), subsets.ravel()[cells], consequents, cells // length)


def _with_one_more(lattice: Lattice, group: Group, subsets: Int32s, needed: Ints) -> Group:
    """Move over each item that sorts after the whole consequent, so that no rule is made twice."""
    (left, _), (right, _) = group.sides(lattice)
    shorter = subsets[group.antecedents]
    rules, places = np.nonzero((left > right[:, -1:]) & (group.counts(lattice)[:, None] >= needed[shorter]))
    consequents = lattice.find(np.column_stack([right[rules], left[rules, places]]))
    return Group(
        (left.shape[1] - 1, right.shape[1] + 1), shorter[rules, places], consequents, group.unions[rules]
    )


def expected_counts(lattice: Lattice, groups: list[Group], strata: Strata) -> Floats:
    """For the rules of each group in turn, the count expected from basket size."""
    pieces = [np.empty(0)]
    for batch in _batches(groups, strata):
        wanted = [(lattice.levels[group.lengths[0]].table, group.antecedents) for group in batch]
        wanted += [(lattice.levels[group.lengths[1]].table, group.consequents) for group in batch]
        counts, places = strata.counts(wanted)
        pieces.append(
            strata.expected(
                counts, np.concatenate(places[: len(batch)]), np.concatenate(places[len(batch) :])
            )
        )
    return np.concatenate(pieces)


def _batches(groups: list[Group], strata: Strata) -> Iterator[list[Group]]:
    """Pieces of several groups together, since each count of a batch is a pass over the baskets."""
    starts = np.cumsum([0, *(len(group.unions) for group in groups)])
    for chunk in strata.chunks(starts[-1], 2):
        bounds = np.clip(np.array([[chunk.start], [chunk.stop]]) - starts[:-1], 0, None)
        yield [group.where(slice(start, stop)) for group, start, stop in zip(groups, *bounds, strict=True)]
