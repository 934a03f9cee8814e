"""The transformer that fills gaps."""

import logging
from dataclasses import replace
from typing import Any, Self

import polars as pl
from sklearn.utils.validation import check_is_fitted

from assay._runtime.errors import AssayError
from assay.prepare.columns import parsed
from assay.prepare.steps.base import Step
from assay.prepare.steps.impute import Fills, Impute, usual_by_group, variance_kept, variance_note
from assay.prepare.steps.rows import Drop, is_drop
from assay.prepare.stepwise import Stepwise, with_untouched
from assay.prepare.training import TrainingRows


class Imputer(Stepwise):
    """Fills gaps by "mean", "median", "mode", "constant", "group_mean", "knn" or "iterative".

    "drop" removes their rows instead.

    A group mean is taken `by` a column, or else by the classes `y`. Those are known only to `fit_transform`:
    `transform` gives the mean of all rows, so a held-out row learns nothing from its own label.
    `variance_kept_` is each filled column's variance as a share of what it was.
    """

    variance_kept_: dict[str, float]

    def __init__(
        self,
        strategy: str = "mean",
        *,
        fill_value: Any = None,
        by: Any = None,
        n_neighbors: int = 5,
        add_indicator: bool = False,
        columns: Any = None,
    ) -> None:
        self.strategy = strategy
        self.fill_value = fill_value
        self.by = by
        self.n_neighbors = n_neighbors
        self.add_indicator = add_indicator
        self.columns = columns

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn what to fill each column with."""
        self._fill_examples(self._fit(X, y))
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """The rows of `X`, filled as training rows are."""
        filled, given = self._fill_examples(self._fit(X, y)), self._frame(X)
        if not isinstance(self.steps_[0], Drop):
            read = self._parsed(given)
            # Fitting parsed every column, and those that are not filled go back as they came.
            fills = self.statistics_
            filled = filled.with_columns(one for one in read if one.name not in fills)
            return self._output(with_untouched(filled, given, read), X)
        if y is not None and filled.height < given.height:
            raise AssayError(
                "dropping rows would part them from their labels. Drop them before fit, or fill the gaps."
            )
        return self.transform(X)

    def transform(self, X: Any) -> Any:
        """The table with its gaps filled, or without their rows."""
        check_is_fitted(self)
        if not isinstance(step := self.steps_[0], Drop):
            return super().transform(X)
        given = self._later_frame(X)
        present = set(given.columns)
        rows = step.rows(parsed(given, [column for column in self.columns_ if column.name in present]))
        return self._output(given[rows], X, rows)

    @property
    def statistics_(self) -> dict[str, Any]:
        """Each column's value for a gap that nothing else explains."""
        check_is_fitted(self)
        return dict(getattr(self.steps_[0], "fitted", Fills()).values)

    def to_polars(self) -> pl.DataFrame:
        """Each column's value for gaps, as text, and the share of its variance that is left."""
        rows = [(name, str(value), self.variance_kept_.get(name)) for name, value in self.statistics_.items()]
        return pl.DataFrame(
            rows, {"column": pl.String, "fill": pl.String, "variance_kept": pl.Float64}, orient="row"
        )

    def _needs_classes(self) -> bool:
        return (
            not is_drop(self.strategy)
            and Impute(strategy=self.strategy).strategy == "group_mean"
            and self.by is None
        )

    def _steps(self, examples: TrainingRows) -> list[Step]:
        names, by = self._names(self.columns), self._names(self.by)
        if is_drop(self.strategy):
            return [Drop(names)]
        if len(by) > 1:
            raise AssayError("a group mean is taken by one column. Join several into one with Reshaper.")
        return [
            Impute(
                names,
                strategy=self.strategy,
                fill_value=self.fill_value,
                by=by[0] if by else None,
                n_neighbors=self.n_neighbors,
                add_indicator=bool(self.add_indicator),
            )
        ]

    def _fill_examples(self, examples: TrainingRows) -> pl.DataFrame:
        step, classes = self.steps_[0], examples.target
        if isinstance(step, Impute) and step.fitted and classes is not None:
            groups = usual_by_group(examples, list(step.fitted.values), classes)
            filled = replace(step, fitted=replace(step.fitted, groups=groups)).apply(examples.frame, classes)
        else:
            filled = step.apply(examples.frame)
        self.variance_kept_ = variance_kept(examples.frame, filled)
        if self.variance_kept_:
            logging.getLogger("assay").info("%s", variance_note(self.variance_kept_))
        return filled
