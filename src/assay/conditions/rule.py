"""A conjunction of conditions."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from assay._runtime.arrays import Mask
from assay.conditions.condition import Condition
from assay.conditions.contains import Contains, phrase_of
from assay.conditions.sql import STANDARD, Spelling
from assay.data.matrix import Matrix


@dataclass(frozen=True)
class Rule:
    """The rows that meet every condition. With no condition, that is all rows."""

    conditions: tuple[Condition, ...] = ()

    def __iter__(self) -> Iterator[Condition]:
        return iter(self.conditions)

    def __len__(self) -> int:
        return len(self.conditions)

    def __str__(self) -> str:
        return " and ".join(f"{name} {words}" for name, words in self.phrases) or "any row"

    @property
    def columns(self) -> list[str]:
        """The names of the columns that the rule tests, each once."""
        return list(dict.fromkeys(condition.column.name for condition in self))

    @property
    def clauses(self) -> list[tuple[str, str]]:
        """Each column's name, with what the rule says of it. Two bounds make one clause."""
        lower_first = sorted(self, key=lambda condition: condition.operator != ">")
        return [
            (
                name,
                " but ".join(
                    condition.predicate for condition in lower_first if condition.column.name == name
                ),
            )
            for name in self.columns
        ]

    @property
    def phrases(self) -> list[tuple[str, str]]:
        """Each column's name, with the words that follow it. Two bounds, or several words, make one."""
        return [(name, _phrase([one for one in self if one.column.name == name])) for name in self.columns]

    def mask(self, matrix: Matrix) -> Mask:
        """Which rows of an encoded table meet the rule."""
        met = np.ones(matrix.rows, np.bool_)
        for condition in self:
            met &= condition.mask(matrix)
        return met

    def to_polars(self) -> pl.Expr:
        """The rule as an expression for `DataFrame.filter`."""
        return pl.all_horizontal(True, *(condition.to_polars() for condition in self))

    def to_sql(self, spelling: Spelling = STANDARD) -> str:
        """The rule as the body of a WHERE clause."""
        return " AND ".join(condition.to_sql(spelling) for condition in self) or "TRUE"


def _phrase(conditions: list[Condition]) -> str:
    if texts := [one for one in conditions if isinstance(one, Contains)]:
        # Labels have words too, and their gaps are plain conditions.
        gaps = [Contains(texts[0].column, one.operator) for one in conditions if one not in texts]
        return phrase_of(texts + gaps)
    lower_first = sorted(conditions, key=lambda condition: condition.operator != ">")
    return "is " + " but ".join(condition.predicate for condition in lower_first)
