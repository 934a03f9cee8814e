"""The bases of the models that learn a target."""

from html import escape
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, RegressorMixin

from assay._estimator.labels import amounts, class_codes, row_weights, target_name
from assay._estimator.table import TableEstimator
from assay._estimator.wording import holds_prose, spelled_out
from assay._runtime.arrays import Floats
from assay._runtime.errors import AssayError
from assay._runtime.recall import remember
from assay.data import Matrix

_INPUTS = ("n_features_in_", "feature_names_in_")


class Training(NamedTuple):
    """The rows that have a target and a weight above zero. A class is its position in `classes_`."""

    matrix: Matrix
    target: Floats
    weights: Floats


class Supervised(TableEstimator):
    """`fit` starts with `_learn_classes` or `_learn_amounts`."""

    target_name_: str
    classes_: NDArray[Any]
    _reads_words = True

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        """In a notebook, a fitted model shows what it prints."""
        if not hasattr(self, "columns_"):
            return dict(super()._repr_mimebundle_(**options))
        text = str(self)
        page = f'<pre style="max-height: 40em; overflow: auto; white-space: pre">{escape(text)}</pre>'
        return {"text/plain": text, "text/html": page}

    def _learn_classes(self, X: Any, y: Any, sample_weight: Any = None) -> Training:
        matrix = self._learn(X)
        self.classes_, codes = class_codes(y)
        training = self._training(matrix, y, codes, sample_weight)
        return self._remembered(self._with_words(training, len(self.classes_)))

    def _learn_amounts(self, X: Any, y: Any, sample_weight: Any = None) -> Training:
        training = self._training(self._learn(X), y, amounts(y), sample_weight)
        return self._remembered(self._with_words(training, 0))

    def _remembered(self, training: Training) -> Training:
        remember(self, training, training.matrix.values.size)
        return training

    def _with_words(self, training: Training, classes: int) -> Training:
        """The rows with their texts spelled out. `columns_` follows; the inputs stay the table's columns."""
        if not holds_prose(training.matrix):
            return training
        inputs = {name: part for name, part in vars(self).items() if name in _INPUTS}
        target = training.target[:, None]
        matrix = self._learn(
            spelled_out(training.matrix, target == np.arange(classes) if classes else target)
        )
        self.__dict__.pop("feature_names_in_", None)
        self.__dict__.update(inputs)
        return training._replace(matrix=matrix)

    def _training(self, matrix: Matrix, y: Any, target: Floats, sample_weight: Any) -> Training:
        if len(target) != matrix.rows:
            raise AssayError(f"the table has {matrix.rows:,} rows, and the target has {len(target):,}.")
        self.target_name_ = target_name(y)
        weights = row_weights(sample_weight, matrix.rows)
        used = np.flatnonzero(~np.isnan(target) & (weights > 0))
        if not len(used):
            raise AssayError("no row has both a target and a weight above zero.")
        if len(used) == matrix.rows:
            return Training(matrix, target, weights)
        return Training(matrix.take(used), target[used], weights[used])


class Classifier(ClassifierMixin, Supervised):  # type: ignore[misc]
    """A model of classes. It gives `predict_proba`, and the likeliest class is its prediction."""

    def predict(self, X: Any) -> NDArray[Any]:
        """The likeliest class of each row; of several, the first."""
        likeliest = np.argmax(self.predict_proba(X), axis=1)
        return np.asarray(self.classes_[likeliest])


class Regressor(RegressorMixin, Supervised):  # type: ignore[misc]
    """A model of a number."""
