"""The base of every estimator."""

from typing import Any, ClassVar

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_array, check_is_fitted

from assay._estimator.partitioned import accept_dask
from assay._runtime.errors import AssayError
from assay.data import Column, Matrix
from assay.data.prose import bare
from assay.distance.encoding import as_table, encode, learn
from assay.distance.metrics import Metric
from assay.distance.sets import are_items, holds_sets, set_matrix
from assay.distance.space import Space


class TableEstimator(BaseEstimator):  # type: ignore[misc]
    """Takes Polars, pandas or NumPy tables, with labels and gaps.

    `fit` starts with `_learn` or `_learn_space`, and later calls with `_encode` or `_place`. Later frames
    are matched to the fitted columns by name and label, and arrays by position.
    """

    columns_: tuple[Column, ...]
    _reads_words: ClassVar[bool] = False

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        accept_dask(cls)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.input_tags.pairwise = getattr(self, "metric", None) == "precomputed"
        return tags

    def _learn(self, X: Any) -> Matrix:
        matrix = learn(self._checked(X), words=self._reads_words)
        self._remember(X, matrix.columns)
        return matrix

    def _learn_space(self, X: Any, metric: str | Metric) -> Space:
        table, mixed = self._checked(X), self._reads_words and metric in ("auto", "gower")
        space = Space.of(learn(table, words=True) if mixed else table, metric)
        self._remember(X, space.columns)
        return space

    def _encode(self, X: Any) -> Matrix:
        return encode(self._later(X), self.columns_)

    def _place(self, X: Any, fitted: str = "space_") -> Space:
        table = self._later(X)
        space: Space = getattr(self, fitted)
        return space.place(table)

    def _check_stored(self, *spaces: Space, sound: bool = True) -> None:
        """Raise ValueError unless stored spaces have the estimator's columns, and all else is `sound`."""
        if not sound or any(space.columns != self.columns_ for space in spaces):
            raise ValueError("the stored parts do not fit together")

    def _generator(self) -> np.random.Generator:
        """The generator for `random_state`, which may be a seed, a `RandomState` or None."""
        return np.random.default_rng(check_random_state(self.random_state).randint(2**31))

    def _remember(self, X: Any, columns: tuple[Column, ...]) -> None:
        self.columns_, self.n_features_in_ = tuple(map(bare, columns)), len(columns)
        self.__dict__.pop("feature_names_in_", None)
        if _is_frame(X):
            self.feature_names_in_ = np.array([column.name for column in columns], object)

    def _later(self, X: Any) -> Any:
        check_is_fitted(self)
        if are_items(getattr(self, "columns_", ())):
            return set_matrix(X, self.columns_)
        table = self._checked(X)
        if _is_frame(table) and not hasattr(self, "feature_names_in_") and not isinstance(table, Matrix):
            table = as_table(table.to_numpy())
        if isinstance(table, np.ndarray) and table.shape[1] != self.n_features_in_:
            raise AssayError(
                f"X has {table.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        return table

    def _checked(self, X: Any) -> Any:
        """The table, once an array has passed scikit-learn's checks, whose messages its tools rely on."""
        if holds_sets(X):
            return set_matrix(X)
        if not (_is_frame(X) or hasattr(X, "toarray")):
            texts = getattr(self, "metric", None) in ("levenshtein", Metric("levenshtein"))
            texts |= self._reads_words and _are_texts(X)
            try:
                check_array(X, dtype=None, ensure_all_finite=False, ensure_2d=not texts)
            except ValueError as error:
                raise AssayError(str(error)) from None
        return as_table(X)


def _are_texts(X: Any) -> bool:
    """Whether a list or a series holds texts, and so is one column."""
    is_flat = isinstance(X, list | tuple | pl.Series) or getattr(X, "ndim", None) == 1
    return is_flat and any(isinstance(cell, str) for cell in X)


def _is_frame(X: Any) -> bool:
    return isinstance(X, dict | pl.LazyFrame) or hasattr(X, "columns")
