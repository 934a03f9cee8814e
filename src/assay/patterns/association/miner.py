"""From baskets to a table of rules, by the classical route or the tested one."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats, Ints, Mask
from assay._runtime.ragged import Ragged, taken
from assay.data.baskets import Baskets
from assay.patterns.association.classical import Candidates, Group, confident_rules, expected_counts
from assay.patterns.association.lattice import Lattice
from assay.patterns.association.negative import aversions
from assay.patterns.association.shortlist import margins
from assay.patterns.association.significant import Space, significant_rules
from assay.patterns.association.sizes import Strata
from assay.patterns.association.table import Side, rule_table
from assay.patterns.budget import Budget
from assay.patterns.frequent.scope import AnyBaskets, AnyScope
from assay.patterns.frequent.search import search
from assay.patterns.levels import Level, Levels
from assay.patterns.selection import Answer
from assay.patterns.thresholds import Lengths


@dataclass(frozen=True)
class Miner:
    """One request for rules. The scope's required item, if it has one, is the consequent."""

    baskets: AnyBaskets
    scope: AnyScope
    min_confidence: Fraction
    max_length: int
    max_consequent: int
    n_jobs: int | None
    by_size: bool

    @cached_property
    def strata(self) -> Strata:
        return Strata(self.baskets, self.n_jobs, self.by_size)

    @property
    def then(self) -> int | None:
        return int(self.scope.required[0]) if len(self.scope.required) else None

    def itemsets(self, min_count: int, limit: int) -> Answer:
        return search(self.scope, "all", Lengths(1, self.max_length), min_count, limit, self.n_jobs)

    def candidates(self, min_count: int, limit: int) -> Candidates:
        """The rules over the thresholds. Raises OverBudget past `limit` itemsets, or as many rules."""
        itemsets = self.itemsets(min_count, limit).expand(self.n_jobs)
        if self.then is not None:
            itemsets = self._with_antecedents(itemsets)
        lattice = Lattice(itemsets, len(self.baskets), len(self.baskets.vocabulary))
        return confident_rules(
            lattice, self.min_confidence, self.max_consequent, self.then, Budget(limit), self.n_jobs
        )

    def table(self, lattice: Lattice, groups: list[Group], logs: Floats | None = None) -> pl.DataFrame:
        """The rules of each group in turn."""
        sides = [group.sides(lattice) for group in groups]
        counts = np.concatenate([np.empty(0, np.int64), *(group.counts(lattice) for group in groups)])
        by_size = self.by_size and np.count_nonzero(self.baskets.size_counts) > 1
        expected = expected_counts(lattice, groups, self.strata) if by_size else None
        left, right = (self._side([pair[n] for pair in sides]) for n in (0, 1))
        p_adjusted = None if logs is None else np.exp(logs)
        return rule_table(left, right, counts, lattice.size, expected, p_adjusted, n_jobs=self.n_jobs)

    def shortlist(self, candidates: Candidates, space: Space, alpha: float) -> tuple[pl.DataFrame, int]:
        """The significant rules that each add something, strongest first, and how many others passed."""
        lattice = candidates.lattice
        passed = significant_rules(candidates, self.strata, space, alpha, self.n_jobs)
        best = [_most_confident(lattice, group, logs) for group, logs in passed]
        logs = np.concatenate([np.empty(0), *(logs for _, logs in best)])
        table = self.table(lattice, [group for group, _ in best], logs)
        unions = Levels.of(lattice.levels[sum(group.lengths)].where(group.unions) for group, _ in best)
        # Rounding keeps the order of equal rules from turning on the last bit of a logarithm.
        order = np.argsort(logs.round(6), kind="stable")
        kept = self._adding(taken(unions.ragged(), order))
        return table[order[kept]], sum(len(logs) for _, logs in passed) - int(kept.sum())

    def avoiding(self, items: Ints, space: Space, alpha: float) -> pl.DataFrame:
        """The significant negative rules among `items`, strongest first."""
        pairs, counts, expected, logs = aversions(self.baskets, items, self.then, self.strata, space, alpha)
        left, right = (self._side([Level(item[:, None], self.baskets.counts[item])]) for item in pairs.T)
        table = rule_table(left, right, counts, len(self.baskets), expected, np.exp(logs), negative=True)
        return table[np.argsort(logs.round(6), kind="stable")]

    def _adding(self, itemsets: Ragged) -> Mask:
        if isinstance(self.baskets, Baskets):
            return margins(itemsets, self.baskets.rows, len(self.baskets.vocabulary)) >= 0
        return self.baskets.adding(itemsets)

    def _side(self, parts: list[Level]) -> Side:
        levels = Levels.of(parts)
        return Side(levels.lists(self.baskets.vocabulary, self.n_jobs), levels.counts())

    def _with_antecedents(self, itemsets: Levels) -> Levels:
        """Add each itemset's antecedent, counted in all baskets."""
        levels = list(itemsets.levels)
        for place, (table, _) in enumerate(levels[1:]):
            rest = table[table != self.then].reshape(len(table), -1)
            counts = [self.strata.tally.in_all(rest[chunk]) for chunk in self.strata.chunks(len(rest), 1)]
            levels[place] = Level(
                np.vstack([levels[place].table, rest]), np.concatenate([levels[place].counts, *counts])
            )
        return Levels.of(levels)


def _most_confident(lattice: Lattice, group: Group, logs: Floats) -> tuple[Group, Floats]:
    """One rule for each itemset: the direction with the rarest antecedent."""
    order = np.lexsort([lattice.levels[group.lengths[0]].counts[group.antecedents], group.unions])
    first = order[np.diff(group.unions[order], prepend=-1) != 0]
    return group.where(first), logs[first]
