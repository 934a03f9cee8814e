"""One row for each group, with a rule for the cells in which its rows disagree."""

import polars as pl

from assay._runtime.arrays import Ints
from assay._runtime.errors import AssayError
from assay.data.column import Kind
from assay.data.names import words_of
from assay.data.table import Table
from assay.prepare.duplicates.roles import Census, Role, role_of

RULES = ("recent", "complete", "commonest", "mean")
_UPDATING = {"updated", "update", "modified", "changed", "edited", "last", "seen"}


def trust_order(values: pl.DataFrame, groups: Ints, rule: str, dates: pl.Series | None) -> pl.DataFrame:
    """Each `row` with its `group`, the most trusted first. Without `dates`, later rows are more recent."""
    rows = pl.DataFrame({"group": groups}).with_row_index("row")
    if rule == "recent":
        return rows.with_columns(date=dates).sort("date", "row", descending=True, nulls_last=True)
    gaps = values.select(pl.sum_horizontal(pl.all().is_null())).to_series()
    return rows.with_columns(gaps=gaps).sort("gaps", "row")


def chosen_rows(values: pl.Series, trusted: pl.DataFrame, rule: str) -> pl.Series:
    """For each group in turn, the row that gives its cell. A gap never wins over a value."""
    votes = pl.col("value").is_not_null().cast(pl.Int64)
    if rule in ("commonest", "mean"):
        votes = votes * pl.len().over("group", "value")
    rows = trusted.with_columns(value=values.gather(trusted["row"])).with_columns(votes=votes)
    winners = rows.filter(pl.col("votes") == pl.col("votes").max().over("group"))
    return winners.unique("group", keep="first").sort("group")["row"]


def means(numbers: pl.Series, groups: Ints) -> pl.Series:
    """The mean of each group in turn; whole numbers if all are."""
    rows = pl.DataFrame({"group": groups, "mean": numbers})
    found = rows.group_by("group").mean().sort("group")["mean"].round_sig_figs(15).alias(numbers.name)
    return found.cast(numbers.dtype) if (found % 1 == 0).all() else found


def quantities(table: Table) -> list[str]:
    """The columns that have a mean. Telephone numbers and postcodes do not."""
    numeric = [
        name for name, role in _roles(table, Kind.NUMERIC) if role in (Role.AGE, Role.PRICE, Role.OTHER)
    ]
    return [name for name in numeric if name not in table.unread]


def recency_column(table: Table, given: str | None) -> str | None:
    """The column that says when a row was written: the one given, or else the likeliest of the dates."""
    if given is None:
        dated = [name for name, role in _roles(table, Kind.DATETIME) if role == Role.DATE]
        return max(dated, key=lambda name: bool(_UPDATING.intersection(words_of(name))), default=None)
    if not table.schema[name := table.name_of(given)].continuous:
        raise AssayError(f'column "{name}" holds no dates or numbers, so it cannot say which row is recent.')
    return name


def _roles(table: Table, kind: Kind) -> list[tuple[str, Role | None]]:
    columns = (column for column in table.schema if column.kind == kind)
    return [(column.name, role_of(Census.of(column, table.frame[column.name]))) for column in columns]
