"""Truncated singular value decomposition, and linear discriminants."""

from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.decomposition import TruncatedSVD
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.utils.extmath import svd_flip
from sklearn.utils.validation import check_array

from assay._runtime.errors import AssayError
from assay.data import Matrix
from assay.features.inputs import Inputs
from assay.features.labelled import labelled
from assay.features.reducer import Projection
from assay.quality.pairs import spread_rows

_BANDS = 5
_MOST_CELLS, _FEWEST_ROWS = 2**25, 50_000
_FEW_INPUTS, _SMALLEST_SQUARE = 300, 1e-9
_ROWS_PER_INPUT, _SHRINKAGE = 100, 1e-10


class SVD(Projection):
    """The leading singular vectors of the values as they are, neither centred nor scaled.

    It suits counts, and takes sparse matrices. Those and wide tables go to scikit-learn's randomized
    solver (Halko et al., 2011).
    """

    _title, _prefix = "Truncated SVD", "SV"

    def __init__(self, n_components: int | None = 2, *, n_iter: int = 5, random_state: Any = 0) -> None:
        self.n_components = n_components
        self.n_iter = n_iter
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the components of a table, or of a sparse matrix."""
        if not hasattr(X, "toarray"):
            return super().fit(X)
        blank = self._learn(np.zeros((1, X.shape[1])))
        self.inputs_ = Inputs.of(blank, centre=False, standardise=False)
        self._settle_count(*X.shape)
        self._decompose(check_array(X, accept_sparse="csr"))
        self._name_components()
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """`fit`, then `transform`."""
        return self.fit(X).transform(X) if hasattr(X, "toarray") else super().fit_transform(X)

    def transform(self, X: Any) -> Any:
        """A frame with a column for each component."""
        if not hasattr(X, "toarray"):
            return super().transform(X)
        self._later(np.zeros((1, X.shape[1])))
        return self._named(check_array(X, accept_sparse="csr") @ self.components_.T, X)

    def inverse_transform(self, X: Any) -> pl.DataFrame:
        """The inputs that some components stand for."""
        return self._restored(self._given_components(X) @ self.components_)

    def _fit(self, matrix: Matrix, y: Any) -> None:
        self.inputs_ = Inputs.of(matrix, centre=False, standardise=False)
        width = len(self.inputs_.weights)
        self._settle_count(matrix.rows, width)
        if not (width <= min(matrix.rows, _FEW_INPUTS) and self._from_products(matrix)):
            self._decompose(self.inputs_(matrix))

    def _settle_count(self, rows: int, width: int) -> None:
        self.n_components_ = self._count(min(rows, width), "this table's rows and columns give")
        self.mean_ = np.zeros(width)

    def _from_products(self, matrix: Matrix) -> bool:
        """The exact answer in one pass, unless squaring would lose a component that is wanted."""
        means, products = self.inputs_.products(matrix)
        squares, axes = (part.T[::-1][: self.n_components_] for part in np.linalg.eigh(products))
        total = np.trace(products) / matrix.rows - means @ means
        if min(squares[-1], total * matrix.rows) < _SMALLEST_SQUARE * squares[0]:
            return False
        self.components_ = svd_flip(None, axes.copy(), u_based_decision=False)[1]
        self.singular_values_ = np.sqrt(squares)
        self.explained_variance_ = (squares / matrix.rows - (axes @ means) ** 2).clip(min=0)
        self.explained_variance_ratio_ = self.explained_variance_ / (total or 1.0)
        return True

    def _decompose(self, numbers: Any) -> None:
        solver = TruncatedSVD(self.n_components_, n_iter=self.n_iter, random_state=self.random_state)
        with np.errstate(invalid="ignore", divide="ignore"):
            solver.fit(numbers)
        self.components_ = solver.components_
        self.singular_values_, self.explained_variance_ = solver.singular_values_, solver.explained_variance_
        self.explained_variance_ratio_ = np.nan_to_num(solver.explained_variance_ratio_, posinf=0)


class LDA(Projection):
    """The directions that best part the classes (Fisher, 1936): at most one fewer than there are classes.

    A numeric target is cut into fifths, which is sliced inverse regression (Li, 1991).
    """

    _title, _prefix = "Linear discriminants", "LD"

    def __init__(self, n_components: int | None = None, *, task: str = "auto") -> None:
        self.n_components = n_components
        self.task = task

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def _fit(self, matrix: Matrix, y: Any) -> None:
        matrix, goal = labelled(matrix, y, self.task)
        self.inputs_ = Inputs.of(matrix)
        rows = spread_rows(matrix.rows, max(_MOST_CELLS // len(self.inputs_.weights), _FEWEST_ROWS))
        if len(rows) < matrix.rows:
            matrix, goal = matrix.take(rows), goal.take(rows)
        groups = np.unique(goal.bands(_BANDS) if goal.numeric else goal.values, return_inverse=True)[1]
        numbers, classes = self.inputs_(matrix), int(groups.max()) + 1
        most = min(classes - 1, numbers.shape[1])
        count = self._count(most, f"{classes} classes and these columns give")
        first_of_class = np.unique(groups, return_index=True)[1]
        if not any((values != values[first_of_class][groups]).any() for values in numbers.T):
            raise AssayError("LDA needs a column that varies within a class, and none does.")
        # With many rows, covariances are far quicker. A trace of shrinkage lets indicators be inverted.
        tall = len(numbers) > _ROWS_PER_INPUT * numbers.shape[1] and np.bincount(groups).min() > 1
        solver = LinearDiscriminantAnalysis(*(("eigen", _SHRINKAGE) if tall else ()))
        with np.errstate(invalid="ignore", divide="ignore"):
            solver.fit(numbers, groups)
        # Columns that restate each other leave fewer directions than were asked for. The rest are 0.
        lacking = (0, max(0, count - solver.scalings_.shape[1]))
        self.components_ = np.pad(solver.scalings_, ((0, 0), lacking)).T[:count]
        self.explained_variance_ratio_ = np.nan_to_num(np.pad(solver.explained_variance_ratio_, lacking))[
            :count
        ]
        self.n_components_, self.mean_ = count, solver.priors_ @ solver.means_
