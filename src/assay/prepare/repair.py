"""The safe repairs of one column, as plain data, and the account of what they change."""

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
from assay.prepare.log import NO_ENTRIES, entries, shown

_NEEDS = {Kind.NUMERIC: ("integer", "float"), Kind.DATETIME: ("date", "datetime", "time")}


class Stages(NamedTuple):
    """A column after each stage of its repair. `unreadable` marks the cells that parsing lost."""

    mapped: pl.Series
    parsed: pl.Series
    unreadable: pl.Series
    values: pl.Series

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
    """

    kind: Kind | None = None
    type: Storage = "string"
    missing: tuple[str, ...] = ()
    decimal: str = "."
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
        parsed = reading.parse(mapped, self.parsing, self.kind or Kind.TEXT)
        values = self.respelled(self._without_placeholders(parsed))
        return Stages(mapped, parsed, reading.unreadable(mapped, parsed, self.parsing), values)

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
        reading.warn_lost(stages.mapped, stages.unreadable, "could not be read")
        reading.warn_rounded(stages.mapped, stages.parsed)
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

    def _new_variants(self, labels: pl.Series) -> dict[str, str | None]:
        if self.as_is or not self.levels:
            return {}
        new = labels.filter(~labels.is_in([*self.levels, *self.spellings])).drop_nulls().unique()
        found = spellings.clear_variants(dict.fromkeys(new, 0) | dict.fromkeys(self.levels, 1))
        gaps = markers.among_labels(pl.concat([new, pl.Series(self.levels)]), gaps_are_blank=True)
        usual = {label: level for label, level in found.items() if level in self.levels} | dict.fromkeys(gaps)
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
    at = _differs(written, stages.values).arg_true()
    if at.is_empty():
        return NO_ENTRIES
    before, mapped, parsed, unreadable, after = (column.gather(at) for column in (written, *stages))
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


def _differs(cells: pl.Series, values: pl.Series) -> pl.Series:
    """A number that was plainly written, such as 1.50, has not changed; nor has an empty cell."""
    if cells.dtype == values.dtype != pl.String:
        return (cells.fill_nan(None) if cells.dtype.is_float() else cells).ne_missing(values)
    text = shown(cells)
    filled = (text != "").fill_null(False)
    if not values.dtype.is_numeric():
        return filled & text.ne_missing(shown(values))
    same = (text.cast(values.dtype, strict=False) == values).fill_null(False)
    return filled & (~same | reading.rounded(text, values))
