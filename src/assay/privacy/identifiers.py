"""The columns of a table that give a person away alone, and the identifiers inside the others."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from assay._runtime.words import counted, listed, quoted
from assay.data import Column, Kind
from assay.data.names import suggests_identifier, suggests_numbering
from assay.data.parsing import as_text
from assay.data.table import Table
from assay.privacy import shapes
from assay.privacy.direct import CONTENTS, direct_kind

ID, TEXT = "id", "text"
_CONTENTS = CONTENTS | {ID: "ids or rare labels", TEXT: "free text, which may say anything"}
_FEWEST_ROWS, _FEW_CODES, _NEARLY_ALL = 4, 20, 0.9
_TIMESTAMP = "^(1[0-9]{9}([0-9]{3})?|(19|20)[0-9]{2}[01][0-9][0-3][0-9]+)$"


@dataclass(frozen=True)
class Identifier:
    """`rows` cells of a `column` are identifiers of one `kind`, or have them `inside` other text."""

    column: str
    kind: str
    rows: int
    inside: bool = False

    @property
    def contents(self) -> str:
        """What the column holds. No value is ever quoted."""
        return _CONTENTS[self.kind] + f" in {counted(self.rows, 'cell')}" * self.inside

    @property
    def text(self) -> str:
        """The same as a sentence."""
        return f"{quoted(self.column)} holds {self.contents}."


def identifying_columns(table: Table) -> dict[str, Identifier]:
    """The direct identifiers, row ids and free texts, by name."""
    kinds = {
        column.name: direct_kind(column, values) or _row_kind(column, values)
        for column, values in zip(table.schema, table.frame, strict=True)
    }
    return {name: Identifier(name, kind, table.frame[name].count()) for name, kind in kinds.items() if kind}


def _row_kind(column: Column, values: pl.Series) -> str | None:
    """Whether a column tells rows apart or is prose, in a table of any length."""
    if column.kind in (Kind.TEXT, Kind.IDENTIFIER):
        return TEXT if column.kind == Kind.TEXT else ID
    if column.parsing.storage not in ("string", "integer", "float") or (filled := values.count()) < 2:
        return None
    different = values.drop_nulls().unique()
    apart = len(different) >= _NEARLY_ALL * filled
    if suggests_identifier(column.name) and (len(different) > _FEW_CODES or 3 * len(different) > filled):
        return ID
    if column.parsing.storage == "string":
        words = float(different.cast(pl.String).str.count_matches(r"\S+").mean())  # type: ignore[arg-type]
        rare = int((values.drop_nulls().unique_counts() == 1).sum())
        if words >= 4 and 2 * rare > len(different):
            return TEXT
        return (
            ID
            if (apart and filled >= _FEWEST_ROWS) or rare > max(2.5 * _FEW_CODES, 0.8 * len(different))
            else None
        )
    return ID if apart and filled >= _FEWEST_ROWS and _are_codes(values.drop_nulls()) else None


def _are_codes(numbers: pl.Series) -> bool:
    """Whether different numbers count the rows, or are all of one great length, as account numbers are."""
    low, high = float(numbers.min()), float(numbers.max())  # type: ignore[arg-type]
    digits = as_text(numbers.head(1000))
    if (numbers != numbers.floor()).any() or low < 0 or 1700 <= low <= high <= 2200:
        return False
    if suggests_numbering(numbers.name) or (
        len(numbers) >= _NEARLY_ALL * (high - low + 1) and low % 100 <= 2
    ):
        return True
    if 2 * digits.str.contains(f"0$|{_TIMESTAMP}").sum() > len(digits):
        return False
    rising = len(numbers) > _FEW_CODES and bool((numbers.diff().drop_nulls() > 0).all())
    one_length = digits.str.len_bytes().n_unique() <= 1 + (low >= 1e7)
    return rising or (one_length and low >= (1e5 if len(numbers) >= 200 else 1e6))


def full_names(table: Table, kinds: Mapping[str, str]) -> list[pl.Series]:
    """The names that a table holds whole, or in two columns, to look for in its text. Longest come first."""
    columns = [as_text(table.frame[name]) for name, kind in kinds.items() if kind == shapes.NAME]
    names = pl.concat(
        [pl.Series(dtype=pl.String), *columns, *[columns[0] + " " + other for other in columns[1:2]]]
    )
    names = names.filter(names.str.contains(r"\S\S \S")).unique()
    return [names.sort().gather(names.sort().str.len_bytes().arg_sort(descending=True))] * bool(len(names))


def without_identifiers(values: pl.Series, known: list[pl.Series]) -> tuple[pl.Series, list[Identifier]]:
    """A column with the identifiers inside its text masked, and what they were. Every cell is searched."""
    if values.dtype not in (pl.String, pl.Enum):
        return values, []
    cells = values.cast(pl.String)
    tally = cells.drop_nulls().alias("cell").value_counts(name="rows")
    if (spans := shapes.spans_in(tally["cell"], known)).is_empty():
        return values, []
    holders = spans.select("row", "kind").unique()
    counts = (
        holders.with_columns(tally["rows"].gather(holders["row"])).group_by("kind").agg(pl.col("rows").sum())
    )
    found = [Identifier(values.name, kind, rows, inside=True) for kind, rows in counts.sort("kind").rows()]
    return cells.replace(tally["cell"], shapes.masked(tally["cell"], spans)), found


def told(found: list[Identifier]) -> list[str]:
    """A sentence for each column."""
    contents: dict[str, list[str]] = {}
    for one in found:
        contents.setdefault(one.column, []).append(one.contents)
    return [f"{quoted(name)} holds {listed(parts, 8)}." for name, parts in contents.items()]
