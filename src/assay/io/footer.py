"""Finding footnotes and summary lines among the last rows of a grid."""

import re

import numpy as np
import polars as pl

from assay.io.header import Row
from assay.io.totals import LABEL, adding_up

_SUMMARY = re.compile(r"((grand |overall )?totals?|average|avg|mean|median|count)[:.]?", re.IGNORECASE)
_SIGN = re.compile(r"[#*©]")
_REMARK = re.compile(
    r"(sources?|notes?)\s*\d*:|(generated|exported|printed)( on| at| by|:)|page \d|end of report",
    re.IGNORECASE,
)
_MOST_ROWS = 30


def footer_of(body: pl.DataFrame, typed: list[int], gap_before: list[bool]) -> list[tuple[str, str]]:
    """For each trailing row that is not data, last first: "totals" or "note", and its first cell.

    `gap_before` says, for the same last rows, whether an empty row stood above each.
    """
    found: list[tuple[str, str]] = []
    tail = [[(cell or "").strip() or None for cell in row] for row in body.tail(_MOST_ROWS).rows()]
    while body.height - len(found) > 1 and len(found) < len(tail) and body.width > 1:
        index = len(tail) - len(found) - 1
        if _is_note(tail[index], typed, set_apart=_is_set_apart(tail, gap_before, index)):
            kind = "note"
        elif _is_summary(tail[index], body.head(body.height - len(found)), typed):
            kind = "totals"
        else:
            break
        found.append((kind, next(cell for cell in tail[index] if cell)))
    return found


def _is_set_apart(tail: list[list[str | None]], gap_before: list[bool], index: int) -> bool:
    """Whether the row belongs to a run of one-cell rows that an empty row sets apart."""
    while index >= 0 and sum(map(bool, tail[index])) == 1:
        if gap_before[index - len(tail)]:
            return True
        index -= 1
    return False


def _is_note(row: Row, typed: list[int], *, set_apart: bool) -> bool:
    first, filled = row[0], sum(map(bool, row))
    if first is None or filled > max(1, len(row) / 2):
        return False
    if _REMARK.match(first) or filled > 1:
        return bool(_REMARK.match(first))
    if len(first) > 2 and not any(map(str.isalnum, first)):
        return True
    wordy = len(first.split()) >= 3 or ": " in first
    return wordy and (set_apart or bool(_SIGN.match(first)) or (0 in typed and first[0].isalpha()))


def _is_summary(row: Row, body: pl.DataFrame, typed: list[int]) -> bool:
    """Whether the last row of `body` is an unlabelled sum, or a summary that lacks a record's labels."""
    numbers = [position for position in typed if any(map(str.isdigit, row[position] or ""))]
    words = [
        position for position, cell in enumerate(row) if cell and cell.strip("-–") and position not in numbers
    ]
    if not words:
        is_bare = len(numbers) < len(row) and (len(numbers) > 1 or len(typed) < len(row))
        return (
            is_bare
            and body.height > 5
            and all(adding_up(body, np.array([body.height - 1]), [position])[0] for position in numbers[:6])
            and bool(numbers)
        )
    label, cells = row[words[0]] or "", body.to_series(words[0])
    if len(words) > 1 or not (_SUMMARY.fullmatch(label) or (words[0] in typed and re.search(LABEL, label))):
        return False
    lacks_labels = words[0] in typed or len(row) - len(typed) > 1
    return lacks_labels and (cells == label).sum() <= 1 and cells.len() > 4
