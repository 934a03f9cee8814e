"""The cells that stand for a missing value. Which do depends on what else the column holds."""

import polars as pl

_ERRORS = ["#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!", "#nv"]
_ANYWHERE = [*_ERRORS, "?", "n/a", "null", "nan", "<na>", "\\n", "(null)", "(blank)", "nat"]
_DASHES = ["-", "--", "---", "–", "—", ".", ".."]
_AMONG_VALUES = [
    *_ANYWHERE,
    *_DASHES,
    "na",
    "n.a.",
    "n.a",
    "none",
    "nil",
    "missing",
    "unknown",
    "??",
    "...",
    "…",
    ":",
    "*",
]


def among_values(cells: pl.Series) -> pl.Series:
    """Which cells are markers in a column of numbers or dates, where no word is a value."""
    return cells.str.to_lowercase().is_in(_AMONG_VALUES)


def may_be_marker(cell: str) -> bool:
    """Whether one cell is a marker in any kind of column."""
    return cell.lower() in _AMONG_VALUES


def among_labels(cells: pl.Series, *, gaps_are_blank: bool) -> list[str]:
    """The markers among the distinct cells of a column of labels.

    "NA" is a label among two-letter codes, and in a table whose numeric gaps are blank: there it says
    "not applicable". "Nan" and "Nat" are names. A dash is a label beside other signs.
    """
    short = cells.filter(cells.str.len_bytes() <= 8)
    found = short.filter(short.str.to_lowercase().is_in([*_ANYWHERE, *_DASHES, "na"])).to_list()
    if not found:
        return []
    others = cells.filter(~cells.is_in(found))
    codes = len(others) > 0 and others.str.contains("^[A-Z]{2}$").sum() * 2 > len(others)
    labels = {"Nan", "Nat", "nat", "NAT", "Na", "Null"}
    if codes or gaps_are_blank:
        labels |= {"NA", "na", "nA"}
    if others.str.contains(r"^[^\w]+$").any():
        labels.update(_DASHES)
    return sorted(cell for cell in found if cell not in labels)
