"""Measures of a rule's interest (Tan, Kumar and Srivastava, 2004), for many rules at once."""

from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Floats


class RuleCounts(NamedTuple):
    """The baskets that hold both sides of each rule, its antecedent, its consequent, and anything."""

    both: Floats
    antecedent: Floats
    consequent: Floats
    size: float

    def support(self) -> Floats:
        return self.both / self.size

    def confidence(self) -> Floats:
        return self.both / self.antecedent

    def lift(self) -> Floats:
        return self.both * self.size / (self.antecedent * self.consequent)

    def leverage(self) -> Floats:
        return (self.both * self.size - self.antecedent * self.consequent) / self.size**2

    def conviction(self) -> Floats:
        """Infinite for a rule that never fails; NaN if every basket holds the consequent."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return (
                self.antecedent * (self.size - self.consequent) / (self.size * (self.antecedent - self.both))
            )

    def jaccard(self) -> Floats:
        return self.both / (self.antecedent + self.consequent - self.both)

    def kulczynski(self) -> Floats:
        return (self.both / self.antecedent + self.both / self.consequent) / 2
