"""A tested statement about some rows. Reports render findings and compute nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, overload

import polars as pl

from assay._runtime.words import counted, percent, printable, rounded
from assay.conditions.condition import Condition
from assay.conditions.rule import Rule


@dataclass(frozen=True, repr=False)
class Finding:
    """Among the `rows` rows that meet `rule`, `outcome` has the rate `value`, against `baseline` in all.

    For a numeric target, `outcome` is that the target is present, `hits` is None, and `value` and
    `baseline` are the `statistic`. `interval` is the 95% interval of `value`, not adjusted for the search.
    """

    kind: Literal["driver", "association", "segment"]
    rule: Rule
    outcome: Condition
    rows: int
    hits: int | None
    value: float
    baseline: float
    interval: tuple[float, float]
    p_adjusted: float
    statistic: Literal["rate", "mean", "median"] = "rate"

    @property
    def columns(self) -> list[str]:
        """The columns that the finding is about, apart from the target."""
        return self.rule.columns + [self.outcome.column.name] * (self.kind == "association")

    @property
    def where(self) -> str:
        """SQL that selects the finding's rows; for a driver, among those whose target is not null."""
        target = self.outcome.column
        hidden_gaps = self.kind == "driver" and target.placeholders
        return Rule(
            (*self.rule, Condition(target, "present")) if hidden_gaps else self.rule.conditions
        ).to_sql()

    @property
    def figures(self) -> tuple[str, str]:
        """`value` and `baseline` in words, with enough digits to tell them apart."""
        for digits in range(3, 12):
            value, baseline = (self.spell(number, digits) for number in (self.value, self.baseline))
            if value != baseline:
                break
        return value, baseline

    def spell(self, number: float, digits: int = 3) -> str:
        """A rate or a mean, as this finding's are written."""
        if self.hits is None:
            return rounded(number, digits)
        return percent(number) if digits == 3 else f"{number:.{digits - 3}%}"

    @property
    def text(self) -> str:
        """The finding as a sentence. It describes, and claims no cause."""
        return f"Where {self.rule}, {self.claim}."

    @property
    def claim(self) -> str:
        """What is said of the rows."""
        value, baseline = self.figures
        if self.hits is None:
            verb = "averages" if self.statistic == "mean" else "has a median of"
            claim = f"{self.outcome.column.name} {verb} {value} ({counted(self.rows, 'row')})"
        else:
            claim = f"{self.outcome} in {value} of rows ({self.hits:,} of {self.rows:,})"
        return f"{claim}, against {baseline} overall"

    def __repr__(self) -> str:
        return printable(self.text)

    def to_dict(self) -> dict[str, Any]:
        """The form that findings.json holds."""
        return {
            "kind": self.kind,
            "text": self.text,
            "columns": self.columns,
            "where": self.where,
            "rows": self.rows,
            "hits": self.hits,
            "statistic": self.statistic,
            "value": self.value,
            "baseline": self.baseline,
            "interval": list(self.interval),
            "p_adjusted": self.p_adjusted,
            "outcome": {
                "column": self.outcome.column.name,
                "where": None if self.hits is None else self.outcome.to_sql(),
            },
        }


@dataclass(frozen=True, repr=False)
class Findings(Sequence[Finding]):
    """Findings, best first, and the number of patterns that their p-values are corrected for."""

    items: tuple[Finding, ...] = ()
    tested: int = 0

    @overload
    def __getitem__(self, index: int) -> Finding: ...
    @overload
    def __getitem__(self, index: slice) -> "Findings": ...
    def __getitem__(self, index: int | slice) -> "Finding | Findings":
        return Findings(self.items[index], self.tested) if isinstance(index, slice) else self.items[index]

    def __len__(self) -> int:
        return len(self.items)

    def __repr__(self) -> str:
        return (
            "\n".join(f"{rank}. {finding!r}" for rank, finding in enumerate(self, 1))
            or "Nothing reliable found."
        )

    def _repr_html_(self) -> str:
        with pl.Config(fmt_str_lengths=400, tbl_rows=-1):
            return self.to_polars().select("kind", "text", "p_adjusted")._repr_html_()

    def to_polars(self) -> pl.DataFrame:
        """One row for each finding."""
        schema = {
            **dict.fromkeys(["kind", "text"], pl.String()),
            "columns": pl.List(pl.String),
            "where": pl.String(),
            **dict.fromkeys(["rows", "hits"], pl.Int64()),
            **dict.fromkeys(["value", "baseline"], pl.Float64()),
            "interval": pl.List(pl.Float64),
            "p_adjusted": pl.Float64(),
        }
        return pl.DataFrame([finding.to_dict() for finding in self], schema=schema)
