"""The bases of the methods that replace a table's columns with a few new ones."""

from typing import Any, ClassVar, Self

import numpy as np
import polars as pl
from sklearn.utils.validation import check_is_fitted

from assay._estimator.transformer import TableTransformer
from assay._runtime.arrays import Floats
from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_count
from assay._runtime.words import aligned, counted, listed, percent, printable, short
from assay.data import Matrix
from assay.features.inputs import Inputs

_SHOWN, _LEADERS = 12, 3


class Reducer(TableTransformer):
    """`_fit` learns from the matrix and sets `n_components_`; `_reduce` maps inputs to components."""

    inputs_: Inputs
    n_components_: int
    _title: ClassVar[str]
    _prefix: ClassVar[str]

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the encoding of the columns, and the components."""
        self._fitted_on(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """`fit`, then `transform`, reading the table once."""
        return self._named(self._components(self._fitted_on(X, y)), X)

    def transform(self, X: Any) -> Any:
        """A frame with a column for each component."""
        return self._named(self._components(self._encode(X)), X)

    def to_polars(self) -> pl.DataFrame:
        """The method's inputs, and the column that each comes from."""
        check_is_fitted(self)
        return pl.DataFrame({"column": self.inputs_.dense.sources, "input": self.inputs_.dense.names})

    def __str__(self) -> str:
        if not hasattr(self, "names_out_"):
            return repr(self)
        size = f"{counted(self.n_components_, 'component')} from {counted(self.n_features_in_, 'column')}"
        return "\n".join(map(printable, [f"{self._title}: {size}.", *self._details()]))

    def _fitted_on(self, X: Any, y: Any) -> Matrix:
        matrix = self._learn(X)
        if matrix.rows < 2:
            raise AssayError(f"{type(self).__name__} needs at least 2 rows, and this table has 1 sample.")
        self._fit(matrix, y)
        self._name_components()
        return matrix

    def _name_components(self) -> None:
        self.names_out_ = tuple(f"{self._prefix}{number + 1}" for number in range(self.n_components_))

    def _components(self, matrix: Matrix) -> Floats:
        return np.concatenate([self._reduce(block).T for block in self.inputs_.blocks(matrix)], axis=1).T

    def _named(self, components: Floats, X: Any) -> Any:
        return self._output(pl.DataFrame(dict(zip(self.names_out_, components.T, strict=True))), X)

    def _restored(self, numbers: Floats) -> pl.DataFrame:
        return pl.DataFrame(self.inputs_.restored(numbers), self.inputs_.dense.names, orient="row")

    def _given_components(self, X: Any) -> Floats:
        check_is_fitted(self)
        components = np.asarray(X, np.float64)
        if components.shape[1:] != (self.n_components_,):
            raise AssayError(f"rows of {counted(self.n_components_, 'component')} are needed.")
        return components

    def _count(self, most: int, limit: str) -> int:
        """`n_components`, if there can be that many; None means as many as there can be."""
        if self.n_components is None:
            return most
        if check_count("n_components", self.n_components) > most:
            raise AssayError(f"n_components={self.n_components} is too many: {limit} at most {most:,}.")
        return int(self.n_components)

    def _fit(self, matrix: Matrix, y: Any) -> None:
        raise NotImplementedError

    def _reduce(self, numbers: Floats) -> Floats:
        raise NotImplementedError

    def _details(self) -> list[str]:
        raise NotImplementedError


class Projection(Reducer):
    """Each component is a weighted sum of the inputs: `components_[component, input]`, about `mean_`."""

    components_: Floats
    mean_: Floats
    explained_variance_ratio_: Floats

    @property
    def loadings_(self) -> pl.DataFrame:
        """One row for each input, with its loading on each component."""
        return Reducer.to_polars(self).hstack(pl.DataFrame(self._loadings().T, self.names_out_, orient="row"))

    def to_polars(self) -> pl.DataFrame:
        """One row for each component, with its share of the variance and the running total."""
        check_is_fitted(self)
        shares = self.explained_variance_ratio_
        return pl.DataFrame({"component": self.names_out_, "share": shares, "cumulative": shares.cumsum()})

    def _loadings(self) -> Floats:
        return self.components_

    def _reduce(self, numbers: Floats) -> Floats:
        components = self.components_ @ numbers.T
        components -= (self.components_ @ self.mean_)[:, None]
        return components.T

    def _details(self) -> list[str]:
        names = self.inputs_.dense.names

        def leaders(loadings: Floats) -> str:
            largest = np.argsort(-np.abs(loadings), kind="stable")[:_LEADERS]
            return listed(f"{short(names[at], 32)} ({loadings[at]:+.2f})" for at in largest)

        rows = [
            (one["component"], percent(one["share"]), percent(round(one["cumulative"], 9)), leaders(loadings))
            for one, loadings in zip(self.to_polars().head(_SHOWN).to_dicts(), self._loadings(), strict=False)
        ]
        rest = [f"and {self.n_components_ - _SHOWN:,} more"] * (self.n_components_ > _SHOWN)
        return [*aligned(("component", "share", "total", "largest loadings"), rows, (1, 2)), *rest]
