"""Reading cells by a parsing that is already settled, and noticing each cell that does not fit it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from assay.data import Column, Kind, markers
from assay.data.hints import Hints
from assay.data.inference import infer
from assay.data.numbers import may_be_codes
from assay.data.parsing import Parsing, as_text
from assay.data.settled import by_distinct, quick_numbers
from assay.prepare.losses import warn_lost

# These can be read in one way only, so they are accepted whatever the first file used.
_ISO = {
    "date": ("%Y-%m-%d", "%Y-%m-%d %H:%M:%S%.f"),
    "datetime": ("%Y-%m-%d %H:%M:%S%.f", "%Y-%m-%dT%H:%M:%S%.f", "%Y-%m-%d %H:%M", "%Y-%m-%d"),
    "time": ("%H:%M:%S%.f", "%H:%M"),
}
_FAMILIES = {"integer": "float", "date": "datetime"}
# Fewer cells than this that are written in another way may be slips.
_PROOF = 3


class Reading(NamedTuple):
    """Values, which cells were `unreadable`, and the `parsing` that was used."""

    values: pl.Series
    unreadable: pl.Series
    parsing: Parsing


def read(cells: pl.Series, parsing: Parsing, kind: Kind) -> Reading:
    """Cells read by `parsing`, unless they prove that they have another decimal mark or form of date."""
    values = parse(cells, parsing, kind)
    lost = unreadable(cells, values, parsing)
    if lost.any() and (rival := _rival(cells.filter(lost), parsing)):
        others = parse(cells, rival, kind)
        if others.dtype != pl.String and _reads_better(others, values):
            return Reading(others, unreadable(cells, others, rival), rival)
    return Reading(values, lost, parsing)


def parse(cells: pl.Series, parsing: Parsing, kind: Kind) -> pl.Series:
    """The values of `cells`. Codes that were whole numbers stay text, should numbers no longer hold them."""
    if parsing.storage == "string":
        return cells if isinstance(cells.dtype, pl.Enum) else parsing.apply(cells)
    values = (
        quick_numbers(cells, parsing) if parsing.storage in ("integer", "float") else _others(cells, parsing)
    )
    is_code = parsing.storage == "integer" and kind in (Kind.IDENTIFIER, Kind.NOMINAL)
    if is_code and cells.dtype == pl.String:
        text = replace(parsing, storage="string").apply(cells)
        if values.dtype.is_float() or may_be_codes(text) or unreadable(cells, values, parsing).any():
            return text
    return values


def parse_loudly(cells: pl.Series, column: Column, *, warn: bool) -> pl.Series:
    """The values that `read` gives, with a warning that names the cells that it made missing."""
    values, lost, _ = read(cells, column.parsing, column.kind)
    if warn:
        warn_lost(cells, lost, "could not be read")
    return values


def unreadable(cells: pl.Series, values: pl.Series, parsing: Parsing) -> pl.Series:
    """Which cells became missing without being a way to write that."""
    if values.null_count() == cells.null_count():
        return pl.Series(np.zeros(len(cells), np.bool_))
    lost = values.is_null() & cells.is_not_null()
    text = as_text(cells.filter(lost)).str.strip_chars()
    return lost.scatter(lost.arg_true(), ~(text.is_in(["", *parsing.markers]) | markers.among_values(text)))


def put(values: pl.Series, others: pl.Series, where: pl.Series) -> pl.Series:
    """`values` with `others` in the rows `where`, in a type that holds both. `others` may be one value."""
    if not where.any():
        return values
    if isinstance(values.dtype, pl.Enum):
        return in_order(put(as_text(values), others, where), values.dtype.categories.to_list())
    if values.dtype == pl.String:
        others = as_text(others)
    if values.dtype.is_integer() and others.dtype.is_float():
        whole = others.cast(values.dtype, strict=False)
        others = whole if whole.cast(pl.Float64).equals(others) else others
    return pl.select(pl.when(where).then(others).otherwise(values).alias(values.name)).to_series()


def in_order(labels: pl.Series, levels: list[str]) -> pl.Series:
    """Labels as an enum of `levels`, which any other labels follow."""
    others = sorted(set(labels.drop_nulls().unique()) - set(levels))
    return labels.cast(pl.Enum([*dict.fromkeys(levels), *others]))


def _rival(lost: pl.Series, parsing: Parsing) -> Parsing | None:
    """The other way to read a column that its `lost` cells show beyond doubt, if they show one."""
    (found,) = infer(lost.to_frame(), Hints())
    shown = found.column.parsing
    families = {_FAMILIES.get(one.storage, one.storage) for one in (shown, parsing)}
    if len(families) > 1 or any(problem.kind == "ambiguous" for problem in found.problems):
        return None
    return replace(parsing, decimal=shown.decimal, formats=shown.formats)


def _reads_better(others: pl.Series, values: pl.Series) -> bool:
    """Whether a second reading loses no cell of the first, and gains enough to overrule where they differ."""
    gained, disputed = others.count() - values.count(), int((others != values).sum())
    return gained >= np.clip(disputed, 1, _PROOF) and not (others.is_null() & values.is_not_null()).any()


def _others(cells: pl.Series, parsing: Parsing) -> pl.Series:
    # Days are read with their times, in case a later file has some.
    wide = replace(parsing, storage="datetime") if parsing.storage == "date" else parsing
    values = by_distinct(cells, wide)
    if parsing.storage in _ISO and (rest := values.is_null() & cells.is_not_null()).any():
        standard = by_distinct(cells.filter(rest), replace(wide, formats=_ISO[parsing.storage]))
        values = values.scatter(rest.arg_true(), standard)
    are_days = parsing.storage == "date" and (values == values.dt.truncate("1d")).all()
    return values.cast(pl.Date) if are_days else values
