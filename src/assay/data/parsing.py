"""How a column's raw cells become values. A `Parsing` is plain data, so it can be stored and replayed."""

from dataclasses import dataclass
from typing import Literal

import polars as pl

from assay.data.dates import parse_moments
from assay.data.numbers import parse_numbers

Storage = Literal["string", "integer", "float", "boolean", "date", "datetime", "time"]

DTYPES: dict[Storage, pl.DataType] = {
    "string": pl.String(),
    "integer": pl.Int64(),
    "float": pl.Float64(),
    "boolean": pl.Boolean(),
    "date": pl.Date(),
    "datetime": pl.Datetime("us"),
    "time": pl.Time(),
}


@dataclass(frozen=True)
class Parsing:
    """The type that cells are stored as, the cells that mean missing, and the spelling of the rest."""

    storage: Storage = "string"
    markers: tuple[str, ...] = ()
    decimal: str = "."
    formats: tuple[str, ...] = ()

    def apply(self, cells: pl.Series) -> pl.Series:
        """The values of `cells`. A cell that does not fit becomes missing."""
        if cells.dtype != pl.String and not isinstance(cells.dtype, pl.Enum):
            if storage_of(cells.dtype) == self.storage or (
                cells.dtype.is_numeric() and self.storage in ("integer", "float")
            ):
                return finite(cells)
            if cells.dtype.is_temporal() and self.storage in ("date", "datetime"):
                return cells.cast(DTYPES[self.storage])
        text = as_text(cells).str.strip_chars()
        text = text.set(text.is_in(["", *self.markers]), None)
        return self._convert(text).alias(cells.name)

    def _convert(self, text: pl.Series) -> pl.Series:
        match self.storage:
            case "integer" | "float":
                return finite(parse_numbers(text, self.decimal, whole=self.storage == "integer"))
            case "boolean":
                truths = {"true": True, "false": False}
                return text.str.to_lowercase().replace_strict(truths, default=None, return_dtype=pl.Boolean)
            case "date" | "datetime" | "time":
                return parse_moments(text, self.formats).cast(DTYPES[self.storage])
        return text


def storage_of(dtype: pl.DataType) -> Storage:
    """The storage that holds a Polars type."""
    if dtype.is_numeric():
        return "integer" if dtype.is_integer() else "float"
    return next((name for name, known in DTYPES.items() if dtype.base_type() == known.base_type()), "string")


def finite(values: pl.Series) -> pl.Series:
    """`values` with NaN and infinities made missing."""
    if not values.dtype.is_float() or values.is_finite().all():
        return values
    return values.set(~values.is_finite().fill_null(True), None)


def as_text(values: pl.Series) -> pl.Series:
    """Values as the cells that would be read back to them. A whole float loses its ".0"."""
    text = values.cast(pl.String)
    return text.str.strip_suffix(".0") if values.dtype.is_float() else text
