"""Models that predict classes or numbers, whichever the target holds."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import ClassifierTags, RegressorTags
from sklearn.utils.metaestimators import available_if

from assay._estimator.labels import known_values
from assay._estimator.supervised import Supervised, Training
from assay._runtime.arrays import Floats
from assay._runtime.errors import AssayWarning
from assay._runtime.parameters import check_choice

CLASSIFICATION, REGRESSION = "classification", "regression"
TASKS = ("auto", CLASSIFICATION, REGRESSION)
_HIGHEST_CODE = 10
_FEW_CODES = 4


def task_of(y: Any) -> str:
    """Classification for labels, booleans and a few whole codes; regression for other numbers."""
    values = known_values(y)[0]
    if values.dtype.kind not in "iuf" or str(getattr(y, "dtype", "")) == "category":
        return CLASSIFICATION
    if (values != np.floor(values)).any():
        return REGRESSION
    codes = np.unique(values)
    if (codes[0] >= -1 and codes[-1] <= _HIGHEST_CODE) or len(codes) <= min(_FEW_CODES, len(values) / 2):
        return CLASSIFICATION
    if codes[0] in (0, 1) and codes[-1] - codes[0] + 1 == len(codes) <= len(values) / 2:
        warnings.warn(
            f"the target runs from {codes[0]:g} to {codes[-1]:g}, and was taken as a number. "
            'Give task="classification" if these are codes of classes, or task="regression" if not.',
            AssayWarning,
            stacklevel=2,
        )
    return REGRESSION


def classifies(model: "EitherTask") -> bool:
    """Whether a model predicts classes. One that has yet to see a target is assumed to."""
    decided = getattr(model, "task_", model.task) if model.task == "auto" else model.task
    return decided != REGRESSION


class EitherTask(Supervised):
    """`fit` starts with `_learn_target`, and `_answers` makes the predictions.

    With `task="auto"`, scikit-learn sees a classifier until the first fit, and so stratifies its folds.
    """

    task: str
    task_: str

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        if classifies(self):
            tags.estimator_type, tags.classifier_tags, tags.regressor_tags = (
                "classifier",
                ClassifierTags(),
                None,
            )
        else:
            tags.estimator_type, tags.classifier_tags, tags.regressor_tags = (
                "regressor",
                None,
                RegressorTags(),
            )
        # The only way to tell scikit-learn that this classifier will not refuse a continuous target.
        tags.no_validation = self.task == "auto"
        return tags

    def predict(self, X: Any) -> NDArray[Any]:
        """Each row's number, or its likeliest class; of several, the first."""
        answers = self._answers(X)
        return np.asarray(self.classes_[answers.argmax(axis=1)]) if classifies(self) else answers

    @available_if(classifies)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        """Each row's probability of each of `classes_`."""
        return self._answers(X)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy for classes, and R² for numbers."""
        measure = accuracy_score if classifies(self) else r2_score
        return float(measure(y, self.predict(X), sample_weight=sample_weight))

    def _decide_task(self, y: Any) -> None:
        self.task_ = task_of(y) if check_choice("task", self.task, TASKS) == "auto" else self.task
        self.__dict__.pop("classes_", None)

    def _learn_target(self, X: Any, y: Any, sample_weight: Any) -> Training:
        self._decide_task(y)
        return (self._learn_classes if classifies(self) else self._learn_amounts)(X, y, sample_weight)

    def _answers(self, X: Any) -> Floats:
        """`probabilities[row, class]`, or each row's number."""
        raise NotImplementedError
