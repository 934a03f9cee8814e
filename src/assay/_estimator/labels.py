"""The target and the weights of the rows, as every supervised method takes them."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.utils.validation import column_or_1d

from assay._runtime.arrays import Floats, Mask
from assay._runtime.errors import AssayError

_VAST = 1e100


def target_name(y: Any) -> str:
    """The name of a series, or "target"."""
    name = getattr(y, "name", None)
    return name if isinstance(name, str) and name else "target"


def class_codes(y: Any) -> tuple[NDArray[Any], Floats]:
    """The sorted classes, and each row's position among them; NaN where it has none."""
    values, known = known_values(y)
    if values.dtype.kind == "f" and not (np.isfinite(values) & (values == np.floor(values))).all():
        raise AssayError(
            "Unknown label type: continuous. The target holds amounts, and this model predicts classes. "
            "Use a model for numbers, or cut the target into bins."
        )
    if values.dtype.kind in "OU":
        labels = pl.Series(values.tolist(), strict=False).cast(pl.String)
        distinct = labels.unique().sort()
        classes = np.array(distinct.to_list(), values.dtype)
        positions = labels.cast(pl.Enum(distinct)).to_physical().to_numpy()
    else:
        classes, positions = np.unique(values, return_inverse=True)
    codes = np.full(len(known), np.nan)
    codes[known] = positions
    return classes, codes


def amounts(y: Any) -> Floats:
    """A numeric target; NaN where a row has none."""
    values, known = known_values(y)
    numbers = np.full(len(known), np.nan)
    try:
        numbers[known] = values.astype(np.float64)
    except (TypeError, ValueError):
        raise AssayError("the target holds labels, and this model predicts numbers.") from None
    if np.isinf(numbers).any():
        raise AssayError("the target holds an infinity. Make it missing, or leave its row out.")
    if (largest := np.nanmax(np.abs(numbers), initial=0)) and not 1 / _VAST < largest < _VAST:
        raise AssayError(
            f"the target reaches {largest:.0e}, whose square no model can hold. Use other units."
        )
    return numbers


def row_weights(sample_weight: Any, rows: int) -> Floats:
    """A weight for each row; 1 by default."""
    if sample_weight is None:
        return np.ones(rows)
    weights = np.array(np.asarray(sample_weight), np.float64)
    weights = np.full(rows, weights) if weights.ndim == 0 else weights
    if weights.shape != (rows,):
        raise AssayError(f"sample_weight has the shape {weights.shape}, and the table has {rows:,} rows.")
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise AssayError("sample_weight must hold finite numbers that are not negative.")
    if not weights.any():
        raise AssayError("sample_weight is zero for every row, so there is nothing to learn from.")
    return weights


def known_values(y: Any) -> tuple[NDArray[Any], Mask]:
    """The values that are not missing, in their plainest type, and which rows have them."""
    if y is None:
        raise AssayError("this model requires y to be passed, but the target y is None.")
    if isinstance(y, pl.Series):
        y = y.fill_nan(None) if y.dtype.is_float() else y
        values, known = y.drop_nulls().to_numpy(), y.is_not_null().to_numpy()
    elif hasattr(y, "notna") and y.ndim == 1:
        values, known = np.asarray(y.dropna()), y.notna().to_numpy()
    else:
        cells = column_or_1d(np.asarray(y), warn=True)
        known = np.asarray((cells == cells) & (np.not_equal(cells, None) if cells.dtype == object else True))  # type: ignore[call-overload]
        values = cells[known]
    if not known.any():
        raise AssayError("the target is missing in every row.")
    if values.dtype == object and not isinstance(values[0], str):
        values = np.array(values.tolist())
    return values, known
