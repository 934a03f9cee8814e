"""Encoding: labels, ranks and thresholds become numbers."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from assay._runtime.errors import AssayError
from assay._runtime.memory import require_memory
from assay._runtime.parameters import check_count
from assay._runtime.words import counted, listed, quoted
from assay.data import Kind
from assay.data.kinds import impose, levels_of
from assay.data.parsing import Parsing, as_text
from assay.prepare.columns import numbers
from assay.prepare.losses import warn_lost
from assay.prepare.steps.base import ColumnStep
from assay.prepare.steps.discretize import spelled
from assay.prepare.training import LABELS, TrainingRows

_METHODS = {
    "onehot": "dummy dummies indicator",
    "integer": "ordinal rank",
    "thermometer": "cumulative",
    "threshold": "thresholds binarize binarise binary",
}
_DROPS = {"none": "false", "first": "true k-1", "if_binary": ""}
_MOST_LEVELS = 10_000


@dataclass(frozen=True)
class Code:
    """The `levels` or `thresholds` that get a number. In one-hot, gaps and `rare` labels may get a column."""

    levels: tuple[str, ...] = ()
    thresholds: tuple[float, ...] = ()
    rare: bool = False
    gaps: bool = False


@dataclass(frozen=True)
class Encode(ColumnStep):
    """`order` gives the levels of ranked columns, lowest first. `thresholds` are the median by default."""

    name = "encode"
    method: str = "onehot"
    drop: str = "none"
    max_categories: int | None = None
    order: dict[str, tuple[str, ...]] = field(default_factory=dict)
    thresholds: tuple[float, ...] = ()
    fitted: dict[str, Code] | None = None

    def __post_init__(self) -> None:
        self._settle("method", _METHODS)
        self._settle("drop", _DROPS)
        if self.max_categories is not None:
            check_count("max_categories", self.max_categories, 2)

    @property
    def kinds(self) -> Sequence[Kind]:
        """Numbers for thresholds, labels for one-hot, and ranks otherwise."""
        return {"threshold": [Kind.NUMERIC], "onehot": LABELS}.get(self.method, [Kind.ORDINAL])

    def chosen(self, examples: TrainingRows) -> list[str]:
        """The columns to encode. Those that are already 0 and 1 need nothing."""
        names = super().chosen(examples)
        if self.columns or self.method == "threshold":
            return names
        if self.method == "onehot":
            return [name for name in names if not _is_indicator(examples.frame.get_column(name))]
        # With no rank at all, the first nominal column is taken, and its refusal says what to do.
        ranked = dict.fromkeys([*names, *map(examples.name_of, self.order)])
        return list(ranked) or examples.names([Kind.NOMINAL], self.skip)[:1]

    def learn(self, values: pl.Series, examples: TrainingRows) -> Code:
        """The column's levels or thresholds."""
        if self.method == "threshold":
            return Code(thresholds=tuple(sorted(set(self.thresholds))) or (_halving(values),))
        ranks = self._ranks(values, examples)
        if self.method == "onehot":
            return self._commonest(values, ranks or as_text(levels_of(values)).to_list())
        if not ranks and examples.columns[values.name].kind != Kind.BINARY:
            raise AssayError(
                f'{quoted(values.name)} has no known order, and the method "{self.method}" would invent one. '
                'Give its levels with order, or use "onehot".'
            )
        return Code(tuple(ranks or as_text(levels_of(values))))

    def change(self, values: pl.Series, learned: Code, frame: pl.DataFrame) -> list[pl.Series]:
        """The column's numbers. An unseen label has no rank, and no one-hot column but "other"."""
        name = values.name
        if self.method == "threshold":
            amounts = pl.Series(numbers(values), nan_to_null=True)
            return [_flag(f"{name}>={spelled(cut)}", amounts >= cut) for cut in learned.thresholds]
        ranks = as_text(values).cast(pl.Enum(list(dict.fromkeys(learned.levels))), strict=False).to_physical()
        unseen = ranks.is_null() & values.is_not_null()
        if self.method == "onehot":
            return self._one_hot(values, learned, ranks, unseen)
        warn_lost(values, unseen, "had no place in the order")
        if self.method == "integer":
            return [ranks.cast(pl.Int64) + 1]
        return [_flag(f"{name}>={level}", ranks >= at) for at, level in enumerate(learned.levels) if at]

    def _ranks(self, values: pl.Series, examples: TrainingRows) -> list[str]:
        column = examples.columns[values.name]
        if given := {examples.name_of(name): order for name, order in self.order.items()}.get(values.name):
            column = impose(as_text(values), Parsing(), Kind.ORDINAL, given)
        return list(map(str, column.levels)) if column.kind == Kind.ORDINAL else []

    def _commonest(self, values: pl.Series, levels: list[str]) -> Code:
        if rare := len(levels) > (self.max_categories or len(levels)):
            counts = dict(as_text(values).alias("level").value_counts().iter_rows())
            kept = set(
                sorted(levels, key=lambda level: -counts.get(level, 0))[: (self.max_categories or 0) - 1]
            )
            levels = [level for level in levels if level in kept]
        if len(levels) > _MOST_LEVELS:
            raise AssayError(
                f"{quoted(values.name)} has {len(levels):,} labels, and one-hot takes at most "
                f"{_MOST_LEVELS:,}. Set max_categories, generalize the column or leave it out."
            )
        return Code(tuple(levels), rare=rare, gaps=values.has_nulls())

    def _one_hot(self, values: pl.Series, code: Code, ranks: pl.Series, unseen: pl.Series) -> list[pl.Series]:
        name = values.name
        require_memory(len(values) * len(code.levels), f"one-hot for {quoted(name)}", "Set max_categories.")
        if unseen.any() and not code.rare:
            labels = values.filter(unseen).unique(maintain_order=True)
            logging.getLogger("assay").info(
                "%s",
                f"{quoted(name)} has a new label in {counted(int(unseen.sum()), 'row')}, "
                f"which is 0 in each of its columns: {listed(map(quoted, labels), 4)}.",
            )
        dropped = self.drop == "first" or (self.drop == "if_binary" and len(code.levels) == 2)
        flags = [(level, ranks.eq_missing(at)) for at, level in enumerate(code.levels)][dropped:]
        flags += [("other", unseen)] * code.rare + [("missing", values.is_null())] * code.gaps
        return [_flag(f"{name}={level}", flag) for level, flag in flags]


def _flag(name: str, truths: pl.Series) -> pl.Series:
    return truths.cast(pl.Int8).alias(name)


def _is_indicator(values: pl.Series) -> bool:
    return values.dtype == pl.Boolean or (values.dtype.is_numeric() and values.is_between(0, 1).all())


def _halving(values: pl.Series) -> float:
    """The median, or the next value up where every row would reach the median."""
    known = numbers(values.drop_nulls())
    median = np.median(known)
    return float(median if median > known.min() else known[known > median].min(initial=known.max()))
