"""Finding the row of column names among the first rows of a grid."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import polars as pl

from assay.data import dates, markers, numbers

Row = Sequence[str | None]
HEAD_ROWS = 300
_MOST_ABOVE = 60
_BRACKETED = re.compile(r"[(\[].*[)\]]")
_WORD, _VALUE, _GAP = "word", "value", "gap"


class Head:
    """The first rows of a grid, with each cell classed as a word, a value (number or date) or a gap."""

    def __init__(self, cells: pl.DataFrame) -> None:
        head = cells.head(max(12, min(HEAD_ROWS, 200_000 // cells.width)))
        flat = pl.concat(head.get_columns()).str.strip_chars().replace("", None)
        self.columns = _chunks(flat.to_list(), head.height)
        self.rows: list[Row] = list(zip(*self.columns, strict=True))
        self.classes = list(zip(*_chunks(_classify(flat), head.height), strict=True))
        self.filled = [sum(cell is not None for cell in row) for row in self.rows]
        self.used = [index for index, count in enumerate(self.filled) if count]

    @cached_property
    def typed(self) -> list[int]:
        """The columns that hold numbers or dates, judged on the later rows."""
        later = [self.classes[index] for index in self.used[max(1, min(len(self.used) // 2, _MOST_ABOVE)) :]]
        tallies = (Counter(classes) for classes in zip(*later, strict=True))
        return [position for position, tally in enumerate(tallies) if tally[_VALUE] > 2 * tally[_WORD]]

    def start(self) -> tuple[int, bool]:
        """The row where the table starts, and whether that row holds the names."""
        above = self.used[:_MOST_ABOVE]
        widest = max(self.filled)
        for index in above:
            if self._is_title(index, above, widest):
                continue
            named = self._names_columns(index)
            if named or all(self.filled[earlier] == 1 < widest - 1 for earlier in above if earlier < index):
                return index, named
            break
        return above[0], self._names_columns(above[0])

    def is_units(self, index: int) -> bool:
        """Whether a row just below the names gives units: no value, and words where values belong."""
        if index >= len(self.rows) - 1 or _VALUE in self.classes[index] or not self.typed:
            return False
        words = [
            self.rows[index][position] or ""
            for position in self.typed
            if self.classes[index][position] == _WORD
        ]
        others = sum(kind == _WORD for kind in self.classes[index]) - len(words)
        labelled = any(_BRACKETED.fullmatch(word) for word in words)
        return len(words) * 2 >= len(self.typed) and (len(words) > 1 or labelled or not others)

    def _is_title(self, index: int, above: list[int], widest: int) -> bool:
        """Whether a row is too narrow to start the table, or a fuller row of names comes after it."""
        first = next(cell for cell in self.rows[index] if cell is not None)
        if self.filled[index] * 2 <= widest and (widest > 2 or self._names_follow(index, above)):
            return not (
                self.filled[index] > 2 and self._names_columns(index) and not self._names_follow(index, above)
            )
        remark = first.startswith("#") or first.endswith(":")
        return (self.filled[index] < widest or remark or widest <= 2) and self._names_follow(
            index, above, strictly=not remark
        )

    def _names_follow(self, index: int, above: list[int], *, strictly: bool = False) -> bool:
        for later in (row for row in above if row > index):
            apart = not self.filled[later - 1]
            fuller = self.filled[later] > self.filled[index]
            if (fuller or apart or not strictly) and self.filled[later] >= self.filled[index]:
                if self._has_names_over_values(later) and (fuller or _VALUE not in self.classes[later]):
                    return not self.is_units(later) or later != index + 1 or fuller
                if fuller:
                    return (
                        not self.typed
                        and self.filled[index] * 2 <= self.filled[later]
                        and self._names_columns(later)
                    )
        return False

    def _has_names_over_values(self, index: int) -> bool:
        kinds = Counter(self.classes[index][position] for position in self.typed)
        return kinds[_WORD] > kinds[_VALUE] or self._is_series(index)

    def _names_columns(self, index: int) -> bool:
        if self._has_names_over_values(index):
            return True
        kinds = Counter(self.classes[index][position] for position in self.typed)
        below = [column[index + 1 :] for column in self.columns]
        # A name does not come again in its own column; a label from a short list does.
        listed = [
            cell in column
            for position, (cell, column) in enumerate(zip(self.rows[index], below, strict=True))
            if cell
            and position not in self.typed
            and len(set(column)) * 4 <= len(column)
            and self.rows[index] not in self.rows[index + 1 :]
        ]
        if kinds[_VALUE]:
            return bool(kinds[_WORD] and not any(listed)) or (
                len(listed) >= kinds[_VALUE]
                and not any(listed)
                and len(set(self.rows[index])) == len(below)
                and self._stands_out(index)
            )
        return sum(listed) * 2 <= len(listed)

    def _stands_out(self, index: int) -> bool:
        """Whether the row's values are years above columns that hold something else."""
        return all(
            _is_year(self.rows[index][position]) and not _is_year(self.rows[self.used[-1]][position])
            for position in self.typed
        )

    def _is_series(self, index: int) -> bool:
        """Whether the row's values are periods or positions, as across the top of a wide table."""
        positions = [position for position in self.typed if self.classes[index][position] == _VALUE]
        cells = [self.rows[index][position] or "" for position in positions]
        if len(cells) < 2 or len(set(cells)) < len(cells) or index == self.used[-1]:
            return False
        last = [self.rows[self.used[-1]][position] for position in positions]
        if all(map(_is_period, cells)):
            return not any(map(_is_period, last))
        counts_up = cells == [str(position) for position in range(len(cells))]
        return counts_up and len(cells) > 2 and any(cell and not cell.isdigit() for cell in last)


def _is_year(cell: str | None) -> bool:
    return bool(cell and re.fullmatch(r"(19|20)\d\d", cell))


def _is_period(cell: str | None) -> bool:
    return _is_year(cell) or bool(cell and dates.format_of(cell))


def _classify(cells: pl.Series) -> list[str]:
    distinct = cells.drop_nulls().unique()
    digits = numbers.bare(distinct)
    numeric = numbers.fits(digits, ".") | numbers.fits(digits, ",")
    others = distinct.filter(~numeric & distinct.str.contains(r"[0-9][-/.: ,年].*[0-9]|[0-9]{4}"))
    dated = [cell for cell, tidied in zip(others, dates.tidy(others), strict=True) if dates.format_of(tidied)]
    kinds = dict.fromkeys([*distinct.filter(numeric), *dated], _VALUE)
    kinds |= dict.fromkeys([*distinct.filter(markers.among_values(distinct)), None], _GAP)
    return [kinds.get(cell, _WORD) for cell in cells.to_list()]


def _chunks(cells: list[str], size: int) -> list[list[str]]:
    return [cells[start:end] for start, end in pairwise(range(0, len(cells) + 1, size))]
