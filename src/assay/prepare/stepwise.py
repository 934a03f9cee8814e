"""The base of the estimators that run one step."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, is_dataclass, replace
from numbers import Integral
from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.utils.validation import check_is_fitted

from assay._estimator.labels import class_codes
from assay._estimator.transformer import TableTransformer
from assay._runtime.errors import AssayError
from assay._runtime.recall import remember
from assay.data.names import resolve
from assay.prepare.columns import describe, is_flat, parsed
from assay.prepare.steps.base import Step
from assay.prepare.training import TrainingRows


class Stepwise(TableTransformer):
    """`steps_` are the fitted steps. Only the columns that they read are parsed; the rest pass untouched."""

    steps_: tuple[Step, ...]

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from the rows of `X`."""
        self._fit(X, y)
        return self

    def transform(self, X: Any) -> Any:
        """The changed table, as a Polars frame."""
        given = self._later_frame(X)
        read = self._parsed(given)
        return self._output(with_untouched(self._applied(read), given, read), X)

    def to_polars(self) -> pl.DataFrame:
        """What was learned about each column."""
        check_is_fitted(self)
        fitted = (pair for step in self.steps_ for pair in getattr(step, "fitted", {}).items())
        records = [{"column": name, **_as_record(learned)} for name, learned in fitted]
        return pl.DataFrame(records or {"column": pl.Series(dtype=pl.String)}, infer_schema_length=None)

    def _steps(self, examples: TrainingRows) -> list[Step]:
        """The steps to fit, from the parameters."""
        raise NotImplementedError

    def _needs_classes(self) -> bool:
        return False

    def _fit(self, X: Any, y: Any) -> TrainingRows:
        frame = self._frame(X)
        columns = describe(frame, X)
        self._remember(
            X, tuple(replace(column, levels=()) if column.levels else column for column in columns)
        )
        examples = TrainingRows.of(
            frame, columns, _classes(y, frame.height) if self._needs_classes() else None
        )
        self.steps_ = tuple(step.fit(examples) for step in self._steps(examples))
        self.names_out_ = tuple(self._names_after(examples.frame))
        remember(self, examples, frame.height * frame.width)
        return examples

    def _names_after(self, frame: pl.DataFrame) -> list[str]:
        return self._applied(frame.clear()).columns

    def _parsed(self, given: pl.DataFrame) -> pl.DataFrame:
        described = {column.name: column for column in self.columns_}
        read = (name for step in self.steps_ for name in step.reads)
        used = dict.fromkeys(
            name if name in described else resolve(name, list(described), "the table") for name in read
        )
        return parsed(given, (described[name] for name in used))

    def _applied(self, frame: pl.DataFrame) -> pl.DataFrame:
        for step in self.steps_:
            frame = step.apply(frame)
        return frame

    def _names(self, columns: Any) -> tuple[str, ...]:
        """One column or several, each by its name or its position."""
        several = isinstance(columns, Iterable) and not isinstance(columns, str)
        names = [column.name for column in self.columns_]

        def name_of(column: Any) -> str:
            is_position = (
                isinstance(column, Integral) and str(column) not in names and 0 <= int(column) < len(names)
            )
            return names[column] if is_position else resolve(column, names, "the table")

        return tuple(map(name_of, columns if several else [] if columns is None else [columns]))


def with_untouched(result: pl.DataFrame, given: pl.DataFrame, read: pl.DataFrame) -> pl.DataFrame:
    """`result`, with each column that was merely looked at as it was `given`, down to its type."""
    if read is given:
        return result

    def restored(values: pl.Series) -> pl.Series:
        first = given.get_column(values.name, default=None)
        if first is None or not is_flat(first):
            return values
        # Text that was parsed, and numbers that were read as dates, have become something else.
        is_converted = (first.dtype == pl.String and values.dtype != pl.String) or (
            values.dtype.is_temporal() and not first.dtype.is_temporal()
        )
        return first if not is_converted and values.equals(read.get_column(values.name)) else values

    return pl.DataFrame([restored(values) for values in result])


def by_column(name: str, given: Any) -> Mapping[Any, Any]:
    """A parameter that is a dict by column, or None."""
    if given is not None and not isinstance(given, Mapping):
        raise AssayError(f"{name} must be a dict by column, not a {type(given).__name__}.")
    return given or {}


def _classes(y: Any, rows: int) -> pl.Series:
    is_coded = isinstance(y, np.ndarray) and y.ndim == 1 and y.dtype.kind in "biu"
    # The name is one that no column has, so that none is taken for the target.
    classes = pl.Series("\0", y if is_coded else class_codes(y)[1], nan_to_null=True)
    if len(classes) != rows:
        raise AssayError(f"the table has {rows:,} rows, and the target has {len(classes):,}.")
    return classes


def _as_record(learned: Any) -> dict[str, Any]:
    fields = asdict(learned) if is_dataclass(learned) and not isinstance(learned, type) else {"cuts": learned}
    plain = {name: list(part) if isinstance(part, tuple) else part for name, part in fields.items()}
    return {name: str(part) if isinstance(part, dict) else part for name, part in plain.items()}
