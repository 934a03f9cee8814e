"""Why rows are unusual: for each, a cell, its value, and what was expected."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats, Ints
from assay._runtime.words import figure, printable, short
from assay.conditions.condition import spell
from assay.data import Column, Kind, Matrix
from assay.distance.scaling import inverse, moments

if TYPE_CHECKING:
    from assay.outliers.cells import Checks


@dataclass(frozen=True)
class Reason:
    """The cell to look at in the row at `position`. `implied` says that other columns set the expectation.

    A `rival` is another cell whose being wrong would explain the row nearly as well.
    """

    position: int
    column: str
    value: str
    expected: str
    implied: bool
    rival: "Reason | None" = None

    @property
    def columns(self) -> list[str]:
        """The column, and then the rival's."""
        return [self.column, *(self.rival.columns if self.rival else ())]

    @property
    def text(self) -> str:
        """The reason as a sentence."""
        ground = "the rest of the row suggests" if self.implied else "a typical row has"
        name, value, expected = (short(text, 60) for text in (self.column, self.value, self.expected))
        rival = (
            f" Or else {short(self.rival.column, 60)} ({short(self.rival.value, 60)}) is wrong."
            if self.rival
            else ""
        )
        return f"{name} is {value}, where {ground} {expected}.{rival}"


class Reasons(tuple[Reason, ...]):
    """A reason for each row that was asked about."""

    def __repr__(self) -> str:
        return "\n".join(printable(f"{reason.position}: {reason.text}") for reason in self)

    def to_polars(self) -> pl.DataFrame:
        """One row for each reason."""
        schema = {"position": pl.Int64, **dict.fromkeys(["column", "value", "expected", "text"], pl.String)}
        return pl.DataFrame({name: [getattr(reason, name) for reason in self] for name in schema}, schema)


def explain(
    matrix: Matrix,
    positions: Ints,
    checks: "Checks | None",
    blamed: Ints | None = None,
    fitted: Matrix | None = None,
) -> Reasons:
    """Name each row's wrong cell if `checks` find one, and else the `blamed` or oddest one.

    What is typical comes from the `fitted` rows, if they are not the matrix itself.
    """
    if not len(positions):
        return Reasons()
    values = matrix.take(positions).values
    oddities, usual = zip(*map(_oddity, matrix.columns, (fitted or matrix).values, values), strict=True)
    oddest = np.argmax(oddities, axis=0) if blamed is None else blamed
    repairs = checks.repairs(values) if checks else None
    plausible = repairs.plausible if repairs else np.zeros((1, len(positions)), np.bool_)

    def reason(slot: int) -> Reason:
        def about(column: int, expected: float, implied: bool) -> Reason:
            return _reason(
                int(positions[slot]), matrix.columns[column], values[column, slot], expected, implied
            )

        if not (repairs and plausible[0, slot]):
            return about(oddest[slot], usual[oddest[slot]], False)
        ranks = np.flatnonzero(plausible[:, slot])
        first, *others = (
            about(repairs.columns[rank, slot], repairs.expected[rank, slot], True) for rank in ranks
        )
        return replace(first, rival=others[0] if others else None)

    return Reasons(map(reason, range(len(positions))))


def _oddity(column: Column, everyone: Floats, asked: Floats) -> tuple[Floats, float]:
    """About how many deviations each asked value is from the column's usual one, and that value."""
    known = everyone[~np.isnan(everyone)]
    if not len(known):
        return np.full(len(asked), -1.0), np.nan
    if column.categorical:
        levels, counts = np.unique(known, return_counts=True)
        own = np.where(
            np.isin(asked, levels), counts[np.searchsorted(levels, asked).clip(max=len(levels) - 1)], 1
        )
        oddity, usual = np.sqrt(2 * np.log(counts.max() / own)), levels[counts.argmax()]
    else:
        usual = np.median(known)
        oddity = np.abs(asked - usual) * inverse(moments(known[None])[1])
    return np.where(np.isnan(asked), -1.0, oddity), float(usual)


def _reason(position: int, column: Column, value: float, expected: float, implied: bool) -> Reason:
    if column.kind == Kind.NUMERIC and not np.isnan(expected):
        whole = column.parsing.storage == "integer"
        # Enough digits to show the difference, and no more.
        digits = 2 + int(np.log10(max(abs(expected) / (abs(value - expected) or np.inf), 1)))
        wanted = "about " + figure(float(round(expected) if whole else expected), max(3, digits))
    else:
        wanted = _spelled(column, expected)
    return Reason(position, column.name, _spelled(column, value), wanted, implied)


def _spelled(column: Column, number: float) -> str:
    if np.isnan(number):
        return "missing"
    return "a new label" if column.categorical and number < 0 else spell(column.to_value(number))
