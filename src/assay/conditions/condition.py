"""One test on one column. Its words, mask, Polars expression and SQL all select the same rows."""

from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Literal

import numpy as np
import polars as pl

from assay._runtime.arrays import Mask
from assay._runtime.words import exact, listed
from assay.conditions import sql
from assay.data.column import Column, Kind, Value
from assay.data.matrix import Matrix

Operator = Literal["<=", ">", "in", "not in", "missing", "present"]


@dataclass(frozen=True)
class Condition:
    """`values` holds one threshold for <= and >, and the members for "in" and "not in".

    A missing value meets a comparison only if `or_missing` is set. The column's placeholders count as
    missing, and its spelling variants as the level that they mean.
    """

    column: Column
    operator: Operator
    values: tuple[Value, ...] = ()
    or_missing: bool = False

    def __str__(self) -> str:
        return f"{self.column.name} {self.phrase}"

    @property
    def phrase(self) -> str:
        """The words that follow the column's name."""
        return f"is {self.predicate}"

    @property
    def predicate(self) -> str:
        """The words that follow "is"."""
        if self.operator in ("missing", "present"):
            coded = f" ({listed(map(spell, self.column.placeholders), joint='or')})" * bool(
                self.column.placeholders
            )
            return "missing" + coded if self.operator == "missing" else "filled in"
        shown = listed(map(spell, self.values), most=len(self.values), joint="or")
        words = {"<=": "at most ", ">": "over ", "in": "", "not in": "not "}
        if self.column.kind == Kind.DATETIME:
            words |= {"<=": "no later than ", ">": "after "}
        if self.column.kind == Kind.ORDINAL:
            words[">"] = "above "
        if self.operator == "not in":
            # After "not", a further "or" would read as one more thing that the value is not.
            return words[self.operator] + shown + " (or is missing)" * self.or_missing
        return words[self.operator] + shown + " or missing" * self.or_missing

    def mask(self, matrix: Matrix) -> Mask:
        """Which rows of an encoded table meet the condition."""
        numbers = matrix[self.column.name]
        absent = np.isnan(numbers)
        operator, values = self._plain()
        codes = [self.column.to_number(value) for value in values]
        match operator:
            case "missing" | "present":
                return absent if operator == "missing" else ~absent
            case "<=" | ">":
                met = numbers <= codes[0] if operator == "<=" else numbers > codes[0]
            case _:
                met = np.isin(numbers, codes, invert=operator == "not in")
        return met | absent if self.or_missing else met & ~absent

    def to_polars(self) -> pl.Expr:
        """The condition on a table that `assay.read` returned. It is never null."""
        cells = cells_of(self.column.name)
        absent = cells.is_null() | _one_of(cells, self.column.placeholders)
        operator, values = self._plain()
        match operator:
            case "missing" | "present":
                return absent if operator == "missing" else ~absent
            case "<=" | ">":
                met = cells <= pl.lit(values[0]) if operator == "<=" else cells > pl.lit(values[0])
            case _:
                met = _one_of(cells, self._spelled(values)) == (operator == "in")
        return met | absent if self.or_missing else met & ~absent

    def to_sql(self, spelling: sql.Spelling = sql.STANDARD) -> str:
        """The condition in standard SQL, for a WHERE clause on a table that `assay.read` returned."""
        name, holes = self.column.name, self.column.placeholders
        absent = [f"{spelling.cell(name)} IS NULL", *([spelling.membership(name, holes)] if holes else [])]
        real = [spelling.membership(name, holes, negated=True)] if holes else []
        operator, values = self._plain()
        match operator:
            case "missing":
                return _any(absent)
            case "present":
                return real[0] if real else f"{spelling.cell(name)} IS NOT NULL"
            case "<=" | ">":
                test = f"{spelling.cell(name)} {operator} {spelling.literal(values[0])}"
                real = real if any((hole <= values[0]) == (operator == "<=") for hole in holes) else []  # type: ignore[operator]
            case _:
                test = spelling.membership(name, self._spelled(values), negated=operator == "not in")
                real = real if operator == "not in" else []
        return _any([test, *absent]) if self.or_missing else " AND ".join([test, *real])

    def _plain(self) -> tuple[Operator, tuple[Value, ...]]:
        """The test with any comparison of ranks turned into a list of levels."""
        if not (self.column.categorical and self.operator in ("<=", ">")):
            return self.operator, self.values
        split = int(self.column.to_number(self.values[0])) + 1
        return "in", self.column.levels[:split] if self.operator == "<=" else self.column.levels[split:]

    def _spelled(self, values: tuple[Value, ...]) -> tuple[Value, ...]:
        return (*values, *(variant for variant, level in self.column.spellings if level in values))


def spell(value: Value) -> str:
    """A value as it appears in a sentence."""
    match value:
        case bool():
            return str(value).lower()
        case str():
            return value
        case datetime() | time():
            whole_minute = not (value.second or value.microsecond)
            return value.isoformat(timespec="minutes" if whole_minute else "auto").replace("T", " ")
        case date():
            return value.isoformat()
    return exact(value)


def cells_of(name: str) -> pl.Expr:
    """A column as an expression. To Polars, a bare "*" would mean every column."""
    return pl.col(r"^\*$" if name == "*" else name)


def _one_of(cells: pl.Expr, values: tuple[Value, ...]) -> pl.Expr:
    if values and isinstance(values[0], str):
        return cells.cast(pl.String).is_in(list(values))
    return pl.any_horizontal(False, *(cells == pl.lit(value) for value in values))


def _any(tests: list[str]) -> str:
    return tests[0] if len(tests) == 1 else f"({' OR '.join(tests)})"
