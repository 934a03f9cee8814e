"""A run on baskets or sequences, whose findings are patterns."""

from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from assay import patterns
from assay._runtime.words import percent, printable
from assay.data.sequences import Sequences
from assay.discover.record import FORMAT
from assay.discover.withholding import FEWEST_ROWS_NAMED
from assay.measures.significance import wilson_interval
from assay.patterns.frequent.scope import AnyBaskets
from assay.patterns.result import PatternTable
from assay.privacy.notices import without_quotes

_MOST_FINDINGS, _TOP_SEQUENCES = 100, 100
_STEPS = ("drivers", "segments", "trends", "model", "unusual", "duplicates")


@dataclass(frozen=True, repr=False)
class RuleFinding:
    """Of the `rows` baskets with `antecedent`, `hits` hold `consequent`; `baseline` is its share of all."""

    antecedent: list[Any]
    consequent: list[Any]
    rows: int
    hits: int
    baseline: float
    p_adjusted: float
    kind = "association"

    @property
    def value(self) -> float:
        """The rule's confidence."""
        return self.hits / self.rows

    @property
    def text(self) -> str:
        """The finding as a sentence."""
        given, then = (" and ".join(map(str, side)) for side in (self.antecedent, self.consequent))
        return (
            f"Of the baskets with {given}, {percent(self.value)} also hold {then} "
            f"({self.hits:,} of {self.rows:,}), against {percent(self.baseline)} of all."
        )

    def __repr__(self) -> str:
        return printable(self.text)

    def to_dict(self) -> dict[str, Any]:
        """The form that findings.json holds."""
        figures = {
            "statistic": "rate",
            "value": self.value,
            "interval": list(wilson_interval(self.hits, self.rows)),
        }
        return {"kind": self.kind, "text": self.text, "columns": [], "where": None, **vars(self), **figures}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PatternRun:
    """`patterns` are tested rules of baskets, or the commonest runs of events, which are not findings."""

    source: str
    patterns: PatternTable
    findings: list[RuleFinding]
    changes: tuple[str, ...]
    alpha: float

    @property
    def answer(self) -> str:
        """The answer in one sentence."""
        return self.findings[0].text if self.findings else self.patterns.summary

    def record(self) -> dict[str, Any]:
        """What findings.json holds of this run."""
        unit = self.patterns.unit
        runs = [] if unit == "basket" else self.patterns.ranked().to_dicts()
        return {
            "format": FORMAT,
            "target": None,
            "task": f"{unit}s",
            "answer": self.answer,
            "alpha": self.alpha,
            "findings": [finding.to_dict() for finding in self.findings],
            "sequences": runs,
            **{key: [] for key in ("set_aside", "questions", "unusual", "columns", "problems")},
            "model": None,
            "skipped": [
                {"step": step, "text": f"The {step} step needs a table, not {unit}s."} for step in _STEPS
            ],
            "source": self.source,
            "rows": self.patterns.size,
            "changes": [{"columns": [], "text": text} for text in self.changes],
        }


def find_patterns(
    data: "AnyBaskets | Sequences", source: str, alpha: float, n_jobs: int | None, *, no_rows: bool
) -> PatternRun:
    """The significant rules of baskets, or the commonest sequential patterns."""
    changes, fewest = data.notes, FEWEST_ROWS_NAMED if no_rows else None
    if no_rows:
        changes = tuple(without_quotes(note, set()) for note in changes)
    if isinstance(data, Sequences):
        runs = patterns.sequences(data, min_count=fewest, top=_TOP_SEQUENCES, min_length=2, n_jobs=n_jobs)
        return PatternRun(source=source, patterns=runs, findings=[], changes=changes, alpha=alpha)
    rules = patterns.rules(data, alpha=alpha, n_jobs=n_jobs)
    rules = replace(rules, table=rules.table.filter(pl.col("count") >= (fewest or 0)))
    findings = [
        RuleFinding(
            rule["antecedent"],
            rule["consequent"],
            round(rule["count"] / rule["confidence"]),
            rule["count"],
            rule["confidence"] / rule["lift"],
            rule["p_adjusted"],
        )
        for rule in rules.ranked(_MOST_FINDINGS).to_dicts()
    ]
    return PatternRun(source=source, patterns=rules, findings=findings, changes=changes, alpha=alpha)
