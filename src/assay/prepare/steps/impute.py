"""Filling gaps."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import polars as pl

from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_count
from assay._runtime.words import listed, percent, quoted
from assay.data import Kind
from assay.data.column import Value
from assay.data.parsing import Parsing, as_text, storage_of
from assay.prepare.cells import parse, put
from assay.prepare.columns import numbers, take
from assay.prepare.losses import warn
from assay.prepare.steps.base import ColumnStep, replaced
from assay.prepare.steps.estimates import Donors, Equations
from assay.prepare.steps.scale import mean_of
from assay.prepare.training import LABELS, TrainingRows

_STRATEGIES = {
    "mean": "average",
    "median": "",
    "mode": "most_frequent commonest",
    "constant": "value",
    "group_mean": "group groupby mean_by_group class class_mean mean_by_class",
    "knn": "nearest neighbors neighbours",
    "iterative": "regression iterative_regression mice",
}
_MEASURED = (Kind.NUMERIC, *LABELS, Kind.DATETIME)


@dataclass(frozen=True)
class Fills:
    """A gap takes the `model`'s estimate or its group's value if there is one, and else its column's."""

    values: dict[str, Value] = field(default_factory=dict)
    groups: dict[str, dict[str, Value]] = field(default_factory=dict)
    marked: tuple[str, ...] = ()
    model: Donors | Equations | None = None


@dataclass(frozen=True)
class Impute(ColumnStep):
    """Labels have no mean or median, and take their mode. Ids and free text are filled only if named."""

    name = "impute"
    strategy: str = "mean"
    fill_value: Value | None = None
    by: str | None = None
    n_neighbors: int = 5
    add_indicator: bool = False
    fitted: Fills | None = None

    def __post_init__(self) -> None:
        self._settle("strategy", _STRATEGIES)
        check_count("n_neighbors", self.n_neighbors)
        if self.fill_value is not None and self.strategy != "constant":
            raise AssayError(f'a value to fill with needs the strategy "constant", not "{self.strategy}".')
        if self.by is not None and self.strategy != "group_mean":
            raise AssayError(f'a column to group by needs the strategy "group_mean", not "{self.strategy}".')

    @property
    def kinds(self) -> Sequence[Kind]:
        """Every kind that has a usual value."""
        return _MEASURED

    @property
    def reads(self) -> list[str]:
        """The filled columns, and those that their values depend on."""
        fills = self.fitted or Fills()
        return [
            *fills.values,
            *([self.by] if self.by else []),
            *(fills.model.schema.names if fills.model else []),
        ]

    def fit(self, examples: TrainingRows) -> Self:
        """This step with a value for every column, since later rows may have gaps anywhere."""
        columns = [examples.frame.get_column(name) for name in self.chosen(examples)]
        found = {one.name: self.learn(one, examples) for one in columns}
        values = {name: value for name, value in found.items() if value is not None}
        if empty := [one.name for one in columns if not one.count() and one.name not in values]:
            warn(f"There is no value in {listed(map(quoted, empty))} to fill the gaps from.")
        groups = usual_by_group(examples, list(values), take(examples.frame, self.by)) if self.by else {}
        marked = tuple(
            one.name for one in columns if self.add_indicator and one.has_nulls() and one.name in values
        )
        return replace(self, fitted=Fills(values, groups, marked, self._model(examples, list(values))))

    def learn(self, values: pl.Series, examples: TrainingRows) -> Value | None:
        """The value for a column's gaps, if it has one."""
        if self.strategy == "constant":
            return self._constant(values)
        return usual(
            values.drop_nulls() if values.has_nulls() else values,
            examples.columns[values.name].kind,
            self.strategy,
        )

    def apply(self, frame: pl.DataFrame, keys: pl.Series | None = None) -> pl.DataFrame:
        """The filled table. `keys` are each row's group, where that is not one of its columns."""
        fills = self.fitted or Fills()
        keys = take(frame, self.by) if self.by else keys
        estimates = fills.model.estimates(frame, list(fills.values)) if fills.model else {}
        changed = {}
        for name, value in fills.values.items():
            values = filled = take(frame, name)
            if values.has_nulls():
                if keys is not None and fills.groups.get(name):
                    estimates[name] = _looked_up(keys, fills.groups[name])
                for others in (*([estimates[name]] if name in estimates else []), pl.Series([value])):
                    filled = _filled(filled, others)
            changed[values.name] = [filled]
            if name in fills.marked:
                changed[values.name].append(values.is_null().cast(pl.Int8).alias(f"{name}_was_missing"))
        return replaced(frame, changed)

    def _constant(self, values: pl.Series) -> Value | None:
        storage = storage_of(values.dtype)
        if self.fill_value is None:
            return {"string": "missing", "integer": 0, "float": 0, "boolean": False}.get(storage)  # type: ignore[return-value]
        value: Value | None = parse(as_text(pl.Series([self.fill_value])), Parsing(storage), Kind.NUMERIC)[0]
        if value is None and self.columns:
            raise AssayError(
                f"{quoted(self.fill_value)} does not fit among the values of {quoted(values.name)}."
            )
        return value

    def _model(self, examples: TrainingRows, names: list[str]) -> Donors | Equations | None:
        if self.strategy not in ("knn", "iterative") or not names:
            return None
        # `names` leaves out the target, which must never shape its own predictors.
        known = [name for name in examples.names(_MEASURED, self.skip) if examples.frame[name].count()]
        schema = examples.schema(dict.fromkeys([*known, *names]))
        if self.strategy == "knn":
            return Donors.of(schema, examples.frame, self.n_neighbors)
        return Equations.of(schema, examples.frame)


def usual(known: pl.Series, kind: Kind, strategy: str) -> Value | None:
    """The mean, median or mode of a column without gaps. A date takes the earlier of two medians."""
    if known.is_empty():
        return None
    if strategy == "mode" or kind not in (Kind.NUMERIC, Kind.DATETIME):
        return known.mode().sort()[0]  # type: ignore[no-any-return]
    if kind == Kind.DATETIME:
        return known.sort()[(len(known) - 1) // 2]  # type: ignore[no-any-return]
    return float(np.median(numbers(known)) if strategy == "median" else mean_of(numbers(known)))


def usual_by_group(examples: TrainingRows, names: list[str], keys: pl.Series) -> dict[str, dict[str, Value]]:
    """For each column, the mean or the mode among the rows of each key."""
    groups = {}
    for name in (name for name in names if name != keys.name):
        rows = pl.DataFrame({"key": as_text(keys), "value": examples.frame.get_column(name)}).drop_nulls()
        value, kind = pl.col("value").sort(), examples.columns[name].kind
        middle = value.get((pl.len() - 1) // 2) if kind == Kind.DATETIME else value.mode().sort().first()
        found = rows.group_by("key").agg(value.mean() if kind == Kind.NUMERIC else middle)
        groups[name] = dict(found.sort("key").iter_rows())
    return groups


def variance_kept(before: pl.DataFrame, after: pl.DataFrame) -> dict[str, float]:
    """The variance of each filled numeric column, as a share of what it was."""
    kept: dict[str, float] = {}
    for values in before:
        filled = after.get_column(values.name, default=values)
        if values.dtype.is_numeric() and filled.count() > values.count() and (variance := values.var()):
            kept[values.name] = filled.var() / variance  # type: ignore[operator,assignment]
    return {name: share for name, share in kept.items() if math.isfinite(share)}


def variance_note(kept: dict[str, float]) -> str:
    """How far filling moved the variances, in a sentence."""
    moved = sorted(kept.items(), key=lambda pair: -abs(pair[1] - 1))
    parts = (
        f"{quoted(name)} {'down' if share <= 1 else 'up'} {percent(abs(1 - share))}" for name, share in moved
    )
    return f"Filling the gaps moved the variance of {listed(parts)}."


def _looked_up(keys: pl.Series, values: dict[str, Value]) -> pl.Series:
    found = pl.Series(list(values.values()), strict=False)
    return as_text(keys).replace_strict(list(values), found, default=None, return_dtype=found.dtype)


def _filled(values: pl.Series, others: pl.Series) -> pl.Series:
    if not values.has_nulls():
        return values
    storages = {
        storage_of(one.dtype).replace("integer", "float").removesuffix("time") for one in (values, others)
    }
    if len(storages) > 1 and others.count() and storage_of(values.dtype) != "string":
        raise AssayError(f"{quoted(others.drop_nulls()[0])} cannot fill the gaps of {quoted(values.name)}.")
    return put(values, others, values.is_null())
