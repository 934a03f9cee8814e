"""Finding footnotes and summary lines among the last rows of a grid."""

import re

import numpy as np
import polars as pl

from assay.io.header import Row
from assay.io.totals import LABEL, adding_up

_SUMMARY = re.compile(r"((grand |overall )?totals?|average|avg|mean|median|count)[:.]?", re.IGNORECASE)
_REMARK = re.compile(
    r"(sources?|notes?|last updated)\s*\d*:|(generated|exported|printed|prepared|updated)( on| at| by|:)"
    r"|page \d|end of (report|file)|\(?\d+ (rows|records)\b|[*©†] ?\w",
    re.IGNORECASE,
)
_MOST_ROWS = 30
_LONGEST_BLOCK = 8


def footer_of(body: pl.DataFrame, typed: list[int], gap_before: list[bool]) -> list[tuple[str, str]]:
    """For each trailing row that is not data, last first: "totals" or "note", and its first cell.

    `gap_before` says, for the same last rows, whether an empty row stood above each.
    """
    found: list[tuple[str, str]] = []
    tail = [[(cell or "").strip() or None for cell in row] for row in body.tail(_MOST_ROWS).rows()]
    while body.height - len(found) > 1 and len(found) < len(tail) and body.width > 1:
        index, end = len(tail) - len(found) - 1, body.height - len(found)
        set_apart = _is_set_apart(tail, gap_before, index, typed)
        if _is_summary(tail[index], body.head(end), typed, after_gap=gap_before[index - len(tail)]):
            kind = "totals"
        elif set_apart or _is_note(tail[index], typed):
            kind = "note"
        else:
            break
        found.append((kind, next(cell for cell in tail[index] if cell)))
    return found


def _is_set_apart(tail: list[list[str | None]], gap_before: list[bool], index: int, typed: list[int]) -> bool:
    """Whether the row belongs to a short run of rows, none of them a record, below an empty row."""
    for row in range(index, max(0, index - _LONGEST_BLOCK), -1):
        if not (_is_note(tail[row], typed) or _is_no_record(tail[row], typed)):
            return False
        if gap_before[row - len(tail)]:
            return True
    return False


def _is_no_record(row: Row, typed: list[int]) -> bool:
    """Whether a row holds one or two cells, with words and no number where a record has numbers."""
    cells = [cell for cell in row if cell]
    has_value = any(re.fullmatch(r"[^A-Za-z]*\d[^A-Za-z]*", row[position] or "") for position in typed)
    misplaced = any(re.search("[A-Za-z]{3}", row[position] or "") for position in typed)
    is_narrow = len(cells) == 1 or (len(cells) == 2 and (misplaced or len(row) > 4))
    return is_narrow and not has_value and any(map(str.isalpha, cells[0]))


def _is_note(row: Row, typed: list[int]) -> bool:
    position, first = next((position, cell) for position, cell in enumerate(row) if cell)
    if position > 1 or sum(map(bool, row)) > 1:
        return (
            position <= 1
            and bool(_REMARK.match(first))
            and (":" in first or sum(map(bool, row)) < len(row) or position in typed)
        )
    is_rule = len(first) > 2 and not any(map(str.isalnum, first))
    wordy = len(first.split()) >= 3 or ": " in first
    return (
        bool(_REMARK.match(first))
        or is_rule
        or (wordy and (first[0] == "#" or (position in typed and first[0].isalpha())))
    )


def _is_summary(row: Row, body: pl.DataFrame, typed: list[int], *, after_gap: bool) -> bool:
    """Whether the last row of `body` is an unlabelled sum, or a summary that lacks a record's labels."""
    numbers = [position for position in typed if any(map(str.isdigit, row[position] or ""))]
    words = [
        position for position, cell in enumerate(row) if cell and cell.strip("-–") and position not in numbers
    ]
    if not words:
        stands_out = after_gap or (len(numbers) < len(row) and (len(numbers) > 1 or len(typed) < len(row)))
        sums = (
            adding_up(body, np.array([body.height - 1]), [position], 0.001)[0] for position in numbers[:6]
        )
        return stands_out and bool(numbers) and body.height > 5 and all(sums)
    label, cells = row[words[0]] or "", body.to_series(words[0])
    if len(words) > 1 or not (_SUMMARY.fullmatch(label) or (words[0] in typed and re.search(LABEL, label))):
        return False
    below_total = bool(re.search(LABEL, cells[-2] or ""))
    stands_out = after_gap or below_total or words[0] in typed or len(row) - len(typed) > 1
    return stands_out and (cells == label).sum() <= 1 and cells.len() > 4
