"""A metric fitted to a table: the formula, the table's rows as points, and the way in for later rows."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay._runtime.blocks import run_blocks, spans
from assay._runtime.errors import AssayError
from assay._runtime.memory import require_memory
from assay._runtime.words import counted, quoted
from assay.data import Column, Matrix
from assay.distance import formula as f
from assay.distance import scaling
from assay.distance.encoding import as_table, encode, learn
from assay.distance.formula import Formula, formula
from assay.distance.metrics import Metric
from assay.distance.sets import are_items, holds_sets, set_matrix

_PLAIN = {
    "euclidean": (f.SQUARE, f.ROOT),
    "mahalanobis": (f.SQUARE, f.ROOT),
    "sqeuclidean": (f.SQUARE, f.SUM),
    "cosine": (f.SQUARE, f.SUM),
    "pearson": (f.SQUARE, f.SUM),
    "manhattan": (f.ABSOLUTE, f.SUM),
    "chebyshev": (f.LARGEST, f.SUM),
    "minkowski": (f.POWER, f.POWER_ROOT),
    "hamming": (f.MISMATCH, f.SUM),
    "matching": (f.MISMATCH, f.MEAN),
    "jaccard": (f.ASYMMETRIC, f.MEAN),
}
_ORDERS = {1.0: "manhattan", 2.0: "euclidean", math.inf: "chebyshev"}
_FOR_SETS = ("jaccard", "cosine", "hamming", "manhattan", "euclidean", "sqeuclidean")
_USE_GOWER = 'Use the metric "gower" or "auto", which take labels and gaps.'


@dataclass(frozen=True, eq=False)
class Space:
    """`points[coordinate, row]` are the rows in the form that `how` measures.

    `whitening` is the centre and the matrix that make Mahalanobis distance Euclidean.
    """

    metric: Metric
    columns: tuple[Column, ...]
    how: Formula
    points: Floats
    whitening: tuple[Floats, Floats] | None = None

    @classmethod
    def of(cls, table: Any, metric: str | Metric = "auto") -> "Space":
        """Fit a metric to a table, in linear time; Levenshtein's compares all its distinct texts."""
        metric = Metric.of(metric)
        if metric.name == "levenshtein":
            return _text_space(table, metric)
        matrix = set_matrix(table) if holds_sets(table) else learn(table)
        if are_items(matrix.columns):
            return _set_space(matrix, metric)
        if metric.name == "precomputed":
            return _given_space(matrix, metric)
        if np.isnan(matrix.values[:, 0]).all() and np.isnan(matrix.values).all():
            raise AssayError("every cell is missing, so there is nothing to compare.")
        if metric.name == "auto" and (scaling.unordered(matrix).any() or np.isnan(matrix.values).any()):
            metric = Metric("gower")
        whitening = _whitening(matrix, metric) if metric.name == "mahalanobis" else None
        points = _points(matrix, metric, whitening)
        return cls(metric, matrix.columns, _formula(matrix, metric, len(points)), points, whitening)

    @property
    def rows(self) -> int:
        """The number of rows."""
        return int(self.points.shape[1])

    @property
    def euclidean(self) -> bool:
        """Whether a group of points has a centroid."""
        return self.how.ending == f.ROOT and bool((self.how.terms == f.SQUARE).all())

    def take(self, rows: Ints) -> "Space":
        """The space of some of the rows."""
        return replace(self, points=np.take(self.points, rows, axis=1))

    def place(self, table: Any) -> "Space":
        """Later rows, with a formula that measures from them to this space's points."""
        if self.metric.name == "levenshtein":
            return _text_space(table, self.metric, self.columns)
        if are_items(self.columns):
            return _set_space(set_matrix(table, self.columns), self.metric)
        matrix = encode(table, self.columns)
        if self.metric.name == "precomputed":
            return _looked_up(self.metric, self.columns, _checked_distances(matrix))
        if self.metric.name == "auto" and np.isnan(matrix.values).all(axis=0).any():
            raise AssayError(
                "a new row has no value in any column, so it has no distance to the fitted rows."
            )
        how = self.watchful().how if self.metric.name in ("auto", "gower") else self.how
        if self.metric.name == "auto" and np.isnan(matrix.values).any():
            how = how._replace(ending=f.FILLED_ROOT)
        return replace(self, how=how, points=_points(matrix, self.metric, self.whitening))

    def tabulated(self, n_jobs: int | None = None) -> "Space":
        """The same rows with their distances worked out once, for a few rows that are measured often."""
        return _looked_up(Metric("precomputed"), self.columns, self.distances(n_jobs=n_jobs))

    def watchful(self) -> "Space":
        """The space in which change in a constant column counts, though it has no spread to be scaled by.

        It counts as it would have in one fitted row: as a whole range, or as root-n deviations.
        """
        how = self.how
        constant, size = (
            (how.scales == 0) & (how.weights > 0),
            how.weights if how.ending == f.MEAN else self.rows,
        )
        terms, scales = np.where(constant, f.MISMATCH, how.terms), np.where(constant, size, how.scales)
        return replace(self, how=how._replace(terms=terms, scales=scales))

    def check_stored(self) -> None:
        """Raise ValueError unless the points fit the formula, and later rows would fit the points."""
        how, name, width = self.how, self.metric.name, len(self.points)
        if name in ("levenshtein", "precomputed"):
            known = len(self.columns if name == "precomputed" else self.columns[0].levels)
            sound = width == 1 and bool(
                ((self.points >= 0) & (self.points < min(known, *how.table.shape))).all()
            )
        else:
            sound = f.LOOKUP not in how.terms and width == len(self.columns) + (name in ("cosine", "pearson"))
        if self.whitening:
            sound = sound and self.whitening[1].shape == (width, width)
        if not (sound and self.rows and len(how.terms) == len(how.scales) == len(how.weights) == width):
            raise ValueError("the stored rows do not match their distance")

    def distances(self, others: "Space | None" = None, n_jobs: int | None = None) -> Floats:
        """The matrix of distances from these rows to `others`, or to each other."""
        points = (others or self).points
        require_memory(
            8.0 * self.rows * points.shape[1],
            f"a matrix of {self.rows:,} by {points.shape[1]:,} distances",
            "Use Neighbors for the nearest rows, or pass fewer rows at a time.",
        )
        out = np.empty((self.rows, points.shape[1]))
        run_blocks(
            lambda span: f.measure_block(self.how, self.points, *span, points, out),
            spans(self.rows, points.size),
            n_jobs=n_jobs,
            label="measuring distances",
        )
        if others is None:
            np.fill_diagonal(out, 0)
        return out


def _formula(matrix: Matrix, metric: Metric, width: int) -> Formula:
    if metric.name == "gower":
        return scaling.gower(matrix, metric)
    if metric.name == "auto":
        return scaling.huang(matrix)._replace(ending=f.ROOT)
    term, ending = _PLAIN[_ORDERS.get(metric.p, metric.name) if metric.name == "minkowski" else metric.name]
    # Between unit vectors, half the squared distance is one minus the cosine.
    scale = math.sqrt(0.5) if metric.name in ("cosine", "pearson") else 1.0
    plain = formula(np.full(width, term), np.full(width, scale), ending)
    return plain._replace(power=float(metric.p), blank=float(metric.name != "jaccard"))


def _points(matrix: Matrix, metric: Metric, whitening: tuple[Floats, Floats] | None) -> Floats:
    if metric.name in ("gower", "matching"):
        traits = scaling.asymmetric_columns(matrix.columns, metric)
        return _with_presence(matrix, traits) if traits else matrix.values
    if metric.name == "auto":
        return matrix.values
    _refuse_gaps(matrix, metric)
    if metric.name in ("hamming", "jaccard"):
        return (
            matrix.values
            if metric.name == "hamming"
            else _with_presence(matrix, list(range(len(matrix.columns))))
        )
    values = _numbers(matrix, metric)
    if whitening:
        # Unlike BLAS, einsum gives equal rows equal results wherever they stand.
        return np.ascontiguousarray(np.einsum("ij,jk->ik", whitening[1], values - whitening[0][:, None]))
    if metric.name == "pearson":
        values = np.where(np.ptp(values, axis=0) > 0, values - values.mean(axis=0), 0.0)
    return _directions(values) if metric.name in ("cosine", "pearson") else values


def _refuse_gaps(matrix: Matrix, metric: Metric) -> None:
    if (gaps := np.isnan(matrix.values).any(axis=1)).any():
        name = quoted(matrix.columns[int(gaps.argmax())].name)
        raise AssayError(
            f"{name} has gaps (NaN or infinity), which {metric.name} cannot measure. {_USE_GOWER}"
        )


def _numbers(matrix: Matrix, metric: Metric) -> Floats:
    values = matrix.values
    for position in np.flatnonzero(scaling.unordered(matrix)):
        column = matrix.columns[position]
        if column.parsing.storage == "string" or values[position].min() < 0:
            raise AssayError(
                f"{quoted(column.name)} holds labels, which {metric.name} cannot measure. {_USE_GOWER}"
            )
        values = values.copy() if values is matrix.values else values
        values[position] = np.array(column.levels, np.float64)[values[position].astype(np.int64)]
    return values


def _with_presence(matrix: Matrix, positions: list[int]) -> Floats:
    values = matrix.values.copy()
    for position in positions:
        values[position] = scaling.presence(matrix.columns[position], values[position])
    return values


def _directions(values: Floats) -> Floats:
    """Unit vectors. A zero vector gets an axis of its own, at right angles to all others."""
    largest = np.abs(values).max(axis=0)
    extended = np.vstack([values / np.where(largest > 0, largest, 1), largest == 0])
    return np.ascontiguousarray(extended / np.linalg.norm(extended, axis=0))


def _whitening(matrix: Matrix, metric: Metric) -> tuple[Floats, Floats]:
    _refuse_gaps(matrix, metric)
    values = _numbers(matrix, metric)
    if metric.covariance is None and matrix.rows <= len(values):
        raise AssayError("mahalanobis needs more rows than columns, or else the covariance matrix.")
    covariance = np.atleast_2d(
        np.cov(values - values[:, :1]) if metric.covariance is None else metric.covariance
    )
    if covariance.shape != (len(values),) * 2 or not np.allclose(covariance, covariance.T):
        raise AssayError(f"the covariance must be a symmetric matrix of {counted(len(values), 'row')}.")
    # Working on correlations keeps units out of the decision that a direction has no spread.
    scales = scaling.inverse(np.sqrt(np.abs(np.diag(covariance))))
    spreads, axes = np.linalg.eigh(covariance * scales * scales[:, None])
    if spreads[0] < -1e-8:
        raise AssayError("the covariance matrix gives some direction a negative variance.")
    lengths = scaling.inverse(np.sqrt(np.where(spreads > 1e-12, spreads, 0)))
    return values.mean(axis=1), lengths[:, None] * axes.T * scales


def _set_space(matrix: Matrix, metric: Metric) -> Space:
    """Sets under a metric. The last column counts items, each of which differs from every fitted set."""
    metric, values = Metric("jaccard") if metric.name == "auto" else metric, matrix.values
    if metric.name not in _FOR_SETS:
        raise AssayError(f"{metric.name} does not compare sets. Choose from {', '.join(_FOR_SETS)}.")
    if _PLAIN[metric.name][0] == f.SQUARE:
        values = np.sqrt(values)
    points = _directions(values) if metric.name == "cosine" else values
    how = _formula(matrix, metric, len(points))
    if metric.name == "jaccard":
        how.terms[-1], how.weights[-1] = f.SURPLUS, 0.0
    elif metric.name == "hamming":
        how.terms[-1] = f.ABSOLUTE
    return Space(metric, matrix.columns, how, points)


def _looked_up(metric: Metric, columns: tuple[Column, ...], table: Floats, codes: Any = None) -> Space:
    how = formula(np.array([f.LOOKUP]), np.ones(1), f.SUM)._replace(table=table)
    return Space(
        metric, columns, how, np.array([np.arange(len(table)) if codes is None else codes], np.float64)
    )


def _checked_distances(matrix: Matrix) -> Floats:
    if scaling.unordered(matrix).any() or not (matrix.values >= 0).all():
        raise AssayError("precomputed distances must be finite numbers, none of them negative.")
    return np.ascontiguousarray(np.abs(matrix.values.T))


def _given_space(matrix: Matrix, metric: Metric) -> Space:
    table = _checked_distances(matrix)
    if len(table) != len(table.T) or not np.allclose(table, table.T) or not np.allclose(table.diagonal(), 0):
        raise AssayError("precomputed distances must be a symmetric square matrix with a diagonal of 0.")
    return _looked_up(metric, matrix.columns, np.maximum(table, table.T, order="C"))


def _text_space(table: Any, metric: Metric, fitted: tuple[Column, ...] = ()) -> Space:
    from assay.distance.texts import edit_distances, text_column

    column, codes = text_column(as_table(table))
    columns = fitted or (column,)
    return _looked_up(metric, columns, edit_distances(column, columns[0]), codes)
