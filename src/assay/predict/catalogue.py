"""Every model of tables, by the name that `assay learn --model` takes. Each loads when it is asked for."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any, NamedTuple

from assay._runtime.errors import AssayError, suggestion
from assay._runtime.parameters import check_choice

_CLASSES, _NUMBERS = ("classification",), ("regression",)
_BOTH = _CLASSES + _NUMBERS


class _Entry(NamedTuple):
    home: str
    tasks: tuple[str, ...]
    kernel: str | None = None


_MODELS = {
    "tree": _Entry("either_tree.EitherTree", _BOTH),
    "rules": _Entry("c45rules.C45Rules", _CLASSES),
    "ripper": _Entry("ripper.Ripper", _CLASSES),
    "bayes": _Entry("bayes.NaiveBayes", _CLASSES),
    "knn": _Entry("knn.KNN", _BOTH),
    "linear": _Entry("wrapped.linear.Linear", _NUMBERS),
    "logistic": _Entry("wrapped.linear.Logistic", _CLASSES),
    "svm": _Entry("wrapped.svm.SVM", _BOTH),
    "linear-svm": _Entry("wrapped.svm.SVM", _BOTH, "linear"),
    "poly-svm": _Entry("wrapped.svm.SVM", _BOTH, "poly"),
    "mlp": _Entry("wrapped.network.MLP", _BOTH),
    "forest": _Entry("wrapped.ensembles.Forest", _BOTH),
    "boosting": _Entry("wrapped.ensembles.Boosting", _BOTH),
    "blend": _Entry("blend.Blend", _BOTH),
}
# `assay learn` takes these names too. They read images or sequences, and live in `assay.deep`.
NETWORKS = ("cnn", "rnn")
_TREES = {"classification": "tree.DecisionTree", "regression": "tree.RegressionTree"}


def names(task: str = "auto") -> list[str]:
    """The names of the models of tables for "classification" or "regression"; by default, of all."""
    check_choice("task", task, ("auto", *_BOTH))
    return [name for name, entry in _MODELS.items() if task in ("auto", *entry.tasks)]


def model(name: str, *, task: str = "auto", **parameters: Any) -> Any:
    """An unfitted estimator that takes labels and gaps as they come.

    `task` is "classification", "regression", or "auto" to let the target decide when the model is fitted.

    >>> model("svm", C=10)
    SVM(C=10)
    """
    if name in NETWORKS:
        raise AssayError(f'"{name}" is no model of tables. Use assay.deep.{name.upper()}Classifier.')
    entry, able = _MODELS[check_choice("model", name, _MODELS)], names(task)
    if task not in ("auto", *entry.tasks):
        does, wanted = ("numbers", "classes") if entry.tasks == _NUMBERS else ("classes", "numbers")
        raise AssayError(f'the model "{name}" predicts {does}, not {wanted}. Choose from {", ".join(able)}.')
    module, _, title = (_TREES.get(task, entry.home) if name == "tree" else entry.home).rpartition(".")
    estimator = getattr(import_module(f"assay.predict.{module}"), title)()
    known = estimator.get_params()
    implied = {
        key: value for key, value in {"task": task, "kernel": entry.kernel}.items() if value and key in known
    }
    return configured(name, estimator, implied | parameters)


def configured(name: str, estimator: Any, parameters: Mapping[str, Any]) -> Any:
    """The estimator of that name with these parameters, if it has them all."""
    known = estimator.get_params()
    for parameter in parameters.keys() - known.keys():
        raise AssayError(f'the model "{name}" has no parameter "{parameter}". {suggestion(parameter, known)}')
    return estimator.set_params(**parameters)
