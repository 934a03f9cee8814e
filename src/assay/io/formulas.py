"""Keeping text that begins like a formula from running when a CSV file is opened in a spreadsheet.

Such a cell is written behind an apostrophe, which the reader takes off again.
"""

import polars as pl

_FORMULA = r"'*(?:[=@\t\r]|[+-](?s:.))"
_NUMBER = r"^[+-][0-9]*\.?[0-9]+$"


def guard(cells: pl.Series) -> pl.Series:
    """Text with an apostrophe before each cell that a spreadsheet would run."""
    risky = (cells.str.contains(f"^{_FORMULA}") & ~cells.str.contains(_NUMBER)).fill_null(False)
    return cells.clone().scatter(risky.arg_true(), "'" + cells.filter(risky)) if risky.any() else cells


def unguard(cells: pl.Series) -> pl.Series:
    """The text that `guard` was given."""
    return cells.str.replace(f"^'({_FORMULA})", "${1}") if cells.str.starts_with("'").any() else cells


def has_guard(data: bytes) -> bool:
    """False where a file plainly holds no guarded cell."""
    return b"'" in data
