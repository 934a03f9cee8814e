"""Transformers of numbers and labels. Each takes `columns`, and otherwise works on all that it suits."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from sklearn.utils.validation import check_is_fitted

from assay._runtime.errors import AssayError
from assay.data.names import as_names
from assay.prepare.steps.base import Step
from assay.prepare.steps.derive import Derive
from assay.prepare.steps.discretize import SUPERVISED, Discretize
from assay.prepare.steps.encode import Encode
from assay.prepare.steps.reshape import Reshape
from assay.prepare.steps.scale import Scale
from assay.prepare.steps.smooth import Smooth
from assay.prepare.stepwise import Stepwise, by_column
from assay.prepare.training import TrainingRows


class Scaler(Stepwise):
    """Scales numbers by "zscore", "minmax" (to `feature_range`), "decimal" or "robust", in linear time.

    Without `with_mean`, z-scores and robust scores are not centred, so that 0 stays 0.
    """

    def __init__(
        self,
        method: str = "zscore",
        feature_range: Any = (0, 1),
        *,
        with_mean: bool = True,
        columns: Any = None,
    ) -> None:
        self.method = method
        self.feature_range = feature_range
        self.with_mean = with_mean
        self.columns = columns

    def inverse_transform(self, X: Any) -> Any:
        """A scaled table in its first units."""
        frame, step = self._later_frame(X), self.steps_[0]
        assert isinstance(step, Scale)
        return self._output(step.undo(frame), X)

    def _names_after(self, frame: pl.DataFrame) -> list[str]:
        return frame.columns

    def _steps(self, examples: TrainingRows) -> list[Step]:
        ends = _numbers("feature_range", self.feature_range)
        return [
            Scale(
                self._names(self.columns),
                method=self.method,
                feature_range=ends,
                with_mean=bool(self.with_mean),
            )
        ]


class Smoother(Stepwise):
    """Smooths numbers by the "means", "medians" or "boundaries" of bins, or by "regression" on `by`.

    Bins hold `depth` rows each, or there are `bins` of them; five by default. It takes O(n log n).
    """

    def __init__(
        self,
        method: str = "means",
        depth: int | None = None,
        *,
        bins: int | None = None,
        by: Any = None,
        columns: Any = None,
    ) -> None:
        self.method = method
        self.depth = depth
        self.bins = bins
        self.by = by
        self.columns = columns

    def _steps(self, examples: TrainingRows) -> list[Step]:
        names, by = self._names(self.columns), self._names(self.by)
        return [Smooth(names, method=self.method, depth=self.depth, bins=self.bins, by=by)]


class Discretizer(Stepwise):
    """Cuts numbers by "equal_frequency", "equal_width" or "kmeans", or with `y` by "mdl" or "chimerge".

    `bins` is five by default; it is a limit for ChiMerge, and MDL finds its own. `encode` is "labels" or
    "ordinal"; by default, frames get labels and arrays get codes. It takes O(n log n).
    """

    def __init__(
        self,
        method: str = "equal_frequency",
        bins: int | None = None,
        *,
        alpha: float = 0.05,
        encode: str = "auto",
        columns: Any = None,
    ) -> None:
        self.method = method
        self.bins = bins
        self.alpha = alpha
        self.encode = encode
        self.columns = columns

    @property
    def cuts_(self) -> dict[str, list[float]]:
        """Each column's cuts, ascending. A value on a cut goes to the upper bin."""
        check_is_fitted(self)
        step = self.steps_[0]
        assert isinstance(step, Discretize)
        return {name: list(cuts) for name, cuts in (step.fitted or {}).items()}

    def _needs_classes(self) -> bool:
        return Discretize(method=self.method).method in SUPERVISED

    def _steps(self, examples: TrainingRows) -> list[Step]:
        usual = "labels" if hasattr(self, "feature_names_in_") else "ordinal"
        encode = usual if self.encode == "auto" else self.encode
        names = self._names(self.columns)
        return [Discretize(names, method=self.method, bins=self.bins, alpha=self.alpha, encode=encode)]


class Encoder(Stepwise):
    """Turns labels into "onehot" columns, ranks into "integer" or "thermometer", or numbers into "threshold".

    `drop="first"` gives k - 1 one-hot columns, and `max_categories` joins the rarest labels. `order` gives
    levels by column, lowest first; a Polars enum is taken to be in order. `thresholds` is a number, a list
    or a dict by column.
    """

    def __init__(
        self,
        method: str = "onehot",
        *,
        drop: str | bool | None = None,
        max_categories: int | None = None,
        order: Any = None,
        thresholds: Any = None,
        columns: Any = None,
    ) -> None:
        self.method = method
        self.drop = drop
        self.max_categories = max_categories
        self.order = order
        self.thresholds = thresholds
        self.columns = columns

    def _steps(self, examples: TrainingRows) -> list[Step]:
        step = Encode(
            self._names(self.columns),
            method="threshold" if self.thresholds is not None and self.method == "onehot" else self.method,
            drop=str(self.drop),
            max_categories=self.max_categories,
            order={
                self._names(name)[0]: tuple(as_names(levels))
                for name, levels in by_column("order", self.order).items()
            },
        )
        if not isinstance(self.thresholds, dict):
            return [
                replace(
                    step,
                    thresholds=_numbers("thresholds", [] if self.thresholds is None else self.thresholds),
                )
            ]
        return [
            replace(step, columns=self._names(name), thresholds=_numbers("thresholds", cuts))
            for name, cuts in self.thresholds.items()
        ]


class Reshaper(Stepwise):
    """Takes the "log", "sqrt" or "boxcox" of numbers, or the "date_parts" of dates, and adds derived columns.

    `derive` gives an SQL expression by the name of each new column, and sees the values before any
    `method`. With neither, dates are split into parts.
    """

    def __init__(self, method: str | None = None, columns: Any = None, *, derive: Any = None) -> None:
        self.method = method
        self.columns = columns
        self.derive = derive

    def _steps(self, examples: TrainingRows) -> list[Step]:
        expressions = {str(name): str(sql) for name, sql in by_column("derive", self.derive).items()}
        steps: list[Step] = [Derive(expressions)] if expressions else []
        if self.method or not steps:
            steps.append(Reshape(self._names(self.columns), method=self.method or "date_parts"))
        return steps


def _numbers(name: str, given: Any) -> tuple[float, ...]:
    try:
        numbers = np.array(given, np.float64).ravel()
    except (TypeError, ValueError):
        numbers = np.array([np.nan])
    if not np.isfinite(numbers).all():
        raise AssayError(f"{name} must hold finite numbers, not {given!r}.")
    return tuple(numbers.tolist())
