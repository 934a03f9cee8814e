"""Principal components (Pearson, 1901; Hotelling, 1933), and the rules for how many to keep."""

from numbers import Integral, Real
from typing import Any

import numpy as np
import polars as pl
from scipy.linalg import eigh
from sklearn.utils.extmath import randomized_svd, svd_flip

from assay._runtime.arrays import Floats
from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_choice
from assay._runtime.recall import remember
from assay.data import Matrix
from assay.features.inputs import Inputs
from assay.features.reducer import Projection

RULES = ("kaiser", "elbow")
# Rounding must not decide whether 90% has been reached, or whether an eigenvalue is above 1.
_SLACK = 1e-9
_LARGEST_EXACT = 1000
# A scree plot shows this many eigenvalues.
_SCREE = 30


class PCA(Projection):
    """Principal components of standardised columns, or of the values as they are.

    `n_components` is a count, a share of the variance such as 0.9, "kaiser", "elbow", or None for all.
    `eigenvalues_` holds every eigenvalue that was computed, kept or not: those of the correlation matrix,
    or of the covariance matrix. It takes O(rows * inputs * min(rows, inputs)) time.
    """

    _title, _prefix = "Principal components", "PC"

    def __init__(
        self,
        n_components: float | str | None = None,
        *,
        standardize: bool = True,
        whiten: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.n_components = n_components
        self.standardize = standardize
        self.whiten = whiten
        self.random_state = random_state

    def inverse_transform(self, X: Any) -> pl.DataFrame:
        """The inputs that some components stand for, in the table's own units."""
        return self._restored((self._given_components(X) * self._spreads()) @ self.components_ + self.mean_)

    def to_polars(self) -> pl.DataFrame:
        """One row for each kept component: its eigenvalue, share of the variance and the running total."""
        table = super().to_polars()
        return table.insert_column(1, pl.Series("eigenvalue", self.eigenvalues_[: self.n_components_]))

    def average_variance(self, spreads: Floats) -> float:
        """The variance for each column that varies, given the spread of each input."""
        return self.total_variance_ / max(len(set(np.array(self.inputs_.dense.sources)[spreads > 0])), 1)

    def _fit(self, matrix: Matrix, y: Any) -> None:
        remember(self, matrix, matrix.values.size)
        self.inputs_ = Inputs.of(matrix, standardise=self.standardize)
        count = self._fixed_count(min(matrix.rows, len(self.inputs_.weights)))
        squares, axes, spreads = self._decompose(matrix, count)
        # Standardising divides by n, as scikit-learn's scaler does; a covariance divides by n - 1.
        divisor = matrix.rows if self.standardize else matrix.rows - 1
        self.eigenvalues_, self.total_variance_ = squares / divisor, float(spreads.sum() / divisor)
        self.n_components_ = count = count or self._chosen_count(spreads)
        self.components_ = svd_flip(None, axes[:count].copy(), u_based_decision=False)[1]
        self.explained_variance_ = squares[:count] / (matrix.rows - 1)
        self.explained_variance_ratio_ = squares[:count] / (spreads.sum() or 1.0)

    def _fixed_count(self, most: int) -> int | None:
        """The number of components, unless it depends on the eigenvalues."""
        wanted = self.n_components
        if wanted is None or isinstance(wanted, Integral):
            return self._count(most, "this table's rows and columns give")
        if not isinstance(wanted, Real):
            check_choice("rule for n_components", wanted, RULES)
        elif not 0 < float(wanted) <= 1:
            raise AssayError(f"n_components={wanted} is neither a count nor a share between 0 and 1.")
        return None

    def _chosen_count(self, spreads: Floats) -> int:
        if self.n_components == "kaiser":
            return by_kaiser(self.eigenvalues_, self.average_variance(spreads))
        if self.n_components == "elbow":
            return by_elbow(self.eigenvalues_)
        return by_variance(self.eigenvalues_, float(self.n_components or 1))

    def _decompose(self, matrix: Matrix, count: int | None) -> tuple[Floats, Floats, Floats]:
        """Sets `mean_`. Gives the sum of squares along each axis, the axes, and that along each input."""
        smaller = min(matrix.rows, width := len(self.inputs_.weights))
        few = count is not None and smaller > max(_LARGEST_EXACT, 4 * count)
        if width <= matrix.rows and not few:
            # Numbers come centred already, so taking the means away afterwards loses no digits.
            self.mean_, products = self.inputs_.products(matrix)
            scatter = products - matrix.rows * np.outer(self.mean_, self.mean_)
            # SciPy has a BLAS of its own, whose threads would compete with NumPy's.
            squares, axes = np.linalg.eigh(scatter)
            return squares[::-1].clip(min=0), axes.T[::-1], scatter.diagonal()
        numbers = self.inputs_(matrix)
        self.mean_ = numbers.mean(axis=0)
        numbers -= self.mean_
        spreads = np.einsum("ij,ij->j", numbers, numbers)
        if not few:
            return *_by_rows(numbers, count), spreads
        _, lengths, axes = randomized_svd(numbers, count, random_state=self.random_state)
        return lengths**2, axes, spreads

    def _spreads(self) -> Floats:
        """What each component is divided by."""
        spreads = np.sqrt(self.explained_variance_)
        return np.where(self.whiten & (spreads > 1e-7 * spreads[0]), spreads, 1.0)

    def _reduce(self, numbers: Floats) -> Floats:
        components = super()._reduce(numbers)
        return components / self._spreads() if self.whiten else components

    def _loadings(self) -> Floats:
        return self.components_ * np.sqrt(self.eigenvalues_[: self.n_components_, None])


def by_variance(eigenvalues: Floats, share: float) -> int:
    """The fewest components that hold `share` of the variance."""
    return int(np.searchsorted(np.cumsum(eigenvalues), (share - _SLACK) * eigenvalues.sum())) + 1


def by_kaiser(eigenvalues: Floats, average: float) -> int:
    """The components that hold more than the `average` column does (Kaiser, 1960), and at least one."""
    return max(1, int(np.count_nonzero(eigenvalues > average * (1 + _SLACK))))


def by_elbow(eigenvalues: Floats) -> int:
    """The components before the scree plot's farthest point below its chord (Cattell, 1966)."""
    chord = np.linspace(eigenvalues[0], eigenvalues[-1], len(eigenvalues))
    return max(1, int(np.argmax(chord - eigenvalues)))


def _by_rows(numbers: Floats, count: int | None) -> tuple[Floats, Floats]:
    """The squares and the first axes of a wide table, from the smaller matrix of its rows' products."""
    rows, wanted = len(numbers), max(count or len(numbers), _SCREE)
    which = {"subset_by_index": (rows - wanted, rows - 1)} if rows > 6 * wanted else {"driver": "evd"}
    squares, scores = eigh(numbers @ numbers.T, **which)
    axes = scores.T[::-1][:count] @ numbers
    lengths = np.linalg.norm(axes, axis=1, keepdims=True)
    # An axis with no variance has no direction either.
    return squares[::-1].clip(min=0), axes / np.where(lengths > 1e-7 * lengths[0], lengths, np.inf)
