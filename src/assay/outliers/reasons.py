"""Why rows are unusual: for each, a cell, its value, and what was expected."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats, Ints
from assay._runtime.blas import serial_blas
from assay._runtime.words import figure, printable, short
from assay.conditions.condition import spell
from assay.data import Column, Kind, Matrix
from assay.distance.scaling import moments
from assay.outliers.cells import Checks, Repairs
from assay.outliers.witnesses import Witnesses

# A repair's gain counts one contradiction from every side, and so weighs little beside a witness.
_TRUST = 0.1
_WRITTEN_DIGITS = 9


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
    rows: Matrix, positions: Ints, typical: Matrix, checks: Checks | None = None, blamed: Ints | None = None
) -> Reasons:
    """Name the wrong cell of each of `rows` if `checks` find one, and else the `blamed` or oddest one."""
    if not len(positions):
        return Reasons()
    values = rows.values
    oddities, usual = zip(*map(_oddity, rows.columns, typical.values, values), strict=True)
    oddest = np.argmax(oddities, axis=0) if blamed is None else blamed
    repairs = _weighed(checks.repairs(values), values, typical, checks) if checks else None
    plausible = repairs.plausible if repairs else np.zeros((1, len(positions)), np.bool_)

    def about(slot: int, column: int, expected: float | None = None) -> Reason:
        value = values[column, slot]
        implied = bool(checks and expected is not None and checks.implies(column, value))
        wanted = expected if implied and expected is not None else usual[column]
        return _reason(int(positions[slot]), rows.columns[column], value, wanted, implied)

    def reason(slot: int) -> Reason:
        if not (repairs and plausible[:, slot].any()):
            return about(slot, oddest[slot])
        ranks = np.flatnonzero(plausible[:, slot])
        first, *others = (about(slot, repairs.columns[at, slot], repairs.expected[at, slot]) for at in ranks)
        return replace(first, rival=others[0] if others else None)

    return Reasons(map(reason, range(len(positions))))


@serial_blas()
def _weighed(repairs: Repairs, values: Floats, typical: Matrix, checks: Checks) -> Repairs:
    """The repairs, with two close rivals exchanged where the remaining columns speak for the first."""
    slots = np.arange(values.shape[1])
    # A value that no row comes near needs no witness.
    usual = np.clip(values, *checks.fences) == values
    close = repairs.plausible[1:2].any(axis=0) & usual[repairs.columns[:2], slots].all(axis=0)
    if not close.any():
        return repairs
    witnesses, order = Witnesses.of(typical), np.indices(repairs.gains.shape)[0]
    for first, second in np.unique(repairs.columns[:2, close], axis=1).T:
        own = slots[close & (repairs.columns[0] == first) & (repairs.columns[1] == second)]
        odds = witnesses.support(first, second, values[:, own]) - witnesses.support(
            second, first, values[:, own]
        )
        order[:2, own[odds > _TRUST * (repairs.gains[0, own] - repairs.gains[1, own])]] = [[1], [0]]
    return Repairs(*(part[order, slots] for part in repairs))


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
        deviation = moments(known[None])[1][0]
        oddity = np.abs(asked - usual) / deviation if deviation else np.where(asked == usual, 0, np.inf)
    return np.where(np.isnan(asked), -1.0, oddity), float(usual)


def _reason(position: int, column: Column, value: float, expected: float, implied: bool) -> Reason:
    shown, wanted = _spelled(column, value), _spelled(column, expected)
    if column.kind == Kind.NUMERIC and not np.isnan(value + expected):
        whole = column.parsing.storage == "integer"
        # Enough digits to show the difference, and no more.
        digits = 2 + int(np.log10(max(abs(expected) / (abs(value - expected) or np.inf), 1)))
        wanted = "about " + figure(float(round(expected) if whole else expected), max(3, digits))
        # A short value stays as it was written, so that it can be looked up.
        if float(f"{value:.{_WRITTEN_DIGITS}g}") != value:
            shown = figure(float(value), max(4, digits))
    return Reason(position, column.name, shown, wanted, implied)


def _spelled(column: Column, number: float) -> str:
    if np.isnan(number):
        return "missing"
    return "a new label" if column.categorical and number < 0 else spell(column.to_value(number))
