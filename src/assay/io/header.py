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
_MOST_METADATA = 8
WORD, VALUE, GAP = "word", "value", "gap"


class Head:
    """The first rows of a grid, with each cell classed as a word, a value (number or date) or a gap."""

    def __init__(self, cells: pl.DataFrame) -> None:
        head = cells.head(max(12, min(HEAD_ROWS, 200_000 // cells.width)))
        flat = pl.concat(head.get_columns()).str.strip_chars().replace("", None)
        self.rows: list[Row] = list(zip(*_chunks(flat.to_list(), head.height), strict=True))
        self.classes = list(zip(*_chunks(_classify(flat), head.height), strict=True))
        padded = pl.concat(head.get_columns()).str.starts_with(" ").fill_null(False).to_numpy()
        self.spaced = [bool(row.any()) for row in padded.reshape(-1, head.height).T]
        self.filled = [sum(cell is not None for cell in row) for row in self.rows]
        self.used = [index for index, count in enumerate(self.filled) if count]

    @cached_property
    def typed(self) -> list[int]:
        """The columns that hold numbers or dates, judged on the later rows."""
        later = [self.classes[index] for index in self.used[max(1, min(len(self.used) // 2, _MOST_ABOVE)) :]]
        tallies = (Counter(classes) for classes in zip(*later, strict=True))
        return [position for position, tally in enumerate(tallies) if tally[VALUE] > 2 * tally[WORD]]

    def start(self) -> tuple[int, bool]:
        """The row where the table starts, and whether that row holds the names."""
        above = self.used[:_MOST_ABOVE]
        # Not the very widest: one broken record or a side table must not make the real rows look like titles.
        widest = sorted(self.filled[index] for index in self.used)[len(self.used) * 3 // 4]
        for index in above:
            if self._is_title(index, above, widest):
                continue
            named = self._names_columns(index)
            if named or all(self.filled[earlier] == 1 < widest - 1 for earlier in above if earlier < index):
                return index, named
            break
        return above[0], self._names_columns(above[0])

    def names(self, index: int) -> list[str | None]:
        """The names in a row. Merged headings above complete those that repeat or are blank."""
        row, above = list(self.rows[index]), self.rows[index - 1]
        given = [name for name in row if name]
        repeats = len(set(given)) < len(given)
        if (
            not index
            or self.filled[index - 1] < 2
            or not (repeats or any(top and not name for top, name in zip(above, row, strict=True)))
        ):
            return row
        headings = pl.Series(above, dtype=pl.String).forward_fill()
        return [
            f"{heading} {name}" if heading and name and repeats else name or top
            for heading, top, name in zip(headings, above, row, strict=True)
        ]

    def _is_title(self, index: int, above: list[int], widest: int) -> bool:
        """Whether a row is too narrow to start the table, or a better row of names comes after it."""
        if self.filled[index] * 2 <= widest > 2:
            # A header may leave most columns unnamed, but then no other header follows it.
            named = self.filled[index] > 2 and self._names_columns(index)
            return not named or self._names_follow(index, above)
        return (self.filled[index] < widest or widest <= 2 or self._is_remark(index)) and self._names_follow(
            index, above
        )

    def _is_remark(self, index: int) -> bool:
        first = next(cell for cell in self.rows[index] if cell is not None)
        # "Acme, Inc." is prose: no other row has a space after its separator.
        is_prose = (
            self.spaced[index] and 2 * sum(self.spaced) < len(self.used) and not self.spaced[self.used[-1]]
        )
        return first.startswith("# ") or first.endswith(":") or (is_prose and index == self.used[0])

    def _names_follow(self, index: int, above: list[int]) -> bool:
        """Whether a later row of names is fuller than this row, or as full and set apart from it."""
        for later in (row for row in above if row > index):
            fuller = self.filled[later] > self.filled[index]
            if fuller and not self._has_body(later, self.filled[index]):
                return False
            if self.filled[later] >= self.filled[index] and self.rows[later] != self.rows[index]:
                if self._are_better_names(index, later, fuller=fuller):
                    return True
                if fuller and later > index + _MOST_METADATA:
                    return False
        return False

    def _are_better_names(self, index: int, later: int, *, fuller: bool) -> bool:
        after_gap = not self.filled[later - 1]
        between = [row for row in self.used[1:] if row < later]
        if self.typed:
            # Metadata above a table gives itself away with words where the table has values.
            misfits = bool(between) and all(
                any(self.classes[row][position] == WORD for position in self.typed) for row in between
            )
            apart = (
                after_gap
                or self._is_remark(later - 1)
                or (misfits and len(self.typed) > 1 and len(between) < _MOST_METADATA)
            )
            return self._has_names_over_values(later) and (
                fuller or (apart and VALUE not in self.classes[later])
            )
        if fuller:
            return (after_gap or self.filled[index] * 2 <= self.filled[later]) and self._names_columns(later)
        recurs = self._recurrences(later)
        is_block = after_gap and 0 < len(between) < _MOST_METADATA and self._has_body(later, 0)
        return (
            is_block
            and not any(recurs)
            and bool(recurs or any(VALUE in self.classes[row] for row in between))
        )

    def _has_body(self, index: int, narrower: int) -> bool:
        """Whether rows fuller than `narrower` follow this one, and are not far outnumbered by those above."""
        position = self.used.index(index)
        below = [self.filled[row] for row in self.used[position + 1 :]]
        return 2 * sum(count > narrower for count in below) > len(below) and position <= max(12, len(below))

    def _has_names_over_values(self, index: int) -> bool:
        kinds = Counter(self.classes[index][position] for position in self.typed)
        return kinds[WORD] > kinds[VALUE] or self._is_series(index)

    def _names_columns(self, index: int) -> bool:
        if self._has_names_over_values(index):
            return True
        kinds = Counter(self.classes[index][position] for position in self.typed)
        recurs = self._recurrences(index)
        if not kinds[VALUE]:
            return sum(recurs) * 2 <= len(recurs) and not self._is_unlabelled_sentence(index)
        return not any(recurs) and bool(
            kinds[WORD] or (len(self.typed) < self.filled[index] and self._stands_out(index))
        )

    def _is_unlabelled_sentence(self, index: int) -> bool:
        """Whether the row has only sentences above sentences, and gaps above a few labels."""
        below = [self.rows[row] for row in self.used if row > index]

        def fits(cell: str | None, kind: str, column: Row) -> bool:
            if kind == GAP:
                return len(set(column)) * 2 <= len(column)
            return _is_sentence(cell) and 2 * sum(map(_is_sentence, column)) > len(column)

        row, classes = self.rows[index], self.classes[index]
        has_gap = any(kind == GAP and any(one[at] for one in below) for at, kind in enumerate(classes))
        return has_gap and WORD in classes and all(map(fits, row, classes, zip(*below, strict=True)))

    def _recurrences(self, index: int) -> list[bool]:
        """For each column of a few labels, whether the row's cell comes again in it. A name would not."""
        row, below = self.rows[index], self.rows[index + 1 :]
        if below.count(row) * 10 < len(below):
            # A header may be repeated now and then, where files were joined.
            below = [other for other in below if other != row]
        columns = enumerate(zip(*below, strict=True))
        typed = set(self.typed)
        return [
            row[position] in column
            for position, column in columns
            if row[position] and position not in typed and len(set(column)) * 4 <= len(column)
        ]

    def _stands_out(self, index: int) -> bool:
        """Whether the row's values are years above columns that hold something else."""
        below = [row[position] or "" for row in self.rows[index + 1 :] for position in self.typed]
        four_digits = sum(len(cell) == 4 and cell.isdecimal() for cell in below)
        return all(_is_year(self.rows[index][position]) for position in self.typed) and 4 * four_digits < len(
            below
        )

    def _is_series(self, index: int) -> bool:
        """Whether the row's values are periods or positions, as across the top of a wide table."""
        positions = [position for position in self.typed if self.classes[index][position] == VALUE]
        cells = [self.rows[index][position] or "" for position in positions]
        if len(cells) < 2 or len(set(cells)) < len(cells) or index == self.used[-1]:
            return False
        below = [
            self.rows[row][position] or ""
            for row in self.used[-10:]
            if row > index
            for position in positions[:20]
        ]
        if all(map(_is_period, cells)):
            return 3 * sum(map(_is_period, below)) < len(below)
        steps = (
            {int(right) - int(left) for left, right in pairwise(cells)}
            if all(map(str.isdecimal, cells))
            else {0}
        )
        return (
            len(cells) > 2
            and len(steps) == 1
            and min(steps) > 0
            and 3 * sum(map(str.isdecimal, below)) < len(below)
        )


def _is_sentence(cell: str | None) -> bool:
    return bool(cell and (len(cell.split()) > 2 or cell[-1] in ".!"))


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
    kinds = dict.fromkeys([*distinct.filter(numeric), *dated], VALUE)
    kinds |= dict.fromkeys([*distinct.filter(markers.among_values(distinct)), None], GAP)
    return [kinds.get(cell, WORD) for cell in cells.to_list()]


def _chunks(cells: list[str], size: int) -> list[list[str]]:
    return [cells[start:end] for start, end in pairwise(range(0, len(cells) + 1, size))]
