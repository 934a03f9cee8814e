"""Columns worked out from others."""

from dataclasses import dataclass, field

import polars as pl

from assay.data.names import unpatterned
from assay.prepare.expressions import columns_in, evaluate
from assay.prepare.steps.base import Step


@dataclass(frozen=True)
class Derive(Step):
    """An SQL expression by the name of its column. Each may use those before it, or replace a column."""

    name = "derive"
    expressions: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for sql in self.expressions.values():
            columns_in(sql)

    @property
    def reads(self) -> list[str]:
        """The columns that the expressions use, and do not make."""
        made = list(self.expressions)
        used = (columns_in(sql) for sql in self.expressions.values())
        return [name for at, names in enumerate(used) for name in names if name not in made[:at]]

    def apply(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The table with the new columns at its end."""
        for name, sql in self.expressions.items():
            frame = frame.with_columns(evaluate(sql, frame).alias(unpatterned(name)))
        return frame
