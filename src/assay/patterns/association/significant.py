"""Which rules survive a test (Webb, 2007 and 2008), adjusted for basket size.

Each item of the antecedent must raise the chance of the consequent among the baskets that hold the
others, comparing only baskets of one size; the worst p-value counts. Alpha is split evenly among rule
lengths, and then among every rule of a length that the frequent items could form.
"""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from assay._runtime.arrays import Floats, Int32s, Ints
from assay._runtime.blocks import run_blocks
from assay.measures.stratified import Tables, log_stratified_fisher, mantel_haenszel_z
from assay.patterns.association.classical import Candidates, Group
from assay.patterns.association.sizes import Strata, Wanted

# The normal tail errs either way for skewed counts, so the screen lets through more than could pass.
_SCREEN = 0.6
_CELLS_PER_BLOCK = 50_000


@dataclass(frozen=True)
class Space:
    """Every rule of up to `max_length` of `items` items. `kinds` of rule share alpha."""

    items: int
    max_length: int
    fixed_consequent: bool
    kinds: int = 1

    def rules(self, length: int) -> int:
        """How many rules of this length there are. The two directions of a pair are one test."""
        if self.fixed_consequent:
            return math.comb(max(self.items - 1, 0), length - 1)
        return math.comb(self.items, length) * (length if length > 2 else 1)

    @property
    def lengths(self) -> range:
        return range(2, min(self.max_length, self.items) + 1)

    def log_penalty(self, length: int) -> float:
        """The log of the factor by which a p-value of this length is adjusted."""
        return math.log(self.rules(length) * len(self.lengths) * self.kinds)


def significant_rules(
    candidates: Candidates, strata: Strata, space: Space, alpha: float, n_jobs: int | None
) -> list[tuple[Group, Floats]]:
    """For each length, the rules that pass and the logs of their adjusted p-values."""
    passed = []
    for group in candidates.groups:
        group, parts, rests = _productive(candidates, group)
        penalty = space.log_penalty(sum(group.lengths))
        logs = np.zeros(len(parts))
        for chunk in strata.chunks(len(parts), 2 * sum(group.lengths)):
            counts, tests = _counted(candidates, group.where(chunk), parts[chunk], rests[chunk], strata)
            logs[chunk] = _worst_logs(counts, tests, math.log(alpha) - penalty, n_jobs)
        kept = logs + penalty <= math.log(alpha)
        passed.append((group.where(kept), logs[kept] + penalty))
    return passed


def screened_logs(tables: list[Tables], log_critical: float) -> Floats:
    """For each row, the worst log p-value over `tables`, or 0 if the normal approximation rules it out."""
    critical = -NormalDist().inv_cdf(max(math.exp(log_critical), 1e-300))
    hopeful = np.all([mantel_haenszel_z(table) >= _SCREEN * critical for table in tables], axis=0)
    logs = np.where(hopeful, -np.inf, 0.0)
    for table in tables:
        alive = logs <= log_critical
        logs[alive] = np.maximum(
            logs[alive], log_stratified_fisher(Tables(*(counts[alive] for counts in table)))
        )
    return logs


def _productive(candidates: Candidates, group: Group) -> tuple[Group, Int32s, Int32s]:
    """The rules more confident than the base rate and than without any one item of the antecedent.

    With them, for each such item: the row of the union without it, and of the antecedent without it.
    """
    lattice, length = candidates.lattice, sum(group.lengths)
    subsets = candidates.subsets[length][group.unions]
    parts = subsets[subsets != group.antecedents[:, None]].reshape(-1, length - 1)
    rests = candidates.subsets[length - 1][group.antecedents]
    both, left = group.counts(lattice), lattice.levels[length - 1].counts[group.antecedents]
    with_less, less = lattice.levels[length - 1].counts[parts], lattice.levels[length - 2].counts[rests]
    kept = (both[:, None] * less > left[:, None] * with_less).all(axis=1)
    kept &= both * lattice.size > left * lattice.levels[1].counts[group.consequents]
    return group.where(kept), parts[kept], rests[kept]


def _counted(
    candidates: Candidates, group: Group, parts: Int32s, rests: Int32s, strata: Strata
) -> tuple[Int32s, Ints]:
    """Counts by size, and for each rule and item the rows of its table's four counts among them."""
    whole, shorter, shortest = (candidates.lattice.levels[sum(group.lengths) - n].table for n in range(3))
    wanted: list[Wanted] = [
        (whole, group.unions),
        (shorter, np.column_stack([group.antecedents, parts])),
        (shortest, rests),
    ]
    counts, (hits, middle, all_rows) = strata.counts(wanted)
    return counts, np.stack(
        np.broadcast_arrays(hits[:, None], middle[:, :1], middle[:, 1:], all_rows), axis=2
    )


def _worst_logs(counts: Int32s, tests: Ints, log_critical: float, n_jobs: int | None) -> Floats:
    def test(block: Ints) -> Floats:
        return screened_logs(
            [Tables(*(counts[rows] for rows in item)) for item in block.transpose(1, 2, 0)], log_critical
        )

    step = min(2_000, _CELLS_PER_BLOCK // counts.shape[1] + 1)
    blocks = [tests[start : start + step] for start in range(0, len(tests), step)]
    return np.concatenate(run_blocks(test, blocks, n_jobs=n_jobs, label="testing rules"))
