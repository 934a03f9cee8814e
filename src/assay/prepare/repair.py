"""The safe repairs of one column, as plain data, and the account of what they change."""

import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from assay._runtime.errors import AssayError
from assay._runtime.words import quoted
from assay.data import Kind, markers, spellings
from assay.data.column import Level, Value
from assay.data.parsing import Parsing, Storage, as_text
from assay.prepare import cells as reading
from assay.prepare import losses
from assay.prepare.log import NO_ENTRIES, entries, shown

_NEEDS = {Kind.NUMERIC: ("integer", "float"), Kind.DATETIME: ("date", "datetime", "time")}
_GLANCE = 50


class Stages(NamedTuple):
    """A column after each stage of its repair. `unreadable` marks the cells that `parsing` lost."""

    mapped: pl.Series
    parsed: pl.Series
    unreadable: pl.Series
    values: pl.Series
    parsing: Parsing

    @property
    def misread(self) -> bool:
        """Whether too many cells were lost for slips: they are written in some other way."""
        lost = int(self.unreadable.sum())
        return lost >= 3 and lost > self.parsed.count() / 4


@dataclass(frozen=True)
class Repair:
    """Cells go through `map`, are parsed as `type`, lose their `placeholders` and get their usual spelling.

    `levels` are the known labels, lowest first in an ordinal. A later label that differs from one only in
    case or spacing becomes it, unless the column is `as_is`. Without a `kind`, the rest is yet to be learned.
    `percent` says that the numbers came with that sign.
    """

    kind: Kind | None = None
    type: Storage = "string"
    missing: tuple[str, ...] = ()
    decimal: str = "."
    percent: bool = False
    formats: tuple[str, ...] = ()
    placeholders: tuple[Value, ...] = ()
    levels: tuple[str, ...] = ()
    spellings: dict[str, str] = field(default_factory=dict)
    map: dict[str, Level] = field(default_factory=dict)
    as_is: bool = False
    tolerant: bool = False

    def __post_init__(self) -> None:
        if self.decimal not in (".", ","):
            raise AssayError(f'the decimal mark must be "." or ",", not {quoted(self.decimal)}.')
        if self.kind in _NEEDS and self.type not in _NEEDS[self.kind]:
            raise AssayError(f'the kind "{self.kind}" needs a type such as "{_NEEDS[self.kind][1]}".')

    @property
    def parsing(self) -> Parsing:
        """How the cells are read."""
        return Parsing(self.type, self.missing, self.decimal, self.formats)

    def stages(self, cells: pl.Series) -> Stages:
        """The repair of some cells, stage by stage."""
        mapped = through(cells, self.map)
        parsed, unreadable, parsing = reading.read(mapped, self.parsing, self.kind or Kind.TEXT)
        values = self.respelled(self._without_placeholders(parsed))
        return Stages(mapped, parsed, unreadable, values, parsing)

    def vetted(self, stages: Stages) -> Stages:
        """`stages`, after a warning of unreadable cells, or an error if they are over a fifth of all."""
        if stages.misread and not self.tolerant:
            raise AssayError(
                f"{stages.unreadable.sum():,} cells of {quoted(stages.values.name)}, such as "
                f"{quoted(stages.mapped.filter(stages.unreadable)[0])}, "
                f"do not read as the {self.type} values "
                "of the first table did. Correct them, or the column's type, decimal or formats in the "
                "recipe; tolerant = true there makes them missing."
            )
        if stages.parsing != self.parsing:
            logging.getLogger("assay").info(
                "Read %s as it is written here, which is not as in the first table.",
                quoted(stages.values.name),
            )
        self._check_percent(stages)
        losses.warn_lost(stages.mapped, stages.unreadable, "could not be read")
        losses.warn_rounded(stages.mapped, stages.parsed)
        return stages

    def respelled(self, values: pl.Series) -> pl.Series:
        """Labels in their usual spelling. Ranks, and labels that came as an enum, are an enum."""
        if self.type != "string":
            return values
        labels = as_text(values)
        if usual := self.spellings | self._new_variants(labels):
            labels = labels.replace(usual)
        if self.kind == Kind.ORDINAL:
            return reading.in_order(labels, list(self.levels))
        if isinstance(values.dtype, pl.Enum):
            gone = {*usual, *self.placeholders}
            return reading.in_order(labels, [one for one in values.dtype.categories if one not in gone])
        return labels

    def _check_percent(self, stages: Stages) -> None:
        """A workbook holds 41% as 0.41, and a text file as 41 with a sign."""
        values, name = stages.values, quoted(stages.values.name)
        if not values.dtype.is_numeric() or self.percent == are_percentages(stages.mapped):
            return
        if not self.percent:
            losses.warn(f"{name} has % signs, which the first table had not. 41% is read as 41, not 0.41.")
        elif len(small := values.filter(values.abs().is_between(0, 1, "none"))) > (values != 0).sum() / 2:
            raise AssayError(
                f"{name} had % signs in the first table, and here has numbers such as {small[0]}, which may "
                "be fractions. Save the table as CSV with the signs, "
                "or take percent = true out of the recipe."
            )

    def _new_variants(self, labels: pl.Series) -> dict[str, str | None]:
        if self.as_is or not self.levels:
            return {}
        new = labels.filter(~labels.is_in([*self.levels, *self.spellings])).drop_nulls().unique()
        found = spellings.clear_variants(dict.fromkeys(new, 0) | dict.fromkeys(self.levels, 1))
        gaps = markers.among_labels(pl.concat([new, pl.Series(self.levels)]), gaps_are_blank=True)
        usual = {label: level for label, level in found.items() if level in self.levels} | dict.fromkeys(gaps)
        usual |= _lost_zeros(labels, self.levels)
        return {label: level for label, level in usual.items() if label not in self.levels}

    def _without_placeholders(self, values: pl.Series) -> pl.Series:
        if not self.placeholders:
            return values
        codes = pl.Series([as_text(pl.Series([value]))[0] for value in self.placeholders])
        if self.type == "string" or values.dtype == pl.String:
            holes = as_text(values).is_in(codes.to_list())
        else:
            known = reading.parse(codes, Parsing(self.type), Kind.NUMERIC).drop_nulls()
            holes = pl.select(pl.any_horizontal(False, *(values == code for code in known))).to_series()
        return pl.select(pl.when(~holes).then(values).alias(values.name)).to_series()


def are_percentages(cells: pl.Series) -> bool:
    """Whether some of the first numbers among `cells` are written with a % sign."""
    if cells.dtype != pl.String:
        return False
    first = (cells.drop_nulls() if cells.has_nulls() else cells).slice(0, _GLANCE).to_list()
    return "".join(first).count("%") > len(first) / 4


def _lost_zeros(labels: pl.Series, levels: tuple[str, ...]) -> dict[str, str]:
    """The codes that some labels were, if a spreadsheet has taken the leading zeros off them all."""
    padded = [level for level in levels if re.fullmatch("0[0-9]+", level)]
    bare = {str(int(level)): level for level in padded}
    return bare if padded and len(bare) == len(padded) and not labels.str.contains("^0[0-9]").any() else {}


def through(cells: pl.Series, mapping: Mapping[str, Level]) -> pl.Series:
    """Cells with those that `mapping` names replaced. Outer spaces do not count, nor case if no key fits."""
    if not mapping:
        return cells
    exact = {old.strip(): as_text(pl.Series([new]))[0] for old, new in mapping.items()}
    folded = {old.casefold(): new for old, new in exact.items()}
    text = as_text(cells)
    found = {
        cell: exact.get(cell.strip(), folded.get(cell.strip().casefold(), cell))
        for cell in text.drop_nulls().unique()
    }
    return text.replace(found) if found else text


def changes(written: pl.Series, stages: Stages, *, mapping: bool) -> pl.DataFrame:
    """The log's entries for each cell that is no longer what was written. The repair may have a `mapping`."""
    if _is_plain(written, stages.values) or (at := _differs(written, stages.values).arg_true()).is_empty():
        return NO_ENTRIES
    columns = (written, stages.mapped, stages.parsed, stages.unreadable, stages.values)
    before, mapped, parsed, unreadable, after = (column.gather(at) for column in columns)
    what = (
        "spaces"
        if after.dtype in (pl.String, pl.Enum)
        else "number"
        if after.dtype.is_numeric()
        else "format"
    )
    reason = (
        pl.when(unreadable).then(pl.lit("unreadable"))
        .when(shown(before).ne_missing(shown(mapped)) & mapping).then(pl.lit("mapping"))
        .when(parsed.is_null()).then(pl.lit("missing marker"))
        .when(after.is_null()).then(pl.lit("placeholder"))
        .when(shown(parsed) != shown(after)).then(pl.lit("spelling"))
        .otherwise(pl.lit(what))
    )  # fmt: skip
    return entries(at, written.name, before, after, pl.select(reason).to_series())


def _is_plain(cells: pl.Series, values: pl.Series) -> bool:
    """A quick proof that no cell differs, for the usual column of numbers."""
    if cells.dtype != pl.String or not values.dtype.is_numeric() or cells.null_count() != values.null_count():
        return False
    return cells.cast(values.dtype, strict=False).equals(values) and losses.rounded(cells, values) is None


def _differs(cells: pl.Series, values: pl.Series) -> pl.Series:
    """A number that was plainly written, such as 1.50, has not changed; nor has an empty cell."""
    if cells.dtype == values.dtype != pl.String:
        return (cells.fill_nan(None) if cells.dtype.is_float() else cells).ne_missing(values)
    text = shown(cells)
    filled = (text != "").fill_null(False)
    if not values.dtype.is_numeric():
        return filled & text.ne_missing(shown(values))
    same = (text.cast(values.dtype, strict=False) == values).fill_null(False)
    rounded = losses.rounded(text, values)
    return filled & (~same if rounded is None else ~same | rounded)
