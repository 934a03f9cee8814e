"""Warnings about cells that became missing or lost digits."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints
from assay._runtime.errors import AssayWarning
from assay._runtime.words import counted, listed, quoted
from assay.data.places import Places

_NAMED = 5
_POSITIONS: ContextVar[Ints | None] = ContextVar("positions")
# The cells that each column lost for each reason; under no column, any other warning.
Heard = dict[tuple[str | None, str], Places]
_HEARD: ContextVar[tuple[Heard, int] | None] = ContextVar("heard", default=None)


@contextmanager
def rows_from(positions: Ints | None) -> Iterator[None]:
    """Name rows by their `positions` in the source. Rows that were merged have none, and are not named."""
    token = _POSITIONS.set(positions)
    try:
        yield
    finally:
        _POSITIONS.reset(token)


@contextmanager
def gathering(rows_before: int) -> Iterator[Heard]:
    """Keep the warnings about a partition for `tell`, instead of giving them."""
    token = _HEARD.set((heard := Heard(), rows_before))
    try:
        yield heard
    finally:
        _HEARD.reset(token)


def tell(heard: Heard) -> None:
    """Give the warnings that were kept."""
    for (name, why), places in heard.items():
        examples = listed((quoted(cell, 30) for cell in places.cells[: _NAMED + 1]), _NAMED)
        what = f"{counted(places.size, 'cell')} {why} and became missing"
        warn(why if name is None else f"In {quoted(name)}, {what}: {examples}.{_rows(places)}")


def warn(text: str) -> None:
    """Give an `AssayWarning`."""
    if gathered := _HEARD.get():
        gathered[0][None, text] = Places()
    else:
        warnings.warn(text, AssayWarning, stacklevel=3)


def warn_lost(cells: pl.Series, lost: pl.Series, why: str) -> None:
    """Warn that some cells became missing, if any did."""
    if count := int(lost.sum()):
        heard, before = _HEARD.get() or (None, 0)
        positions = _POSITIONS.get(np.arange(len(lost)))
        rows = np.arange(0) if positions is None else np.unique(positions[lost.to_numpy()]) + before + 1
        distinct = cells.filter(lost).unique(maintain_order=True)[: _NAMED + 1]
        found: Heard = {(cells.name, why): replace(Places.of(rows, distinct), size=count)}
        (tell if heard is None else heard.update)(found)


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


def _rows(places: Places) -> str:
    more = [f"{places.size - _NAMED:,} more"] * (len(places.rows) > _NAMED)
    return f" Row{'s' * (len(places.rows) > 1)} {listed([*places.rows[:_NAMED], *more])}." * bool(places.rows)
