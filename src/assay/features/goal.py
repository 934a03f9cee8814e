"""The target, as the scores and tests of columns take it."""

from dataclasses import dataclass

import numpy as np

from assay._runtime.arrays import Bytes, Floats, Ints
from assay.features.coded import MOST_LEVELS, in_parts

_MOST_RESPONSES = 30


@dataclass(frozen=True, eq=False)
class Goal:
    """An amount for each row if `numeric`, and otherwise its class, counted from 0. No row lacks one."""

    values: Floats
    numeric: bool

    @classmethod
    def of(cls, values: Floats, numeric: bool) -> "Goal":
        """The goal of some amounts, or of any codes of classes."""
        return cls(
            values if numeric else np.searchsorted(np.unique(values), values).astype(np.float64), numeric
        )

    @property
    def ordered(self) -> bool:
        """Whether "more" has a meaning: for an amount, and for one of two classes."""
        return self.numeric or self.values.max() <= 1

    def take(self, rows: Ints) -> "Goal":
        """The goal of some rows."""
        return Goal(self.values[rows], self.numeric)

    def bands(self, parts: int) -> Bytes:
        """Each row's class, or which of up to `parts` equal parts its amount lies in."""
        if self.numeric:
            return in_parts(self.values, parts)[0]
        return np.minimum(self.values, MOST_LEVELS).astype(np.uint8)

    def responses(self) -> Floats:
        """`responses[output, row]` for least squares: the amount, or an indicator of each common class."""
        if self.ordered:
            centred = (self.values - self.values.mean())[None]
        else:
            commonest = np.argsort(-np.bincount(self.values.astype(np.int64)), kind="stable")[
                :_MOST_RESPONSES
            ]
            indicators = self.values == commonest[:, None]
            centred = indicators - indicators.mean(axis=1, keepdims=True)
        centred /= np.abs(centred).max() or 1.0
        return np.asarray(centred / (np.sqrt((centred**2).mean(axis=1).sum()) or 1.0))
