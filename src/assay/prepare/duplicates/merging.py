"""One row for each group, with a rule for the cells in which its rows disagree."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints
from assay._runtime.errors import AssayError
from assay.data.column import Kind
from assay.data.table import Table
from assay.prepare.duplicates.fields import Field
from assay.prepare.duplicates.headings import Role
from assay.prepare.duplicates.levels import UNLIKE, compare_rows
from assay.prepare.duplicates.roles import Census, role_of
from assay.prepare.duplicates.vocabulary import UNKNOWNS

HOME = (Role.ADDRESS, Role.REGION)
RULES = ("recent", "complete", "commonest", "mean")
_UPDATING = {"updated", "update", "modified", "changed", "edited", "last", "seen", "geandert", "aktualisiert"}


def trust_order(values: pl.DataFrame, groups: Ints, rule: str, dates: pl.Series | None) -> pl.DataFrame:
    """Each `row` with its `group`, the most trusted first. Without `dates`, later rows are more recent."""
    rows = pl.DataFrame({"group": groups}).with_row_index("row")
    if rule == "recent":
        return rows.with_columns(date=dates).sort("date", "row", descending=True, nulls_last=True)
    gaps = pl.DataFrame([~_known(cells) for cells in values]).sum_horizontal()
    return rows.with_columns(gaps=gaps).sort("gaps", "row")


def chosen_rows(values: pl.Series, trusted: pl.DataFrame, rule: str) -> pl.Series:
    """For each group in turn, the row that gives its cell. A value beats "unknown", which beats a gap."""
    support = pl.len().over("group", "value") if rule in ("commonest", "mean") else pl.lit(1)
    votes = pl.when("known").then(support + 1).otherwise(pl.col("value").is_not_null())
    rows = trusted.with_columns(
        value=values.gather(trusted["row"]), known=_known(values).gather(trusted["row"])
    )
    rows = rows.with_columns(votes=votes)
    winners = rows.filter(pl.col("votes") == pl.col("votes").max().over("group"))
    return winners.unique("group", keep="first").sort("group")["row"]


def at_one_address(fields: Sequence[Field], trusted: pl.DataFrame, rule: str) -> pl.DataFrame:
    """The `trusted` rows at their group's chosen address, lest a new street get the old postcode."""
    by_variety = sorted(fields, key=lambda field: field.collision)
    of_role = ([field for field in by_variety if field.role == role] for role in HOME)
    if not (places := [found[0] for found in of_role if found]):
        return trusted
    whole = places[0].codes.astype(np.int64) * len(places[-1].values) + places[-1].codes
    chosen = chosen_rows(pl.Series(whole).replace(0, None), trusted, rule).to_numpy()
    levels = compare_rows(places, chosen[trusted["group"].to_numpy() - 1], trusted["row"].to_numpy())
    return trusted[np.flatnonzero(~np.isin(levels, UNLIKE).any(axis=0))]


def _known(values: pl.Series) -> pl.Series:
    if values.dtype not in (pl.String, pl.Categorical, pl.Enum):
        return values.is_not_null()
    return (~values.cast(pl.String).str.to_lowercase().is_in(UNKNOWNS)).fill_null(False)


def means(numbers: pl.Series, groups: Ints) -> pl.Series:
    """The mean of each group in turn; whole numbers if all are."""
    rows = pl.DataFrame({"group": groups, "mean": numbers})
    found = rows.group_by("group").mean().sort("group")["mean"].round_sig_figs(15).alias(numbers.name)
    return found.cast(numbers.dtype) if (found % 1 == 0).all() else found


def quantities(table: Table) -> list[str]:
    """The columns that have a mean. Telephone numbers and postcodes do not."""
    return [
        one.column.name
        for one in _columns(table, Kind.NUMERIC)
        if role_of(one) in (Role.AGE, Role.PRICE, Role.OTHER)
        and one.column.name not in table.unread
        and not _may_be_code(one)
    ]


def _may_be_code(one: Census) -> bool:
    """Whole numbers that are all as long as a telephone number, or as a postcode under a blank heading."""
    digits = one.sample.str.len_chars().to_numpy()
    unnamed = all(len(word) < 3 or word in ("col", "column", "field", "var") for word in one.words)
    return bool(one.cells.dtype.is_integer() and (digits >= (4 if unnamed else 9)).sum() > 0.95 * len(digits))


def recency_column(tables: Sequence[Table], given: str | None) -> str | None:
    """The column that says when a row was written: the one given, or else the likeliest of the dates."""
    if given is None:
        dated = [
            one for table in tables for one in _columns(table, Kind.DATETIME) if role_of(one) == Role.DATE
        ]
        return max(dated, key=lambda one: bool(one.words & _UPDATING)).column.name if dated else None
    table = next((table for table in tables if given in table.frame), tables[0])
    if not table.schema[name := table.name_of(given)].continuous:
        raise AssayError(f'column "{name}" holds no dates or numbers, so it cannot say which row is recent.')
    return name


def _columns(table: Table, kind: Kind) -> list[Census]:
    return [Census.of(column, table.frame[column.name]) for column in table.schema if column.kind == kind]
