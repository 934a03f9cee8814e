"""Warnings about cells that became missing or lost digits."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints
from assay._runtime.errors import AssayWarning
from assay._runtime.words import counted, listed, quoted

_NAMED = 5
_POSITIONS: ContextVar[Ints | None] = ContextVar("positions")


@contextmanager
def rows_from(positions: Ints | None) -> Iterator[None]:
    """Name rows by their `positions` in the source. Rows that were merged have none, and are not named."""
    token = _POSITIONS.set(positions)
    try:
        yield
    finally:
        _POSITIONS.reset(token)


def warn(text: str) -> None:
    """Give an `AssayWarning`."""
    warnings.warn(text, AssayWarning, stacklevel=3)


def warn_lost(cells: pl.Series, lost: pl.Series, why: str) -> None:
    """Warn that some cells became missing, if any did."""
    if count := int(lost.sum()):
        distinct = cells.filter(lost).unique(maintain_order=True)[: _NAMED + 1]
        examples = listed((quoted(cell, 30) for cell in distinct), _NAMED)
        what = f"{counted(count, 'cell')} {why} and became missing"
        warn(f"In {quoted(cells.name)}, {what}: {examples}.{_rows(lost)}")


def rounded(cells: pl.Series, values: pl.Series) -> pl.Series | None:
    """Which cells are whole numbers with more digits than their floats could keep, if any can be."""
    if not (cells.dtype == pl.String and values.dtype.is_float() and (abs(values.to_numpy()) >= 2**53).any()):
        return None
    return (cells.cast(pl.Int128, strict=False) != values.cast(pl.Int128, strict=False)).fill_null(False)


def warn_rounded(cells: pl.Series, values: pl.Series) -> None:
    """Warn of whole numbers that lost digits, if any did."""
    if (which := rounded(cells, values)) is not None and len(long := cells.filter(which)):
        warn(
            f"In {quoted(cells.name)}, {counted(len(long), 'number')} such as {long[0]} lost the last "
            "digits. If they are codes, give the column the kind identifier."
        )


def _rows(lost: pl.Series) -> str:
    if (positions := _POSITIONS.get(np.arange(len(lost)))) is None:
        return ""
    rows = np.unique(positions[lost.to_numpy()]) + 1
    more = [f"{len(rows) - _NAMED:,} more"] * (len(rows) > _NAMED)
    return f" Row{'s' * (len(rows) > 1)} {listed([*rows[:_NAMED], *more])}."
