"""Reductions that bend: t-SNE, and a small autoencoder."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import polars as pl
from sklearn import manifold
from sklearn.neighbors import NearestNeighbors
from sklearn.neural_network import MLPRegressor

from assay._estimator.threads import run_alone
from assay._runtime.arrays import Floats
from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_amount, check_count
from assay._runtime.words import counted, percent
from assay.data import Matrix
from assay.features.inputs import Inputs
from assay.features.reducer import Reducer
from assay.predict.wrapped.base import fit_quietly

_NEIGHBOURS = 5
_MOST_TREE_DIMENSIONS = 3
_FEW_ROWS, _MOST_TRAINING_ROWS = 300, 20_000


class TSNE(Reducer):
    """A map on which near rows stay near (van der Maaten and Hinton, 2008), by scikit-learn.

    It is fitted on at most `max_rows` rows. Any other row is placed among its nearest mapped rows.
    """

    _title, _prefix = "A t-SNE map", "TSNE"

    def __init__(
        self,
        n_components: int = 2,
        *,
        perplexity: float = 30.0,
        max_iter: int = 1000,
        max_rows: int = 5000,
        random_state: Any = 0,
    ) -> None:
        self.n_components = n_components
        self.perplexity = perplexity
        self.max_iter = max_iter
        self.max_rows = max_rows
        self.random_state = random_state

    def _fit(self, matrix: Matrix, y: Any) -> None:
        self.inputs_ = Inputs.of(matrix)
        self.n_components_ = self._count(_MOST_TREE_DIMENSIONS, "a map has")
        most = check_count("max_rows", self.max_rows, 2)
        self.points_ = np.ascontiguousarray(self.inputs_(_sample(matrix, most, self._generator())))
        if not np.ptp(self.points_, axis=0).any():
            raise AssayError("every row is the same, so there is nothing to map.")
        solver = manifold.TSNE(
            self.n_components_,
            # The method looks at three times this many neighbours.
            perplexity=min(check_amount("perplexity", self.perplexity), max(1, (len(self.points_) - 1) / 3)),
            max_iter=check_count("max_iter", self.max_iter, 250),
            init="pca" if min(self.points_.shape) >= max(2, self.n_components_) else "random",
            random_state=self.random_state,
        )
        # Its solver refuses a single column.
        points = np.pad(self.points_, ((0, 0), (0, int(self.points_.shape[1] == 1))))
        self.embedding_ = _threaded(solver.fit_transform, points).astype(np.float64)
        self.kl_divergence_, self.n_iter_ = float(solver.kl_divergence_), int(solver.n_iter_)

    def _reduce(self, numbers: Floats) -> Floats:
        search = NearestNeighbors(n_neighbors=min(_NEIGHBOURS, len(self.points_))).fit(self.points_)
        distances, nearest = _threaded(search.kneighbors, numbers)
        # A steep fall keeps a mapped row in its place, and a new one out of the gaps between groups.
        weights = ((distances[:, :1] + 1e-9) / (distances + 1e-9)) ** 8
        weights /= weights.sum(axis=1, keepdims=True)
        return np.asarray(np.einsum("rn,rnc->rc", weights, self.embedding_[nearest]))

    def _details(self) -> list[str]:
        return [
            f"Fitted on {counted(len(self.points_), 'row')}. Near rows are alike; "
            "the sizes of groups and the gaps between them mean nothing."
        ]


class Autoencoder(Reducer):
    """A network that learns to give back its inputs through a narrow layer (Kramer, 1991).

    `hidden_layer_sizes` lie before that layer and, mirrored, after it. `explained_` is the share of the
    variance that comes back, on the rows that it learned from: at most 20,000.
    """

    _title, _prefix = "An autoencoder", "AE"

    def __init__(
        self,
        n_components: int = 2,
        *,
        hidden_layer_sizes: Sequence[int] = (32,),
        max_iter: int = 200,
        random_state: Any = 0,
    ) -> None:
        self.n_components = n_components
        self.hidden_layer_sizes = hidden_layer_sizes
        self.max_iter = max_iter
        self.random_state = random_state

    def inverse_transform(self, X: Any) -> pl.DataFrame:
        """The inputs that some components stand for, in the table's own units."""
        return self._restored(self._decode(self._given_components(X)))

    def _fit(self, matrix: Matrix, y: Any) -> None:
        self.inputs_ = Inputs.of(matrix)
        self.n_components_ = check_count("n_components", self.n_components)
        numbers = self.inputs_(_sample(matrix, _MOST_TRAINING_ROWS, self._generator()))
        network = self._trained(np.ascontiguousarray(numbers))
        layers, middle = list(zip(network.coefs_, network.intercepts_, strict=True)), len(network.coefs_) // 2
        self.encoder_, self.decoder_, self.n_iter_ = layers[:middle], layers[middle:], int(network.n_iter_)
        lost = np.mean((self._decode(self._reduce(numbers)) - numbers) ** 2)
        self.explained_ = max(0.0, float(1 - lost / (numbers.var(axis=0).mean() or 1.0)))

    def _trained(self, numbers: Floats) -> Any:
        sizes = [check_count("a layer's size", size) for size in np.ravel(self.hidden_layer_sizes).tolist()]
        network = MLPRegressor(
            hidden_layer_sizes=(*sizes, self.n_components_, *sizes[::-1]),
            activation="tanh",
            # On few rows, an epoch is too few steps of gradient descent to get anywhere.
            solver="lbfgs" if len(numbers) <= _FEW_ROWS else "adam",
            learning_rate_init=0.005,
            max_iter=check_count("max_iter", self.max_iter),
            random_state=self.random_state,
        )
        return fit_quietly(network, numbers, numbers if numbers.shape[1] > 1 else numbers.ravel(), None)

    def _reduce(self, numbers: Floats) -> Floats:
        return _through(self.encoder_, numbers)

    def _decode(self, components: Floats) -> Floats:
        *hidden, (weights, biases) = self.decoder_
        return np.asarray(_through(hidden, components) @ weights + biases)

    def _details(self) -> list[str]:
        return [
            f"They give back {percent(self.explained_)} of the variance of the rows that it learned from."
        ]


def _threaded(work: Callable[[Floats], Any], rows: Floats) -> Any:
    """On few rows, threads spend longer waiting for each other than working."""
    return work(rows) if len(rows) > _FEW_ROWS else run_alone(work, [rows], 1, "")[0]


def _through(layers: list[tuple[Floats, Floats]], numbers: Floats) -> Floats:
    for weights, biases in layers:
        numbers = np.tanh(numbers @ weights + biases)
    return numbers


def _sample(matrix: Matrix, most: int, generator: np.random.Generator) -> Matrix:
    if matrix.rows <= most:
        return matrix
    return matrix.take(np.sort(generator.choice(matrix.rows, most, replace=False)))
