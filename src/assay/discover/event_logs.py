"""A log with a row for each event, as one example for each id."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints
from assay._runtime.errors import AssayError
from assay._runtime.words import quoted
from assay.data import Kind, Schema
from assay.data.frames import to_frame
from assay.data.names import suggests_identifier, words_of
from assay.data.table import Table
from assay.deep.layouts import in_order
from assay.discover.learning import Request
from assay.discover.logs import log_columns
from assay.quality.profile import Profile
from assay.splits.folds import units_of

_TIMES = {"time", "timestamp", "ts", "t", "step", "position", "date"}


class EventLog(NamedTuple):
    """The columns that say whose event a row is, when it was, and what happened."""

    id: str
    time: str | None
    items: list[str]

    @classmethod
    def of(cls, table: Table, request: Request, free: list[str], keep: list[str]) -> "EventLog | None":
        """The log that the request names, or that the `free` columns look like."""
        if not (key := request.id or request.group or _key(table, free)):
            return None
        key = table.name_of(key)
        time = (
            table.name_of(request.time) if request.time else _time(table, [one for one in free if one != key])
        )
        if time and not (table.frame[time].dtype.is_numeric() or table.frame[time].dtype.is_temporal()):
            raise AssayError(f"the cells of {quoted(time)} are not all dates, times or numbers.")
        free = [name for name in free if name not in (key, time)]
        if request.item and table.name_of(request.item) not in free:
            raise AssayError(f"{quoted(request.item)} has another role, so it cannot also be the --item.")
        found = (
            [table.name_of(request.item)]
            if request.item
            else [one for one in free if _is_step(table, one, key)]
        )
        items = [name for name in free if name in (*found, *keep)]
        return cls(key, time, items) if items else None

    def sequences(self, table: Table) -> pl.DataFrame:
        """A row for each id, with each item column's values as a list."""
        owners = units_of(table.frame[self.id])
        order = in_order(owners, table.frame[self.time] if self.time else None)
        events = table.frame[self.items][order]
        return to_frame(events.group_by(pl.Series("", owners[order]), maintain_order=True).all()[:, 1:])

    def labelled_rows(self, profile: Profile, target: str) -> Ints:
        """For each id, a row that has its target if any does."""
        table, classes = profile.table, pl.Series(profile.matrix[target]).fill_nan(None)
        rows = pl.DataFrame({"owner": units_of(table.frame[self.id]), "target": classes})
        known = rows.drop_nulls().unique(maintain_order=True)
        if len(mixed := known.filter(pl.col("owner").is_duplicated())):
            whose = table.frame[self.id][rows["owner"].index_of(mixed["owner"][0]) or 0]
            raise AssayError(
                f"a sequence has one class, but {quoted(target)} changes within the {quoted(self.id)} "
                f"{quoted(whose)}. Give each id one value, on any of its rows."
            )
        ordered = rows.with_row_index().sort("owner", "target", "index", nulls_last=True)
        return ordered.unique("owner", keep="first", maintain_order=True)["index"].to_numpy().astype(np.int64)


def _key(table: Table, free: list[str]) -> str | None:
    columns = tuple(column for column in table.schema if column.name in free)
    if free and (log := log_columns(replace(table, frame=table.frame[free], schema=Schema(columns)))):
        return log.key
    ids = [name for name in free if suggests_identifier(name) and _repeats(table.frame[name])]
    return ids[0] if len(ids) == 1 else None


def _time(table: Table, free: list[str]) -> str | None:
    dates = [name for name in free if table.schema[name].kind == Kind.DATETIME]
    named = [
        name
        for name in free
        if _TIMES.issuperset(words_of(name) or [""]) and table.frame[name].dtype.is_numeric()
    ]
    if len(found := dates or named) > 1:
        raise AssayError(
            f"{quoted(found[0])} and {quoted(found[1])} could both order the events. Give --time COL."
        )
    return next(iter(found), None)


def _is_step(table: Table, name: str, key: str) -> bool:
    """Whether a column changes within an id, and holds amounts or labels that recur."""
    frame, kind = table.frame, table.schema[name].kind
    changes = frame[[key, name]].n_unique() > frame[key].n_unique()
    return changes and kind != Kind.DATETIME and (kind == Kind.NUMERIC or _repeats(frame[name]))


def _repeats(values: pl.Series) -> bool:
    return 2 * values.n_unique() <= len(values)
