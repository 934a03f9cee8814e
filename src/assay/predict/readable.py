"""What trees and rule lists share: a `RuleSet` that is exactly the model."""

from typing import Any

import polars as pl

from assay._estimator.supervised import Supervised
from assay._runtime.arrays import Ints
from assay.conditions.ruleset import RuleSet
from assay.data import Matrix


class Readable(Supervised):
    """A model whose every prediction is that of one decision in `rules_`."""

    rules_: RuleSet

    def __str__(self) -> str:
        return repr(self.rules_) if hasattr(self, "columns_") else repr(self)

    def reasons(self, X: Any) -> pl.Series:
        """For each row, the rule that decides it, in words."""
        fired = self._fired(self._encode(X))
        words = [str(one.rule) if one.rule else "no rule applies" for one in self.rules_]
        return pl.Series("reason", words).gather(fired)

    def to_polars(self) -> pl.DataFrame:
        """One row for each rule or leaf."""
        return self.rules_.to_polars()

    def _fired(self, matrix: Matrix) -> Ints:
        """Each row's position in `rules_`."""
        return self.rules_.fired(matrix)
