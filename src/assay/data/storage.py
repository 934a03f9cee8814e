"""Deciding, from all its cells, whether a column of text holds numbers, dates, truths or labels."""

from dataclasses import dataclass, field

import polars as pl

from assay._runtime.words import counted, listed, quoted
from assay.data import dates, markers, numbers
from assay.data.column import Kind
from assay.data.hints import Hints
from assay.data.names import suggests_code, suggests_identifier
from assay.data.notes import Change, Problem, option
from assay.data.parsing import Parsing, Storage
from assay.data.survey import Conventions, Survey

_BAD_SHARE = 0.1
_FEW_LEVELS = 10


@dataclass
class Decision:
    """Chooses a `Parsing` for one column, and collects what the user should hear about the choice."""

    survey: Survey
    conventions: Conventions
    hints: Hints
    changes: list[Change] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    why_labels: str = ""

    @property
    def name(self) -> str:
        """The column's name."""
        return self.survey.cells.name

    def parse(self) -> tuple[Parsing, pl.Series]:
        """The parsing, and the values that it gives."""
        wanted = self.hints.kind(self.name)
        plain = self._plain_numbers() if wanted in (None, Kind.NUMERIC) else None
        if plain is not None:
            return Parsing("integer" if plain.dtype.is_integer() else "float"), plain
        parsing = None
        if wanted in (None, Kind.NUMERIC):
            parsing = self._as_numbers()
        if parsing is None and wanted in (None, Kind.DATETIME):
            parsing = self._as_moments()
        parsing = parsing or self._as_labels()
        return parsing, self._apply(parsing)

    def _apply(self, parsing: Parsing) -> pl.Series:
        cells, tally = self.survey.cells, self.survey.tally
        values = parsing.apply(tally["raw"])
        if (tally["raw"] != tally["cell"]).filter(tally["cell"] != "").any():
            self._changed("Removed spaces round the values of {columns}.")
        if used := [marker for marker in parsing.markers if marker in tally["cell"]]:
            self._changed(f"Read {listed(map(quoted, used))} as missing in {{columns}}.")
        if values.dtype == pl.String and values.equals(tally["raw"]):
            return cells
        return cells.replace_strict(tally["raw"], values, default=None, return_dtype=values.dtype)

    def _plain_numbers(self) -> pl.Series | None:
        plain = self.survey.plain
        if plain is None or (plain.dtype.is_float() and not self.survey.decimal):
            return None
        if self.hints.decimal == "," and plain.dtype.is_float():
            return None
        if plain.dtype.is_integer() and not self._forced and numbers.has_leading_zeros(self.survey.cells):
            return None
        huge = plain.dtype.is_float() and (plain.abs() >= 2**53).any()
        return None if huge else plain

    @property
    def _forced(self) -> bool:
        return self.hints.kind(self.name) is not None

    def _as_numbers(self) -> Parsing | None:
        if not (self._forced or self.survey.may_be_numbers) or self.survey.values.is_empty():
            return None
        numerals = self.survey.numerals
        mark = self.hints.decimal or self.survey.decimal or self._likely_decimal()
        if mark is None:
            return None
        good, bad = numerals.filter(mark), numerals.filter(~pl.col(mark))
        if not self._forced and not (self._few(bad, good, mark) and self._are_magnitudes(good)):
            return None
        if signs := numbers.units(good["cell"]):
            self._changed(f"Removed the sign {listed(signs)} from the numbers in {{columns}}.")
        if mark == "," and good["digits"].str.contains(",").any():
            self._changed("Read commas as decimal marks in {columns}.")
        if good["digits"].str.contains(rf"[0-9][{'.' if mark == ',' else ','}\s'’][0-9]").any():
            self._changed("Removed thousands separators in {columns}.")
        whole = not good["digits"].str.contains(f"[{mark}eE]").any()
        return Parsing("integer" if whole else "float", self._value_markers(), mark)

    def _likely_decimal(self) -> str | None:
        # No cell proves the mark. That matters only if some, like 1,234, read two ways.
        numerals, table = self.survey.numerals, self.conventions
        doubtful = numerals.filter(numbers.reads_either_way(numerals["digits"]))["cell"].sort()
        if doubtful.is_empty():
            return "."
        written = "," if "," in doubtful[0] else "."
        if written == "." and table.separator in ("", ","):
            return "."
        if len(table.decimals) == 1:
            return next(iter(table.decimals))
        if written == "." and table.separator != ";":
            return "."
        # Money has no third decimal, and whole numbers beside 1,234 are the ones too small to group.
        grouped = bool(set(numbers.units(doubtful)) - {"%"}) or table.separator == ","
        if written == "," and (grouped or numerals["digits"].str.contains("^[+-]?[1-9][0-9]{0,2}$").any()):
            return "."
        self._doubt(
            f"the mark in {quoted(doubtful[0])} could be decimal or could group thousands",
            'Give --decimal "." or --decimal ",".',
        )
        return None

    def _few(self, bad: pl.DataFrame, good: pl.DataFrame, mark: str) -> bool:
        """Whether the cells that are not numbers are slips, rather than labels or codes."""
        if bad.is_empty():
            return True
        if not _is_small_share(bad, good) or suggests_identifier(self.name) or suggests_code(self.name):
            return False
        coded = bad["cell"].filter(bad["cell"].str.contains("[0-9]"))
        # Among a few numbers, a repeated "3+" or a common "X" is one more level.
        is_scale = good.height <= _FEW_LEVELS and _rows(good) > 3 * good.height and _rows(bad) > bad.height
        if is_scale and (len(coded) or _rows(bad) > 0.03 * _rows(good)):
            self.why_labels = "a few values, not all of them numbers"
            return False
        shapes = coded.str.replace_all("[0-9]+", "9").str.replace_all("[A-Za-z]", "a")
        if bad.filter(_other(mark)).height > 2:
            self._doubt("it mixes decimal points and decimal commas", "Correct the cells, or give --decimal.")
        elif (shapes.unique_counts() > max(3, good.height // 200)).any():
            self._doubt(
                f"most cells are numbers, but {counted(_rows(bad), 'cell')} such as "
                f"{quoted(coded.sort()[0])} look like codes",
                f"To read those as missing, give {option('--kind', f'{self.name}=numeric')}.",
            )
        return not self.why_labels

    def _are_magnitudes(self, good: pl.DataFrame) -> bool:
        digits = good["digits"]
        if len(signs := numbers.units(good["cell"])) > 1:
            self._doubt(f"it mixes the units {listed(signs)}", "Convert the cells to one unit.")
        elif not digits.str.contains("[.,eE]").any():
            if numbers.has_leading_zeros(good["cell"]):
                self.why_labels = "codes with leading zeros"
            elif digits.str.contains("[0-9]{19}").any() and digits.cast(pl.Int64, strict=False).has_nulls():
                self.why_labels = "codes too long to be quantities"
        return not self.why_labels

    def _as_moments(self) -> Parsing | None:
        glance = self.survey.glance
        if not self._forced and not _glimpses_dates(glance):
            return None
        values = self.survey.values
        spellings = dates.formats_in(values["cell"]) if values.height else []
        formats = self._ordered(spellings) if spellings else None
        if formats is None:
            return None
        moments = dates.parse_moments(values["cell"], formats)
        bad, good = values.filter(moments.is_null()), values.filter(moments.is_not_null())
        if good.is_empty() or not (self._forced or bad.is_empty() or _is_small_share(bad, good)):
            return None
        storage: Storage = "date" if (moments == moments.dt.truncate("1d")).all() else "datetime"
        self._tell_formats(formats, spellings)
        dated = any("%Y" in spelling or "%y" in spelling for spelling in formats)
        return Parsing(storage if dated else "time", self._value_markers(), formats=formats)

    def _ordered(self, spellings: list[str]) -> tuple[str, ...] | None:
        """The formats with day and month in the order that the cells, or the user, settle."""
        if self.hints.day_first is not None or not any("{a}" in spelling for spelling in spellings):
            return dates.in_order(spellings, day_first=bool(self.hints.day_first))
        cells = self.survey.values["cell"]
        by_day, by_month = (dates.in_order(spellings, day_first=first) for first in (True, False))
        day, month = dates.parse_moments(cells, by_day), dates.parse_moments(cells, by_month)
        only_day = int((day.is_not_null() & month.is_null()).sum())
        only_month = int((month.is_not_null() & day.is_null()).sum())
        if only_day > 20 * only_month or day.equals(month):
            return by_day
        if only_month > 20 * only_day:
            return by_month
        if only_day:
            doubt = "some dates have the day first and some the month first"
        else:
            doubt = (
                f"dates such as {quoted(cells.filter(day != month).sort()[0])} fit both day-first and "
                "month-first"
            )
        self._doubt(doubt, "Give --day-first or --month-first.")
        return None

    def _tell_formats(self, formats: tuple[str, ...], spellings: list[str]) -> None:
        for spelling, settled in zip(spellings, formats, strict=True):
            if "{a}" in spelling:
                self._changed(
                    f"Read the dates in {{columns}} as "
                    f"{'day' if settled.startswith('%d') else 'month'}-first."
                )
            if "%y" in spelling:
                self._changed("Read two-digit years in {columns} as 1970 to 2069.")
            if "%#z" in spelling:
                self._changed("Converted the times in {columns} to UTC.")

    def _as_labels(self) -> Parsing:
        cells = self.survey.filled["cell"]
        found = markers.among_labels(cells, gaps_are_blank=self.conventions.gaps_are_blank)
        if len(cells) < 20 and not self._forced:
            words = set(cells.filter(~cells.is_in(found)).str.to_lowercase()) - {"na"}
            if words and words <= {"true", "false"}:
                return Parsing("boolean", self._value_markers())
        return Parsing("string", (*self.survey.declared_missing, *found))

    def _value_markers(self) -> tuple[str, ...]:
        cells = self.survey.filled["cell"]
        found = cells.filter(markers.among_values(cells)).unique().sort()
        return (*self.survey.declared_missing, *found)

    def _changed(self, text: str) -> None:
        self.changes.append(Change(text, (self.name,)))

    def _doubt(self, doubt: str, remedy: str) -> None:
        self.why_labels = doubt
        text = f"{quoted(self.name)} is kept as labels: {doubt}."
        self.problems.append(Problem("ambiguous", (self.name,), text, remedy))


def _other(mark: str) -> str:
    return "," if mark == "." else "."


def _rows(tally: pl.DataFrame) -> int:
    return int(tally["count"].sum())


def _is_small_share(bad: pl.DataFrame, good: pl.DataFrame) -> bool:
    wrong, right = _rows(bad), _rows(good)
    return wrong <= _BAD_SHARE * (wrong + right) or (wrong == 1 and right >= 4)


def _glimpses_dates(glance: pl.Series) -> bool:
    few = glance.gather_every(len(glance) // 20 + 1)
    if not few.str.contains("[0-9].*[0-9]").any():
        return False
    return sum(dates.format_of(cell) is not None for cell in dates.tidy(few)) * 2 >= len(few)
