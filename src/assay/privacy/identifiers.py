"""The columns of a table that give a person away alone, and the identifiers inside the others."""

from collections.abc import Container, Mapping
from dataclasses import dataclass

import polars as pl

from assay._runtime.words import counted, listed, quoted
from assay.data import Column, Kind
from assay.data.names import suggests_identifier, suggests_numbering
from assay.data.parsing import as_text
from assay.data.table import Table
from assay.privacy import headings, shapes
from assay.privacy.counting import folded_codes, settles
from assay.privacy.direct import CONTENTS, direct_kind

ID, TEXT = "id", "text"
TWIN = "label of a person"
ALL_CONTENTS = CONTENTS | {
    TWIN: "a label for each person",
    ID: "ids or rare labels",
    TEXT: "free text, which may say anything",
}
_FEWEST_ROWS, _FEW_CODES, _NEARLY_ALL, _TWIN_ROWS = 4, 20, 0.9, 50_000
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
        return ALL_CONTENTS[self.kind] + f" in {counted(self.rows, 'cell')}" * self.inside

    @property
    def text(self) -> str:
        """The same as a sentence."""
        return f"{quoted(self.column)} holds {self.contents}."


def identifying_columns(table: Table) -> dict[str, Identifier]:
    """The direct identifiers, row ids and free texts, by name."""
    direct = direct_kinds(table)
    kinds = {
        column.name: direct.get(column.name) or _row_kind(column, values)
        for column, values in zip(table.schema, table.frame, strict=True)
    }
    return {name: Identifier(name, kind, table.frame[name].count()) for name, kind in kinds.items() if kind}


def direct_kinds(table: Table, spared: Container[str] = ()) -> dict[str, str]:
    """The kind of each column that names people outright. `spared` columns are not judged."""
    columns = [column for column in table.schema if column.name not in spared]
    kinds = {one.name: kind for one in columns if (kind := direct_kind(one, table.frame[one.name]))}
    labels = [one.name for one in columns if kinds and one.name not in kinds and _may_be_twin(one)]
    head = table.frame.head(_TWIN_ROWS)
    people = [folded_codes(head[name]) for name in kinds if labels]
    for name in labels:
        codes = folded_codes(head[name])
        if any(settles(codes, one) and settles(one, codes) for one in people):
            kinds[name] = TWIN
    return kinds


def _may_be_twin(column: Column) -> bool:
    """Whether many labels could pair off with an identifier's values, as names in any script would."""
    words = headings.words_in(column.name)
    many = column.parsing.storage == "string" and len(column.levels) > _FEW_CODES
    return many and not headings.names_things(words) and not words & headings.KNOWABLE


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
    return ID if apart and filled >= _FEWEST_ROWS and are_codes(values.drop_nulls()) else None


def are_codes(numbers: pl.Series) -> bool:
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


def known_cells(table: Table, kinds: Mapping[str, str]) -> list[pl.Series]:
    """The full names and telephone numbers that a table holds, to look for in its text.

    Each series is named by its kind, and has its longest cells first.
    """

    def columns(kind: str) -> list[pl.Series]:
        return [as_text(table.frame[name]) for name in kinds if kinds[name] == kind]

    names = columns(shapes.NAME)
    names += [names[0] + " " + other for other in names[1:2]]
    sought = {shapes.NAME: (names, r"\S\S \S"), shapes.PHONE: (columns(shapes.PHONE), r"([0-9].*){8}")}
    joined = ((kind, pl.concat(some), form) for kind, (some, form) in sought.items() if some)
    known = (
        cells.filter(cells.str.contains(form)).unique().sort().alias(kind) for kind, cells, form in joined
    )
    return [one.gather(one.str.len_bytes().arg_sort(descending=True)) for one in known if len(one)]


def searchable(name: str, labels: pl.Series) -> pl.Series:
    """Which of a column's labels to search. Among barcodes, some pass for card numbers by chance."""
    if headings.words_in(name) & headings.FIGURES:
        usual = labels.str.contains(r"^[0-9 ./-]+$")
    else:
        lengths = labels.str.len_bytes()
        usual = labels.str.contains("^[0-9]+$") & (lengths == (lengths.median() or 0))
    return ~usual | (usual.sum() < max(_FEWEST_ROWS, 0.8 * len(labels)))


def without_identifiers(values: pl.Series, known: list[pl.Series]) -> tuple[pl.Series, list[Identifier]]:
    """A column with the identifiers inside its text masked, and what they were. Every cell is searched."""
    if values.dtype not in (pl.String, pl.Enum):
        return values, []
    cells = values.cast(pl.String)
    tally = cells.drop_nulls().alias("cell").value_counts(name="rows")
    tally = tally.filter(searchable(values.name, tally["cell"]))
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
