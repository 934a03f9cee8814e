"""Telling a log of purchases or events, with a row for each, from a table of records."""

from typing import NamedTuple

import numpy as np
import polars as pl

from assay.data import Column, Kind
from assay.data.names import suggests_identifier
from assay.data.table import Table
from assay.privacy.direct import direct_kind

_HEAD_ROWS, _MOST_COLUMNS, _MOST_AMOUNTS = 50_000, 12, 3
_FEWEST_KEYS, _FEWEST_ITEMS, _LEAST_SIZE = 30, 4, 1.5
_NEARLY_ALL, _CATALOGUE = 0.9, 30


class Log(NamedTuple):
    """The columns of a log. With a `time` that moves on within a `key`, it holds sequences; else baskets."""

    key: str
    item: str
    time: str | None


def log_columns(table: Table) -> Log | None:
    """The table as a log, if each row says little more than that some key had some item."""
    if not 2 <= table.frame.width <= _MOST_COLUMNS:
        return None
    head = table.frame.head(_HEAD_ROWS)
    keys = [column for column in table.schema if _may_be_key(column, head[column.name])]
    keys.sort(key=lambda column: (column.kind != Kind.IDENTIFIER, -head[column.name].n_unique()))
    return next(filter(None, (_as_log(table, head, key.name) for key in keys)), None)


def _may_be_key(column: Column, values: pl.Series) -> bool:
    """An id that repeats; or any label or whole number whose rows stand together."""
    distinct = values.n_unique()
    if not _FEWEST_KEYS <= distinct <= len(values) / _LEAST_SIZE or column.parsing.storage not in (
        "string",
        "integer",
    ):
        return False
    return (
        column.kind == Kind.IDENTIFIER
        or suggests_identifier(column.name)
        or values.rle().len() * _NEARLY_ALL <= distinct
    )


def _as_log(table: Table, head: pl.DataFrame, key: str) -> Log | None:
    varying = [
        column for column in table.schema if column.name != key and not _follows(head, column.name, key)
    ]
    labels = [
        column
        for column in varying
        if not column.continuous and head[column.name].n_unique() < _NEARLY_ALL * head.height
    ]
    times = [column.name for column in varying if column.kind == Kind.DATETIME]
    most = max((head[column.name].n_unique() for column in labels), default=0)
    # Beside a few categories, amounts are what the table is about; beside a catalogue, they are its prices.
    allowed = _MOST_AMOUNTS if most >= _CATALOGUE else 0
    if most < _FEWEST_ITEMS or sum(column.kind == Kind.NUMERIC for column in varying) > allowed:
        return None
    finest = [column.name for column in labels if head[column.name].n_unique() >= _NEARLY_ALL * most]
    # Of a product's code and its name, the name is the one to read.
    item = max(
        finest, key=lambda name: float(np.nanmean(head[name].cast(pl.String).str.len_chars().to_numpy()))
    )
    if not all(_follows(head, column.name, item) for column in labels if column.name != item):
        return None
    # A report of patterns would list its items, and these are people.
    if direct_kind(table.schema[item], head[item]):
        return None
    if times:
        return Log(key, item, times[0]) if len(times) == 1 else None
    # Where every key has every item, the table is a panel in long form.
    is_panel = (
        head.select(pl.nth(head.columns.index(key), head.columns.index(item))).n_unique()
        > 0.5 * most * head[key].n_unique()
    )
    return None if is_panel else Log(key, item, None)


def _follows(head: pl.DataFrame, name: str, leader: str) -> bool:
    """Whether a column all but keeps its value among the rows that share a value of `leader`."""
    pairs = pl.DataFrame({"leader": head[leader], "follower": head[name]})
    counts = pairs.group_by("leader", "follower").len().group_by("leader").agg(pl.col("len").max())
    return bool(head.height - counts["len"].sum() <= (1 - _NEARLY_ALL) * (head.height - counts.height))
