"""Dask dataframes given to an estimator. Using it is lazy, and goes partition by partition.

An estimator with `_fit_partitions(table, target)` is fitted on all rows, and any other on a uniform sample.
"""

import warnings
from collections.abc import Callable
from copy import copy
from functools import partial, wraps
from importlib import import_module
from inspect import isfunction
from typing import Any
from uuid import uuid4

import numpy as np
import polars as pl

from assay._runtime.errors import AssayError, AssayWarning
from assay.distributed.driver import driving, is_dask

_USES = ("predict", "predict_proba", "predict_log_proba", "decision_function", "score_samples", "transform")
_FIT_AND_USE = {"fit_predict": "predict", "fit_transform": "transform"}


def accept_dask(estimator: type) -> None:
    """Make the methods of an estimator's class take Dask dataframes as well."""
    for name in ("fit", *_USES, *_FIT_AND_USE):
        # The methods that fit and use are often scikit-learn's, which know of no Dask.
        method = getattr(estimator, name, None) if name == "fit_predict" else vars(estimator).get(name)
        if isfunction(method):
            setattr(estimator, name, _accepting(method, name))


def _accepting(method: Callable[..., Any], name: str) -> Callable[..., Any]:
    @wraps(method)
    def either(self: Any, *given: Any, **named: Any) -> Any:
        table = given[0] if given else named.get("X")
        if not (is_dask(table) and hasattr(table, "columns")):
            return method(self, *given, **named)
        named.pop("X", None)
        if name in _USES:
            return _used(self, name, table)
        if name in _FIT_AND_USE and not hasattr(self, _FIT_AND_USE[name]):
            raise AssayError(
                f"{type(self).__name__} needs all rows in memory. Give it X.compute(), or a sample."
            )
        fitted = _fitted(self, table, *given[1:], **named)
        return fitted if name == "fit" else _used(fitted, _FIT_AND_USE[name], table)

    return either


def _fitted(estimator: Any, frame: Any, y: Any = None, *more: Any, **named: Any) -> Any:
    from assay.io.opening import open_table
    from assay.io.options import ReadOptions
    from assay.io.partitioned import PartitionedTable
    from assay.io.partitions import with_target

    if any(value is not None for value in (*more, *named.values())):
        raise AssayError("with a Dask dataframe, fit takes only X and y.")
    frame, target = (frame, None) if y is None else with_target(frame, y)
    # Classes stay as they are given, even if they look like numbers.
    kinds = {target: "nominal"} if target and y.dtype.kind == "O" else {}
    with driving(n_jobs=getattr(estimator, "n_jobs", None)) as driver:
        # A named index is a column to `read`, but no feature to an estimator.
        table = open_table(frame.reset_index(drop=True), ReadOptions(kinds=kinds), driver)
        assert isinstance(table, PartitionedTable)
        if hasattr(estimator, "_fit_partitions"):
            return estimator._fit_partitions(table, target)
        seed = getattr(estimator, "random_state", None)
        rows = table.cells.sample(table.sample_size, seed if isinstance(seed, int) else 0)[0]
    if rows.height < table.rows:
        text = f"was fitted on a uniform sample of {rows.height:,} of the {table.rows:,} rows."
        warnings.warn(f"{type(estimator).__name__} {text}", AssayWarning, stacklevel=3)
    if target is None:
        return estimator.fit(rows)
    return estimator.fit(pl.DataFrame([one for one in rows if one.name != target]), rows[target])


def _used(estimator: Any, name: str, frame: Any) -> Any:
    """A Dask series or dataframe of what a method gives for each partition, with the rows' own index."""
    use = partial(_as_pandas, copy(estimator), name)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        first = frame.head(100)
        empty = use(None, first if len(first) else frame._meta_nonempty).iloc[:0]
    return frame.map_partitions(_Opaque(use, empty), meta=empty, enforce_metadata=False)


class _Opaque:
    """A function of a partition that Dask neither looks into nor takes for another."""

    def __init__(self, use: Callable[[Any, Any], Any], empty: Any) -> None:
        self.use, self.empty, self.token = use, empty, uuid4().hex

    def __call__(self, rows: Any) -> Any:
        return self.use(self.empty, rows)

    def __dask_tokenize__(self) -> str:
        return self.token


def _as_pandas(estimator: Any, name: str, empty: Any, rows: Any) -> Any:
    if not len(rows):
        return empty
    pandas, result = import_module("pandas"), getattr(estimator, name)(rows)
    if isinstance(result, pl.DataFrame):
        result = result.to_pandas()
    elif not isinstance(result, pandas.DataFrame):
        values = np.asarray(result)
        classes = estimator.classes_ if name.endswith("proba") else None
        result = (
            pandas.Series(values, name=name)
            if values.ndim == 1
            else pandas.DataFrame(values, columns=classes)
        )
    return result.set_axis(rows.index) if len(result) == len(rows) else result
