"""Finding rows of totals. A label is never enough, since a firm may be called Total: the row must add up."""

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats, Ints, Mask
from assay.data.numbers import parse_numbers

_WORDS = "total(?:s|e|es|i)?|totaal|sum|summ[ae]|suma|gesamt\\w*|zwischensumme|итого|合計|合计|all|overall"
LABEL = rf"(?i)^\s*(?:(?:grand|overall|sub)[ -]?)?(?:{_WORDS})\b|\b(?:sub)?total:?\s*$"
# Parts that were rounded for print need not add up exactly.
_ROUNDING = 0.015
_LABEL_COLUMNS, _SUMMED_COLUMNS = 4, 6
# Reports with subtotals are made to be read; in a longer table only the ends are looked at.
LONGEST_REPORT, _ENDS = 200_000, 50


def find_totals(body: pl.DataFrame, typed: list[int]) -> Ints:
    """The rows that are labelled as totals and equal the sum of all other rows, or of the run beside them."""
    labelled = _labelled(body)
    if not len(labelled):
        return labelled
    are_few = len(labelled) <= max(2, 0.45 * body.height)
    found = adding_up(body, labelled, typed, _ROUNDING) if are_few else np.zeros(len(labelled), np.bool_)
    if found.mean() > 0.5:
        return labelled[found]
    # Among many labelled rows, a few may add up by chance. The rest, such as "All is well", are data.
    last = labelled[-1:]
    is_total = last[0] == body.height - 1 and (found[-1] or adding_up(body, last, typed, 0.001)[0])
    return last if is_total else last[:0]


def adding_up(body: pl.DataFrame, rows: Ints, typed: list[int], tolerance: float) -> Mask:
    """Which of the sorted `rows` hold, in some numeric column, the sum of the others or of a run of them."""
    found = np.zeros(len(rows), np.bool_)
    filled = [position for position in typed if body.to_series(position).gather(rows).count()]
    for position in {*filled[:_SUMMED_COLUMNS], *filled[-_SUMMED_COLUMNS:]}:
        cells = body.to_series(position).str.strip_chars()
        for mark in ".,":
            found |= _are_sums(parse_numbers(cells, mark, whole=False).to_numpy(), rows, tolerance)
    return found


def _labelled(body: pl.DataFrame) -> Ints:
    rows = np.arange(body.height)
    if body.height > LONGEST_REPORT:
        rows = np.concatenate([rows[:_ENDS], rows[-_ENDS:]])
    marks = [
        cells.gather(rows).str.contains(LABEL).fill_null(False).to_numpy()
        for cells in body.get_columns()[:_LABEL_COLUMNS]
    ]
    return np.extract(np.any(marks, axis=0), rows)


def _are_sums(values: Floats, rows: Ints, tolerance: float) -> Mask:
    stated, parts = values[rows], np.where(np.isfinite(values), values, 0.0)
    parts[rows] = 0
    runs, terms = (np.diff(np.cumsum(series)[[*rows, -1]], prepend=0) for series in (parts, parts != 0))
    found = np.zeros(len(rows), np.bool_)
    for total, count in ((runs[:-1], terms[:-1]), (runs[1:], terms[1:])):
        found |= (
            (np.abs(stated - total) <= 0.001 * np.abs(stated))
            & ((count > 1) | (len(rows) > 2))
            & (stated != 0)
        )
    is_whole = (np.abs(stated - runs.sum()) <= tolerance * np.abs(stated)) & (terms.sum() > 1)
    return np.asarray(found | is_whole)


def may_hold_totals(ends: pl.DataFrame) -> bool:
    """Whether sums could show a row of totals: some row has its label, or the last has gaps and no word."""
    last = [(cell or "").strip() for row in ends.tail(1).rows() for cell in row]
    return bool(len(_labelled(ends))) or ("" in last and not any(map(str.isalpha, "".join(last))))
