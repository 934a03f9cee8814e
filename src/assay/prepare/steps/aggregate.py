"""One row for each key or calendar period."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Self

import polars as pl

from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_choice
from assay._runtime.words import listed, quoted
from assay.data import Kind
from assay.data.names import distinct_names
from assay.prepare.columns import numbers, take
from assay.prepare.steps.base import Step
from assay.prepare.training import TrainingRows

_PERIODS = {
    "none": "",
    "hour": "hourly h 1h",
    "day": "daily d 1d",
    "week": "weekly w 1w",
    "month": "monthly mo 1mo",
    "quarter": "quarterly q 1q",
    "year": "yearly annual y 1y",
}
_SPANS = {"hour": "1h", "day": "1d", "week": "1w", "month": "1mo", "quarter": "1q", "year": "1y"}
# Sorting first makes the last digit of a sum the same on any number of threads.
_STATISTICS: dict[str, Callable[[pl.Expr], pl.Expr]] = {
    "sum": lambda values: pl.when(values.count() > 0).then(values.sort().sum()),
    "mean": lambda values: values.sort().mean(),
    "median": pl.Expr.median,
    "std": lambda values: values.sort().std(),
    "min": pl.Expr.min,
    "max": pl.Expr.max,
    "count": pl.Expr.count,
    "distinct": lambda values: values.drop_nulls().n_unique(),
    "mode": lambda values: values.drop_nulls().mode().sort().first(),
    "first": lambda values: values.drop_nulls().first(),
    "last": lambda values: values.drop_nulls().last(),
}
_OF_NUMBERS = ("sum", "mean", "median", "std")


@dataclass(frozen=True)
class Summaries:
    """The columns to group by, and the statistics of each other column."""

    keys: tuple[str, ...]
    values: dict[str, tuple[str, ...]]

    def __post_init__(self) -> None:
        for statistic in (one for statistics in self.values.values() for one in statistics):
            check_choice("statistic", statistic, _STATISTICS)


@dataclass(frozen=True)
class Aggregate(Step):
    """Groups `by` some columns, with dates cut to a `period`. `values` are sums and means by default."""

    name = "aggregate"
    row_local = False
    by: tuple[str, ...] = ()
    period: str = "none"
    values: dict[str, tuple[str, ...]] = field(default_factory=dict)
    skip: tuple[str, ...] = ()
    fitted: Summaries | None = None

    def __post_init__(self) -> None:
        self._settle("period", _PERIODS)
        if not self.by and self.period == "none":
            raise AssayError("name the columns to aggregate by, or a period such as month.")

    @property
    def reads(self) -> list[str]:
        """The keys and the summarised columns."""
        return [*self.fitted.keys, *self.fitted.values] if self.fitted else []

    def fit(self, examples: TrainingRows) -> Self:
        """This step, with its columns settled. A period takes the only date column, if no key is one."""
        keys = list(dict.fromkeys(map(examples.name_of, self.by)))
        dates = [values.name for values in examples.frame if values.dtype in (pl.Date, pl.Datetime)]
        if self.period != "none" and not set(keys) & set(dates):
            if len(dates) != 1:
                found = (
                    f"Name one of {listed(map(quoted, dates))} as a key." if dates else "The table has none."
                )
                raise AssayError(f"aggregating by {self.period} needs one column of dates. {found}")
            keys += dates
        amounts = replace(examples, target=None).names([Kind.NUMERIC], [*keys, *self.skip])
        values = {examples.name_of(name): wanted for name, wanted in self.values.items()}
        return replace(self, fitted=Summaries(tuple(keys), values or dict.fromkeys(amounts, ("sum", "mean"))))

    def apply(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The groups in order, with their `rows` and statistics. Rows that lack a key make a group too."""
        plan = self.fitted or Summaries(self.by, self.values)
        wanted = [(take(frame, name), one) for name, statistics in plan.values.items() for one in statistics]
        keys = {f"key {at}": self._key(take(frame, name)) for at, name in enumerate(plan.keys)}
        inputs = {str(at): _summable(values, one) for at, (values, one) in enumerate(wanted)}
        statistics = [_STATISTICS[one](pl.col(str(at))) for at, (_, one) in enumerate(wanted)]
        groups = pl.DataFrame(keys | inputs).group_by(list(keys)).agg(pl.len(), *statistics)
        groups = groups.sort(list(keys), nulls_last=True)
        names = distinct_names([*plan.keys, "rows", *(f"{values.name}_{one}" for values, one in wanted)])
        return pl.DataFrame([_narrow(values).alias(name) for values, name in zip(groups, names, strict=True)])

    def _key(self, values: pl.Series) -> pl.Series:
        if self.period == "none" or values.dtype not in (pl.Date, pl.Datetime):
            return values
        starts = values.cast(pl.Datetime).dt.truncate(_SPANS[self.period])
        return starts if self.period == "hour" else starts.cast(pl.Date)


def _summable(values: pl.Series, statistic: str) -> pl.Series:
    if statistic not in _OF_NUMBERS:
        return values
    # A sum of 64-bit integers could wrap round.
    is_whole = statistic == "sum" and values.dtype.is_integer()
    return values.cast(pl.Int128) if is_whole else pl.Series(numbers(values), nan_to_null=True)


def _narrow(values: pl.Series) -> pl.Series:
    narrow = values.cast(pl.Int64, strict=False) if values.dtype.is_integer() else values
    return narrow if narrow.count() == values.count() else values
