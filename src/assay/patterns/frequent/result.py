"""The result of `itemsets`."""

from dataclasses import dataclass
from typing import ClassVar

import polars as pl

from assay.patterns.levels import Levels
from assay.patterns.result import FrequentPatterns, in_words


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Itemsets(FrequentPatterns):
    """Itemsets, with the columns `items`, `count` and `support`."""

    counted_candidates: Levels | None = None
    n_jobs: int | None = None
    column: ClassVar[str] = "items"
    noun: ClassVar[str] = "itemset"

    @property
    def candidates(self) -> list[pl.DataFrame]:
        """Apriori's candidates at each level, with a column `frequent`. Other algorithms have none."""
        levels = self.counted_candidates.levels if self.counted_candidates else ()
        frames = (self._frame(Levels((level,))) for level in levels)
        return [frame.with_columns(frequent=pl.col("count") >= self.min_count) for frame in frames]

    def _named(self, levels: Levels) -> pl.Series:
        return levels.lists(self.vocabulary, self.n_jobs)

    def _worded(self) -> pl.Expr:
        return in_words(pl.col("items"))
