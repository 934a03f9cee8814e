"""How a model treats the groups of protected columns, and what stands in for those columns."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from html import escape
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints
from assay._runtime.words import aligned, listed, printable, quoted, score, short
from assay.conditions.condition import spell
from assay.evaluate.held_out import HeldOut
from assay.privacy.protected import FEWEST_ROWS, Division
from assay.privacy.rates import Estimate, measures_of
from assay.privacy.stand_ins import StandIn, find_stand_ins, told_together
from assay.quality.profile import Profile

_ALPHA, _ENOUGH_ROWS = 0.05, 20
_ACTUAL = {"selection_rate": "actual_rate", "mean_prediction": "mean_actual"}


class Predictions(NamedTuple):
    """Held-out predictions of `target`, whose truth is that of the table's `rows`."""

    target: str
    held: HeldOut
    rows: Ints


@dataclass(frozen=True)
class Group:
    """The scored `rows` of one group. A measure that they are too few for is absent from `estimates`."""

    name: str
    rows: int
    estimates: dict[str, Estimate]

    def to_dict(self) -> dict[str, Any]:
        """The form that JSON output holds."""
        return {"group": self.name, "rows": self.rows} | {
            name: one.to_dict() for name, one in self.estimates.items()
        }


@dataclass(frozen=True, eq=False)
class Audit:
    """One protected column. `titles` names the measures; it and `groups` are empty without a model."""

    column: str
    titles: dict[str, str]
    groups: list[Group]
    overall: Group | None
    stand_ins: list[StandIn]
    together: str

    @property
    def gaps(self) -> dict[str, str]:
        """A sentence for each measure in which two groups differ by more than chance would give."""
        measures = [name for name in self.titles if name not in _ACTUAL.values()]
        pairs = {name: self._widest_gap(name, _ALPHA / len(measures)) for name in measures}
        return {name: self._gap_text(name, *pair) for name, pair in pairs.items() if pair}

    @property
    def answer(self) -> str:
        """The first gap, or that there is none."""
        if not self.overall:
            return f"There is no model whose treatment of {self.column} could be measured."
        if sum(group.rows >= _ENOUGH_ROWS for group in self.groups) < 2:
            return f"{self.column} has no two groups of {_ENOUGH_ROWS} scored rows to compare."
        none = f"No measure differs by {self.column} by more than chance would give."
        return next(iter(self.gaps.values()), none)

    @property
    def stand_in_answer(self) -> str:
        """The stand-ins in a sentence."""
        if not self.stand_ins:
            return f"No single column stands in for {self.column}."
        verb = "stands" if len(self.stand_ins) == 1 else "stand"
        return f"{listed(quoted(one.column) for one in self.stand_ins)} {verb} in for {self.column}."

    def _widest_gap(self, measure: str, alpha: float) -> tuple[Group, Group] | None:
        known = [(one, one.estimates[measure]) for one in self.groups if measure in one.estimates]
        known = sorted(
            (pair for pair in known if pair[1].rows >= _ENOUGH_ROWS), key=lambda pair: pair[1].value
        )
        gaps = [
            (high.value - low.value, low.p_of_gap(high), lower, higher)
            for place, (lower, low) in enumerate(known)
            for higher, high in known[place + 1 :]
        ]
        clear = [gap for gap in gaps if gap[1] * len(gaps) < alpha]
        return max(clear, key=lambda gap: gap[0])[2:] if clear else None

    def _gap_text(self, measure: str, lower: Group, higher: Group) -> str:
        low, high = lower.estimates[measure], higher.estimates[measure]
        text = (
            f"The {self.titles[measure]} is {low.spell()} where {self.column} is {lower.name}, "
            f"and {high.spell()} where it is {higher.name}"
        )
        if measure not in _ACTUAL:
            return text + "."
        ratio = f": a ratio of {score(low.value / high.value)}" if low.is_rate else ""
        actual = " and ".join(one.estimates[_ACTUAL[measure]].spell() for one in (lower, higher))
        return f"{text}{ratio}. The actual figures are {actual}."

    def lines(self) -> list[str]:
        """The gaps, the table of groups and the stand-ins."""
        table = aligned(("measure", self.column, "rows", "value", "95% interval"), self._cells(), (2, 3, 4))
        return [
            *(self.gaps.values() or [self.answer]),
            *(["", *table, ""] if self.groups else []),
            f"{self.stand_in_answer} {self.together}".strip(),
            *(f"  - {one.text}" for one in self.stand_ins),
        ]

    def _cells(self) -> Iterator[tuple[str, ...]]:
        for measure, title in self.titles.items():
            for place, group in enumerate(self.groups):
                one = group.estimates.get(measure)
                figures = (f"{one.rows:,}", one.spell(), one.span) if one else ("", "", "too few rows")
                yield "" if place else title, short(group.name, 40), *figures

    def to_dict(self) -> dict[str, Any]:
        """The form that JSON output holds."""
        return {
            "column": self.column,
            "answer": self.answer,
            "gaps": [{"measure": name, "text": text} for name, text in self.gaps.items()],
            "groups": [group.to_dict() for group in self.groups],
            "overall": self.overall.to_dict() if self.overall else None,
            "stand_ins": [
                {"column": one.column, "strength": one.strength, "text": one.text} for one in self.stand_ins
            ],
            "together": self.together,
        }


@dataclass(frozen=True, eq=False, repr=False)
class Bias:
    """An `Audit` of each protected column. `meaning` says what the measures count."""

    audits: list[Audit]
    meaning: str

    @classmethod
    def of(
        cls, profile: Profile, protected: list[str], columns: list[str], made: Predictions | None
    ) -> "Bias":
        """The audits of a model that was `made` from `columns`."""
        return cls(
            [_audit(profile, name, columns, made) for name in protected], _meaning(made) if made else ""
        )

    @property
    def answer(self) -> str:
        """The answer for each protected column."""
        return " ".join(audit.answer for audit in self.audits)

    @property
    def stand_ins(self) -> list[str]:
        """The names of the columns that stand in for any protected one."""
        return list(dict.fromkeys(one.column for audit in self.audits for one in audit.stand_ins))

    def lines(self) -> list[str]:
        """Every audit as text."""
        lines = [line for audit in self.audits for line in ("", *audit.lines())]
        return [self.meaning, *lines] if self.meaning else lines[1:]

    def reworded(self, reword: Callable[[str], str]) -> "Bias":
        """The same with a function applied to whatever may quote a cell."""
        audits = [
            replace(
                audit,
                groups=[replace(one, name=reword(one.name)) for one in audit.groups],
                stand_ins=[replace(one, example=reword(one.example)) for one in audit.stand_ins],
            )
            for audit in self.audits
        ]
        return replace(self, audits=audits)

    def records(self) -> list[dict[str, Any]]:
        """What JSON output holds under `bias`."""
        return [audit.to_dict() for audit in self.audits]

    def to_polars(self) -> pl.DataFrame:
        """One row for each group and measure."""
        rows = [
            (audit.column, group.name, measure, one.rows, one.value, *one.interval)
            for audit in self.audits
            for group in audit.groups
            for measure, one in group.estimates.items()
        ]
        schema = dict.fromkeys(["column", "group", "measure"], pl.String) | {"rows": pl.Int64}
        return pl.DataFrame(rows, schema | dict.fromkeys(["value", "low", "high"], pl.Float64), orient="row")

    def __repr__(self) -> str:
        return "\n".join(map(printable, self.lines()))

    def _repr_html_(self) -> str:
        return f"<pre>{escape(repr(self))}</pre>"


def _audit(profile: Profile, name: str, columns: list[str], made: Predictions | None) -> Audit:
    division = Division.of(profile, name)
    clues = find_stand_ins(profile, division, columns), told_together(profile, division, columns)
    if made is None:
        return Audit(name, {}, [], None, *clues)
    held, measures = made.held, measures_of(made.held)
    codes, units = division.codes[made.rows[held.rows]], held.truth.units[held.rows]

    def group(label: str, inside: Any) -> Group:
        rows = int(inside.sum())
        found = {one.name: Estimate.of(one, inside, units) for one in measures if rows >= FEWEST_ROWS}
        return Group(label, rows, {measure: one for measure, one in found.items() if one})

    groups = [group(division.names[code], codes == code) for code in np.unique(codes)]
    return Audit(name, {one.name: one.title for one in measures}, groups, group("all", codes >= 0), *clues)


def _meaning(made: Predictions) -> str:
    truth = made.held.truth
    if truth.classes is None:
        return f"An error is the predicted {made.target} less the actual one."
    if truth.positive is None:
        return f"A row is selected for the {made.target} that the model predicts for it."
    return (
        f"A row is selected when the model predicts that {made.target} is "
        f"{spell(truth.classes.tolist()[truth.positive])}. False positives are counted among the rows "
        "where it is not, and false negatives among those where it is."
    )
