"""A multi-layer perceptron."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.utils.validation import check_is_fitted

from assay._estimator.supervised import Training
from assay._estimator.tasks import classifies
from assay._runtime.arrays import Floats
from assay._runtime.words import counted, listed, rounded
from assay.data import Matrix
from assay.predict.wrapped.base import Wrapped, can_hold_out, fit_quietly

_ROWS_TO_SPARE = 5_000


class MLP(Wrapped):
    """A network trained by Adam, with scikit-learn's parameters.

    By default a large table spares a tenth of its rows to tell when to stop. A small one cannot, and
    gets a firmer penalty `alpha` and longer steps instead.
    """

    _title = "A neural network"
    _scales_target = True

    def __init__(
        self,
        hidden_layer_sizes: int | Sequence[int] = (100,),
        *,
        activation: str = "relu",
        alpha: float | None = None,
        learning_rate_init: float = 0.003,
        max_iter: int = 200,
        early_stopping: bool | None = None,
        task: str = "auto",
        random_state: Any = 0,
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.activation = activation
        self.alpha = alpha
        self.learning_rate_init = learning_rate_init
        self.max_iter = max_iter
        self.early_stopping = early_stopping
        self.task = task
        self.random_state = random_state

    def to_polars(self) -> pl.DataFrame:
        """The training loss after each pass over the rows."""
        check_is_fitted(self)
        losses = pl.Series("loss", self.loss_curve_, pl.Float64)
        return pl.DataFrame({"epoch": np.arange(1, len(losses) + 1), "loss": losses})

    def _fit(self, training: Training) -> None:
        super()._fit(training)
        self.loss_curve_ = np.array(getattr(self.estimator_, "loss_curve_", []))

    def _inputs(self, matrix: Matrix) -> Floats:
        return np.ascontiguousarray(self.encoding_(matrix))

    def _train(self, inputs: Any, goal: Any, weights: Floats | None) -> None:
        early = can_hold_out(goal, _ROWS_TO_SPARE) if self.early_stopping is None else self.early_stopping
        network = (MLPClassifier if classifies(self) else MLPRegressor)(
            **self._shared(
                "hidden_layer_sizes", "activation", "learning_rate_init", "max_iter", "random_state"
            ),
            alpha=(1e-4 if early else 0.3) if self.alpha is None else self.alpha,
            early_stopping=early,
        )
        self.estimator_ = fit_quietly(network, inputs, goal, weights)
        # The optimiser's momentum serves only further training, and would triple a saved model.
        vars(self.estimator_).pop("_optimizer", None)

    def _details(self) -> list[str]:
        sizes = [len(biases) for biases in self.estimator_.intercepts_[:-1]]
        first, last = (rounded(float(self.loss_curve_[end])) for end in (0, -1))
        ending = (
            "the most that max_iter allows" if self.n_iter_ >= self.max_iter else "when it stopped improving"
        )
        return [
            f"{counted(self.encoding_.width, 'input')}; hidden units: {listed(sizes) or 'none'}.",
            f"The loss went from {first} to {last} in {counted(self.n_iter_, 'pass', 'passes')}, {ending}.",
        ]
