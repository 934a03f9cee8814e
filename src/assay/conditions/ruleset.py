"""Rules that decide: the readable form of a tree, a rule list or any model like them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints
from assay._runtime.words import percent, printable, rounded
from assay.conditions.condition import spell
from assay.conditions.rule import Rule
from assay.conditions.scoring import select
from assay.data.column import Value
from assay.data.matrix import Matrix


@dataclass(frozen=True)
class Decision:
    """A rule and its prediction. It decided `rows` training rows (by weight), and `right` of them rightly.

    `right` is None where the prediction is a number.
    """

    rule: Rule
    prediction: Value
    rows: float
    right: float | None = None

    @property
    def accuracy(self) -> float | None:
        """The share of its training rows that the rule got right."""
        return self.right / self.rows if self.right is not None and self.rows else None

    @property
    def outcome(self) -> str:
        """The prediction in words."""
        return rounded(float(self.prediction), 4) if self.right is None else spell(self.prediction)  # type: ignore[arg-type]

    @property
    def record(self) -> str:
        """Coverage and accuracy in words."""
        size = f"{rounded(self.rows)} {'row' if self.rows == 1 else 'rows'}"
        return size if self.accuracy is None else f"{size}, {percent(self.accuracy)} right"


@dataclass(frozen=True, repr=False)
class RuleSet:
    """Decisions in order. A row gets the first that it meets, and every row meets one."""

    target: str
    decisions: tuple[Decision, ...]

    def __iter__(self) -> Iterator[Decision]:
        return iter(self.decisions)

    def __len__(self) -> int:
        return len(self.decisions)

    def __repr__(self) -> str:
        return "\n".join(
            printable(
                f"{number}. {f'If {one.rule}, then' if one.rule else 'Otherwise'} "
                f"{self.target} is {one.outcome} ({one.record})."
            )
            for number, one in enumerate(self, 1)
        )

    def fired(self, matrix: Matrix) -> Ints:
        """The position of the decision that each row gets."""
        positions = np.full(matrix.rows, len(self) - 1)
        for position in reversed(range(len(self) - 1)):
            positions[self.decisions[position].rule.mask(matrix)] = position
        return positions

    def to_sql(self, dialect: str = "duckdb", table: str = "data") -> str:
        """A SELECT that adds `prediction` to a table, for "duckdb", "sqlite" or "postgres"."""
        return select([(one.rule, one.prediction) for one in self], dialect, table)

    def to_polars(self) -> pl.DataFrame:
        """One row for each decision."""
        return pl.DataFrame(
            {
                "rule": [str(one.rule) for one in self],
                "where": [one.rule.to_sql() for one in self],
                "prediction": [one.prediction for one in self],
                "rows": [float(one.rows) for one in self],
                "accuracy": pl.Series([one.accuracy for one in self], dtype=pl.Float64),
            }
        )
