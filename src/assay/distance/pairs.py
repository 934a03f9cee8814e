"""The distance and the similarity of two things, and the matrix of distances between rows."""

import sys
from dataclasses import replace
from typing import Any, Self

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats
from assay._runtime.errors import AssayError
from assay.data.frames import to_frame
from assay.distance.encoding import as_table
from assay.distance.metrics import Metric
from assay.distance.sets import holds_sets, set_matrix
from assay.distance.space import Space

SIMILARITIES = ("cosine", "pearson", "matching", "jaccard", "gower", "levenshtein")


class Proximity(float):
    """A distance or a similarity, as a number that refers to the `pair` and the `metric` that gave it."""

    __slots__ = ("metric", "pair")
    metric: Metric
    pair: tuple[Any, Any]

    @classmethod
    def of(cls, value: float, x: Any, y: Any, metric: Metric) -> Self:
        """The value that a metric gives to `x` and `y`."""
        result = cls(value)
        result.pair, result.metric = (x, y), metric
        return result

    def __reduce__(self) -> tuple[type[float], tuple[float]]:
        return float, (float(self),)


def distance(x: Any, y: Any, metric: str | Metric = "euclidean", **options: Any) -> float:
    """The distance between two vectors, sets or strings. `options` are those of `Metric`.

    A string is a vector of characters, or of bits if both hold only 0 and 1.
    """
    metric = replace(Metric.of(metric), **options)
    return Proximity.of(Space.of(two_rows(x, y, metric), metric).distances()[0, 1], x, y, metric)


def similarity(x: Any, y: Any, measure: str | Metric = "cosine", **options: Any) -> float:
    """One minus the distance, for the `SIMILARITIES`. Edits count as a share of the longer text."""
    name = Metric.of(measure).name
    if name not in SIMILARITIES:
        raise AssayError(
            f"{name} has no upper limit, and so no similarity. Choose from {', '.join(SIMILARITIES)}."
        )
    metric = replace(Metric.of(measure), **options)
    apart = distance(x, y, metric) / (max(len(x), len(y), 1) if name == "levenshtein" else 1)
    return Proximity.of(max(-1.0, 1 - apart), x, y, metric)


def pairwise(
    X: Any, Y: Any = None, metric: str | Metric = "gower", *, n_jobs: int | None = None, **options: Any
) -> Floats:
    """The distance from each row of `X` to each row of `Y`, or of `X`. `options` are those of `Metric`.

    Ranges, deviations and covariances come from both tables together. A table may also be a list of sets,
    or of strings. Memory is that of the result, and is checked first.
    """
    metric = replace(Metric.of(metric), **options)
    if holds_sets(X):
        both = _indicators([*X, *(() if Y is None else Y)])
        X, Y = both[: len(X)], None if Y is None else both[len(X) :]
    if Y is None:
        return Space.of(X, metric).distances(n_jobs=n_jobs)
    X, Y = as_table(X), as_table(Y)
    space = Space.of(_stacked(X, Y), metric)
    return space.take(np.arange(len(X))).distances(space.take(np.arange(len(X), space.rows)), n_jobs)


def _stacked(top: Any, bottom: Any) -> Any:
    if top.shape[1] != bottom.shape[1]:
        raise AssayError(f"the tables have {top.shape[1]} and {bottom.shape[1]} columns.")
    if isinstance(top, np.ndarray) and isinstance(bottom, np.ndarray):
        return np.vstack([top, bottom])
    upper, lower = to_frame(top), to_frame(bottom)
    if isinstance(top, np.ndarray) or isinstance(bottom, np.ndarray):
        lower.columns = upper.columns
    if set(upper.columns) != set(lower.columns):
        raise AssayError("the two tables must have the same column names.")
    if hasattr(top, "iloc") and hasattr(bottom, "iloc"):
        # Only pandas' own frames keep the order of their categories.
        return sys.modules["pandas"].concat([top, bottom])
    return pl.concat([upper, lower], how="diagonal_relaxed")


def _indicators(sets: list[Any]) -> Any:
    """Sets as rows of yes and no, which any metric takes."""
    values = set_matrix(sets).values
    return values[: max(1, len(values) - 1)].T


def two_rows(x: Any, y: Any, metric: Metric) -> Any:
    """Two vectors, sets or strings as a table that the metric takes."""
    if holds_sets([x, y]):
        return _indicators([x, y])
    if metric.name == "levenshtein":
        if not (isinstance(x, str) and isinstance(y, str)):
            raise AssayError("levenshtein compares two strings.")
        return [x, y]
    try:
        rows = [list(x), list(y)]
    except TypeError:
        raise AssayError("a distance is between two vectors, two sets or two strings.") from None
    if len(rows[0]) != len(rows[1]):
        raise AssayError(
            f"the vectors have {len(rows[0])} and {len(rows[1])} values, and must be equally long."
        )
    if isinstance(x, str) and isinstance(y, str):
        if set(x + y) <= {"0", "1"}:
            return [list(map(int, row)) for row in rows]
        if metric.name in ("hamming", "matching"):
            return [list(map(ord, row)) for row in rows]
    return rows
