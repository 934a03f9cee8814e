"""The parts of a model that are scikit-learn's. skops writes them; it is slow to load, so it loads late."""

from typing import Any

from assay._runtime.errors import AssayError
from assay._runtime.words import listed

# What the wrapped models hold beyond the types that skops trusts by itself.
_TRUSTED = [
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.tree._tree.Tree",
    "sklearn.utils.validation.check_array",
    "functools.partial",
]


def is_scikit_learn(value: object) -> bool:
    """Whether a value is an estimator of scikit-learn's own."""
    return type(value).__module__.startswith("sklearn.") and hasattr(value, "get_params")


def is_pipeline(value: object) -> bool:
    """Whether a value is a `Pipeline`, whose steps may be assay's."""
    return is_scikit_learn(value) and type(value).__name__ == "Pipeline"


def pipeline(steps: list[Any]) -> Any:
    """The `Pipeline` of some steps."""
    from sklearn.pipeline import Pipeline

    return Pipeline(steps)


def dump(estimator: Any) -> bytes:
    """An estimator as bytes that `load` will accept."""
    from skops import io

    content: bytes = io.dumps(estimator)
    if unknown := sorted(set(io.get_untrusted_types(data=content)) - set(_TRUSTED)):
        advice = " Save its best_estimator_ instead." * hasattr(estimator, "best_estimator_")
        raise AssayError(
            f"cannot save this {type(estimator).__name__}: it holds {listed(unknown, 3)}, "
            f"and a model file holds data, never code.{advice}"
        )
    return content


def load(content: bytes) -> Any:
    """The estimator that `dump` wrote."""
    from skops import io

    return io.loads(content, trusted=_TRUSTED)
