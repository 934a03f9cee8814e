"""Linear and logistic regression, with coefficients in the data's own units."""

from typing import Any

import numpy as np
import polars as pl
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.utils.validation import check_is_fitted

from assay._estimator.dense import Dense, Indicators
from assay._estimator.supervised import Training
from assay._estimator.tasks import CLASSIFICATION, REGRESSION, classifies
from assay._runtime.arrays import Floats
from assay._runtime.parameters import check_amount
from assay._runtime.words import rounded
from assay.predict.wrapped.base import Wrapped, fit_quietly, warn_if_unsettled

MOST_SPARSE_LEVELS = 20_000
_SHOWN = 12
_SPREAD_ROWS = 20_000
# Date-times are coded in microseconds and times in nanoseconds, which nobody thinks in.
_UNITS = {"date": ("day", 1.0), "datetime": ("day", 86_400e6), "time": ("hour", 3_600e9)}


class _Weighted(Wrapped):
    """A weighted sum of the inputs."""

    def to_polars(self) -> pl.DataFrame:
        """See `coefficients`."""
        return coefficients(self)

    def _encoding(self, training: Training) -> Dense:
        return Dense.of(training.matrix, training.weights, most_levels=MOST_SPARSE_LEVELS)


class Linear(_Weighted):
    """Least squares, with a ridge penalty `alpha` on the standardised coefficients.

    By default there is none, unless a column of labels or a lack of rows leaves the answer loose: then 1.
    """

    task = REGRESSION
    _title = "Linear regression"

    def __init__(self, alpha: float | None = None) -> None:
        self.alpha = alpha

    def _train(self, inputs: Any, goal: Any, weights: Floats | None) -> None:
        rows = len(goal) if weights is None else weights.sum()
        loose = self.encoding_.width > rows / 2 or any(
            isinstance(part, Indicators) for part in self.encoding_.parts
        )
        self.alpha_ = float(loose) if self.alpha is None else check_amount("alpha", self.alpha)
        estimator = Ridge(self.alpha_, tol=1e-6) if self.alpha_ else LinearRegression()
        self.spreads_ = spreads(inputs)
        self.estimator_ = fit_quietly(estimator, inputs, goal, weights)

    def _details(self) -> list[str]:
        penalty = [f"A ridge penalty of {self.alpha_:g} steadies the coefficients."] * bool(self.alpha_)
        return [*penalty, *largest_terms(self, f"Change in {self.target_name_}")]


class Logistic(_Weighted):
    """Logistic regression, multinomial for several classes. A smaller `C` shrinks the coefficients more."""

    task = CLASSIFICATION
    _title = "Logistic regression"

    def __init__(self, C: float = 1.0, *, max_iter: int = 1000) -> None:
        self.C = C
        self.max_iter = max_iter

    def _train(self, inputs: Any, goal: Any, weights: Floats | None) -> None:
        self.spreads_ = spreads(inputs)
        self.estimator_ = fit_quietly(
            LogisticRegression(**self._shared("C", "max_iter")), inputs, goal, weights
        )
        warn_if_unsettled(self.estimator_, "Lower C, or raise max_iter.")

    def _details(self) -> list[str]:
        return largest_terms(self, "Change in the log-odds")


def spreads(inputs: Any) -> Floats:
    """The standard deviation of each input, dense or sparse, on evenly spaced rows."""
    sample = inputs[:: 1 + inputs.shape[0] // _SPREAD_ROWS]
    squares = sample.power(2) if hasattr(sample, "power") else sample**2
    means, mean_squares = (np.asarray(part.mean(axis=0)).ravel() for part in (sample, squares))
    return np.asarray(np.sqrt(np.maximum(mean_squares - means**2, 0)))


def coefficients(model: Wrapped) -> pl.DataFrame:
    """A linear model's intercept and terms, for each class that has its own.

    `coefficient` is per unit of the data, and `effect` is per standard deviation, so terms compare.
    """
    check_is_fitted(model)
    if model._trivial:
        return pl.DataFrame(schema={"column": str, "term": str, "coefficient": float, "effect": float})
    dense, estimator = model.encoding_, model.estimator_
    weights = np.atleast_2d(estimator.coef_) * model.target_scale_
    slopes, effects = weights / dense.scales, weights * model.spreads_
    intercepts = estimator.intercept_ * model.target_scale_ + model.target_centre_ - slopes @ dense.centres
    terms, factors = _in_familiar_units(model)
    table = pl.DataFrame(
        {
            "column": pl.Series([None, *dense.sources] * len(effects), dtype=pl.String),
            "term": ["intercept", *terms] * len(effects),
            "coefficient": np.column_stack([intercepts, slopes * factors]).ravel(),
            "effect": pl.Series(np.column_stack([intercepts * np.nan, effects]).ravel()).fill_nan(None),
        }
    )
    if not classifies(model):
        return table
    classes = model.classes_[estimator.classes_[-len(effects) :]]
    return table.insert_column(0, pl.Series("class", np.repeat(classes, len(terms) + 1).tolist()))


def largest_terms(model: Wrapped, heading: str) -> list[str]:
    """Lines for the terms that move the prediction most, and for a sole intercept."""
    table = coefficients(model)
    terms, intercepts = table.drop_nulls("effect"), table.filter(pl.col("effect").is_null())
    shown = terms.sort(pl.col("effect").abs(), descending=True, maintain_order=True).head(_SHOWN)
    several = len(intercepts) > 1
    if "class" in table.columns and not several:
        heading += f" of {table['class'][0]}"
    lines = [
        f"  {rounded(one['coefficient'], 4):>12}  {one['term']}"
        + (f" (for {one['class']})" if several else "")
        for one in (shown if several else pl.concat([shown, intercepts])).iter_rows(named=True)
    ]
    rest = [f"  and {len(terms) - _SHOWN:,} smaller terms."] * (len(terms) > _SHOWN)
    return [f"{heading} for each unit, strongest first:", *lines, *rest]


def _in_familiar_units(model: Wrapped) -> tuple[list[str], list[float]]:
    moments = {column.name: column.parsing.storage for column in model.columns_ if column.continuous}
    units = [(name, _UNITS.get(moments.get(name, ""))) for name in model.encoding_.names]
    terms = [f"{name}, in {unit[0]}s" if unit else name for name, unit in units]
    return terms, [unit[1] if unit else 1.0 for _, unit in units]
