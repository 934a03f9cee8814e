"""The description of one column, apart from its values."""

from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from enum import StrEnum

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats
from assay._runtime.lazy import lazy
from assay.data.parsing import Parsing

Level = str | int | float | bool
Value = Level | date | datetime | time
UNSEEN = -1.0
_EPOCH = datetime(1970, 1, 1)


class Kind(StrEnum):
    """What a column's values mean, and so what may be done with them."""

    NUMERIC = "numeric"
    NOMINAL = "nominal"
    ORDINAL = "ordinal"
    BINARY = "binary"
    DATETIME = "datetime"
    TEXT = "text"
    IDENTIFIER = "identifier"


@dataclass(frozen=True)
class Column:
    """A column's kind, why it has it, its levels, and how its cells were parsed.

    `placeholders` are values that stand for missing. `spellings` pairs a variant with the level that
    it means. Both stay in the table, and are resolved whenever it is encoded or selected from.
    """

    name: str
    kind: Kind
    reason: str = field(default="", compare=False)
    levels: tuple[Level, ...] = field(default=(), hash=False, repr=False)
    parsing: Parsing = field(default_factory=Parsing, repr=False)
    placeholders: tuple[Value, ...] = ()
    spellings: tuple[tuple[str, str], ...] = field(default=(), hash=False, repr=False)

    @property
    def categorical(self) -> bool:
        """Whether values are encoded as positions in `levels`."""
        return self.kind in (Kind.NOMINAL, Kind.ORDINAL, Kind.BINARY)

    @property
    def continuous(self) -> bool:
        """Whether values are encoded as magnitudes."""
        return self.kind in (Kind.NUMERIC, Kind.DATETIME)

    def encode(self, values: pl.Series) -> Floats:
        """Parsed values as floats: NaN if missing, `UNSEEN` for a new level, 0 for any text or id."""
        if self.categorical:
            return self._codes(values)
        if not self.continuous:
            return np.where(values.is_null().to_numpy(), np.nan, 0.0)
        numbers = values.to_physical().cast(pl.Float64).to_numpy()
        if self.placeholders:
            holes = np.isin(numbers, [self.to_number(value) for value in self.placeholders])
            return np.where(holes, np.nan, numbers)
        return numbers

    def to_number(self, value: Value) -> float:
        """The code of one value. Dates count days, date-times microseconds and times nanoseconds."""
        if self.categorical:
            return self._code_of.get(value, UNSEEN)
        return float(pl.Series([value]).to_physical()[0])

    def to_value(self, number: float) -> Value:
        """The value that `to_number` turns into `number`."""
        if self.categorical:
            return self.levels[int(number)]
        match self.parsing.storage:
            case "date":
                return (_EPOCH + timedelta(days=int(np.floor(number)))).date()
            case "datetime":
                return _EPOCH + timedelta(microseconds=int(number))
            case "time":
                return (_EPOCH + timedelta(microseconds=int(number) // 1000)).time()
        return int(number) if number == int(number) and abs(number) < 2**53 else float(number)

    @lazy
    def _code_of(self) -> dict[Value, float]:
        return {level: float(code) for code, level in enumerate(self.levels)}

    def _codes(self, values: pl.Series) -> Floats:
        code_of = self._code_of | {variant: self._code_of[level] for variant, level in self.spellings}
        if self.parsing.storage == "string":
            positions = values.cast(pl.String).cast(pl.Enum(list(map(str, code_of))), strict=False)
            last = len(code_of)
            found = positions.to_physical().cast(pl.Int32).fill_null(last).to_numpy()
            codes = np.array([*code_of.values(), UNSEEN])[found]
        else:
            known = pl.Series(list(code_of), strict=False).cast(
                pl.Float64 if values.dtype.is_float() else pl.Int128
            )
            codes = (
                values.cast(known.dtype)
                .replace_strict(known, list(code_of.values()), default=UNSEEN, return_dtype=pl.Float64)
                .to_numpy(writable=True)
            )
        if values.has_nulls():
            codes[values.is_null().to_numpy()] = np.nan
        return np.asarray(codes)
