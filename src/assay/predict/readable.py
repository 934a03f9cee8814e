"""What trees and rule lists share: a `RuleSet` that is exactly the model."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from assay._estimator.supervised import Supervised
from assay._runtime.arrays import Floats, Ints
from assay.conditions.ruleset import RuleSet
from assay.data import Column, Kind, Matrix

# With fewer ones than this, a column may well be a count that has yet to reach 2.
_FEWEST_ONES = 10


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

    def _learn(self, X: Any) -> Matrix:
        """A column of the integers 0 and 1 is taken as no and yes, so that a rule says "is 0"."""
        matrix = super()._learn(X)
        self.columns_ = tuple(map(_as_flag, matrix.columns, matrix.values))
        return Matrix(self.columns_, matrix.values)

    def _fired(self, matrix: Matrix) -> Ints:
        """Each row's position in `rules_`."""
        return self.rules_.fired(matrix)


def _as_flag(column: Column, values: Floats) -> Column:
    """The column as a binary one, if it is a flag. Its codes are then its values."""
    if column.kind != Kind.NUMERIC or column.parsing.storage != "integer" or np.fmax.reduce(values) != 1:
        return column
    zeros, ones, gaps = map(np.count_nonzero, (values == 0, values == 1, np.isnan(values)))
    flag = zeros and ones >= _FEWEST_ONES and zeros + ones + gaps == len(values)
    return replace(column, kind=Kind.BINARY, levels=(0, 1)) if flag else column
