"""Measures of a rule's interest (Tan, Kumar and Srivastava, 2004), for many rules at once."""

from typing import NamedTuple

import polars as pl


class RuleCounts(NamedTuple):
    """The baskets that hold both sides of each rule, its antecedent, its consequent, and anything."""

    both: pl.Expr
    antecedent: pl.Expr
    consequent: pl.Expr
    size: int

    def support(self) -> pl.Expr:
        return share_of(self.both, self.size)

    def confidence(self) -> pl.Expr:
        return self.both / self.antecedent

    def independent(self) -> pl.Expr:
        """The count that independent sides would have."""
        return share_of(self.antecedent * self.consequent, self.size)

    def lift(self) -> pl.Expr:
        return self.both * self.size / (self.antecedent * self.consequent)

    def leverage(self) -> pl.Expr:
        return (self.both * self.size - self.antecedent * self.consequent) / float(self.size) ** 2

    def conviction(self) -> pl.Expr:
        """Infinite for a rule that never fails; null if every basket holds the consequent."""
        failures = self.antecedent - self.both
        return (self.antecedent * (self.size - self.consequent) / (self.size * failures)).fill_nan(None)

    def jaccard(self) -> pl.Expr:
        return self.both / (self.antecedent + self.consequent - self.both)

    def kulczynski(self) -> pl.Expr:
        return (self.both / self.antecedent + self.both / self.consequent) / 2


def share_of(counts: pl.Expr, size: int) -> pl.Expr:
    """Counts over `size`, correctly rounded."""
    # Given a constant, Polars multiplies by its inverse, and 3 / 5 becomes 0.6000000000000001.
    return counts / (counts * 0 + size)
