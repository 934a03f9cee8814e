"""Finding totals and footnotes among the last rows of a grid."""

import re

import polars as pl

from assay.data.numbers import parse_numbers
from assay.io.header import Row

_TOTAL = re.compile(
    r"((grand|overall|sub)[ -]?)?(totals?|sum|summe|gesamt|totale?|totaal|suma|итого|合計|合计)"
    r"\b[^a-z]*(\(.*\))?",
    re.IGNORECASE,
)
_SUMMARY = re.compile(r"(average|avg|mean|median|count|all)\b[:.]?", re.IGNORECASE)
_REMARK = re.compile(r"[#*©(]|(sources?|notes?|generated|exported|printed|page|end of)\b", re.IGNORECASE)
_MOST_ROWS = 30


def footer_of(body: pl.DataFrame, typed: list[int], gap_before: list[bool]) -> list[tuple[str, str]]:
    """For each trailing row that is not data, last first: "totals" or "note", and its first cell.

    `gap_before` says, for the same last rows, whether an empty row stood above each.
    """
    found: list[tuple[str, str]] = []
    tail = [[(cell or "").strip() or None for cell in row] for row in body.tail(_MOST_ROWS).rows()]
    while body.height - len(found) > 1 and len(found) < len(tail) and body.width > 1:
        index = len(tail) - len(found) - 1
        above = body.head(body.height - len(found) - 1)
        block = _block_start(tail, gap_before, index)
        if _is_note(tail[index], typed, set_apart=block):
            found.append(("note", next(cell for cell in tail[index] if cell)))
        elif _is_totals(tail[index], above, typed):
            found.append(("totals", next(cell for cell in tail[index] if cell)))
        else:
            break
    return found


def _block_start(tail: list[list[str | None]], gap_before: list[bool], index: int) -> bool:
    """Whether the row belongs to a run of one-cell rows that an empty row sets apart."""
    while index >= 0 and sum(map(bool, tail[index])) == 1:
        if gap_before[index - len(tail)]:
            return True
        index -= 1
    return False


def _is_note(row: Row, typed: list[int], *, set_apart: bool) -> bool:
    cells = [cell for cell in row if cell]
    if len(cells) > 1:
        return (
            len(cells) * 2 <= len(row)
            and bool(_REMARK.match(cells[0]))
            and cells[0] == row[0]
            and ":" in cells[0]
        )
    if row[0] is None:
        return False
    if len(cells[0]) > 2 and not any(map(str.isalnum, cells[0])):
        return True
    wordy = len(cells[0].split()) >= 3 or ": " in cells[0]
    return (bool(_REMARK.match(cells[0])) and (wordy or set_apart)) or (
        wordy and (set_apart or (0 in typed and cells[0][0].isalpha()))
    )


def _is_totals(row: Row, above: pl.DataFrame, typed: list[int]) -> bool:
    words = [
        (position, cell)
        for position, cell in enumerate(row)
        if cell and not any(map(str.isdigit, cell)) and cell.strip("-–")
    ]
    numbers = [position for position in typed if row[position] and any(map(str.isdigit, row[position] or ""))]
    if not words:
        has_labels = len(typed) < len(row) or not all(row)
        return (
            has_labels
            and above.height >= 5
            and len(numbers) >= 2
            and sum(map(bool, row)) == len(numbers)
            and all(_adds_up(row, above, position) for position in numbers)
        )
    position, label = words[0]
    summary = bool(_SUMMARY.fullmatch(label))
    if not (_TOTAL.fullmatch(label) or summary) or (above.to_series(position) == label).any():
        return False
    # A firm may be called Total: the row must also add up, or leave out what records have.
    bare = len(words) == 1 and (position in typed or sum(map(bool, row)) < len(row) - (len(row) > 3))
    return bare or any(_adds_up(row, above, place) for place in numbers[:5])


def _adds_up(row: Row, above: pl.DataFrame, position: int) -> bool:
    cells = above.to_series(position).str.strip_chars().append(pl.Series([row[position]]))
    for mark in ".,":
        values = parse_numbers(cells, mark, whole=False)
        stated, summed = values[-1], values.head(-1).sum()
        if (
            stated
            and values.count() > 2
            and abs(stated - summed) <= 1e-3 * abs(stated)
            and values.head(-1).max() != stated
        ):
            return True
    return False
