"""The base of the transformers that hand back a table, with some of its columns changed."""

from importlib import import_module
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn import get_config
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from assay._estimator.table import TableEstimator
from assay._runtime.arrays import Ints
from assay._runtime.errors import AssayError
from assay.data import Column, Matrix
from assay.data.blocks import array_columns, from_columns
from assay.data.frames import to_frame
from assay.data.matching import with_names
from assay.data.names import distinct_names, unpatterned
from assay.data.zones import with_zones
from assay.distance.encoding import encode


class TableTransformer(TransformerMixin, TableEstimator):  # type: ignore[misc]
    """Gives a Polars frame. `fit` starts with `_frame` and sets `names_out_`; `transform`, `_later_frame`."""

    names_out_: tuple[str, ...]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = []
        return tags

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        """The names of the columns that `transform` gives."""
        check_is_fitted(self)
        names = [column.name for column in self.columns_]
        given = names if input_features is None else list(map(str, input_features))
        if len(given) != len(names):
            raise AssayError(f"input_features should have length equal to {len(names)}, not {len(given)}.")
        if hasattr(self, "feature_names_in_") and given != names:
            raise AssayError("input_features is not equal to feature_names_in_.")
        renamed = dict(zip(names, given, strict=True))
        return np.array([renamed.get(name, name) for name in self.names_out_], object)

    def _learn(self, X: Any) -> Matrix:
        if not (isinstance(X, np.ndarray) and X.dtype.kind == "f"):
            return super()._learn(X)
        table = self._checked(X)
        self._remember(X, array_columns(table.shape[1]))
        return encode(table, self.columns_)

    def _frame(self, X: Any) -> pl.DataFrame:
        """The table to fit on. A Polars frame keeps every column's type."""
        X = _tabular(X)
        return _as_frame(X, X if isinstance(X, pl.DataFrame) and 0 not in X.shape else self._checked(X))

    def _remember(self, X: Any, columns: tuple[Column, ...]) -> None:
        super()._remember(_tabular(X), columns)

    def _later_frame(self, X: Any) -> pl.DataFrame:
        """Later rows, with the fitted columns first, in their order and under their names."""
        check_is_fitted(self)
        X, names = _tabular(X), [column.name for column in self.columns_]
        if isinstance(X, pl.DataFrame) and (hasattr(self, "feature_names_in_") or X.columns == names):
            return _matched(_as_frame(X, X), names)
        table = self._later(X)
        frame = _as_frame(table, table)
        if isinstance(table, np.ndarray):
            frame.columns = names
        return _matched(frame, names)

    def _output(self, frame: pl.DataFrame, X: Any, rows: Ints | None = None) -> Any:
        """`frame` as `set_output` asked for it. It was made from some `rows` of `X`, or else from all."""
        own = getattr(self, "_sklearn_output_config", {})
        if own.get("transform", get_config()["transform_output"]) != "pandas":
            return frame
        pandas = import_module("pandas")
        index = None
        if isinstance(X, pandas.DataFrame | pandas.Series):
            index = X.index if rows is None else X.index[rows]
        # Going through NumPy keeps PyArrow out of the dependencies.
        return pandas.DataFrame({values.name: _for_pandas(values, pandas) for values in frame}, index)


def _tabular(X: Any) -> Any:
    """`X`, with a series or a list of single values made a table of one column."""
    if isinstance(X, list | tuple) and X and all(cell is None or np.isscalar(cell) for cell in X):
        return {"x0": X}
    return X.to_frame() if hasattr(X, "to_frame") else X


def _as_frame(given: Any, checked: Any) -> pl.DataFrame:
    if isinstance(given, pl.DataFrame | pl.LazyFrame):
        frame = given.collect() if isinstance(given, pl.LazyFrame) else given
        if all(unpatterned(name) == name for name in frame.columns):
            return frame.clone()
        return pl.DataFrame([values.alias(unpatterned(values.name)) for values in frame])
    if isinstance(checked, np.ndarray) and checked.dtype.kind == "f":
        return from_columns([column.name for column in array_columns(checked.shape[1])], checked.T)
    if not hasattr(given, "iloc"):
        return to_frame(checked)
    # To pandas, NaN is a gap.
    if all(dtype == np.float64 for dtype in given.dtypes):
        return from_columns(
            list(map(unpatterned, distinct_names(map(str, given.columns)))), given.to_numpy().T
        )
    return with_zones(to_frame(checked).fill_nan(None), given)


def _matched(frame: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    if frame.columns == names:
        return frame
    frame = with_names(frame, names)
    rank = {name: position for position, name in enumerate(names)}
    return pl.DataFrame(sorted(frame, key=lambda values: rank.get(values.name, len(rank))))


def _for_pandas(values: pl.Series, pandas: Any) -> Any:
    if isinstance(values.dtype, pl.Enum):
        return pandas.Categorical(values.to_list(), values.dtype.categories.to_list(), ordered=True)
    if values.dtype.is_integer() and values.has_nulls():
        return pandas.array(values.to_list(), "Int64")
    if zone := getattr(values.dtype, "time_zone", None):
        return pandas.to_datetime(values.to_numpy(), utc=True).tz_convert(zone)
    return values.to_numpy()
