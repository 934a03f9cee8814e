"""The confusion matrix, and the measures that come from it."""

from typing import Any

import numpy as np

from assay.evaluate.counts import Confusion
from assay.report.working.ask import Ask, rest
from assay.report.working.blocks import Blocks, Equation, Step, Title
from assay.report.working.numerals import added, named, number

_MOST_CLASSES = 12


def validation(result: Any, ask: Ask) -> Blocks:
    """The confusion matrix of the held-out rows."""
    if result.confusion is None:
        yield "The target is a number, so there is no confusion matrix."
    else:
        yield from confusion(result.confusion, ask, "Confusion matrix, on rows that the model had not seen")


def confusion(result: Confusion, ask: Ask, title: str = "Confusion matrix") -> Blocks:
    """Accuracy, precision, recall, F1 and kappa from the counts."""
    matrix, names, found = result.matrix, list(map(named, result.names)), result.measures(result.positive)
    actual, predicted, size = matrix.sum(axis=1), matrix.sum(axis=0), number(matrix.sum())
    shown = ask.first(len(names), _MOST_CLASSES)
    yield Title(title)
    yield Step("Count the rows by their actual and their predicted class")
    lines = [(names[at], *matrix[at, :shown], actual[at]) for at in range(shown)]
    yield Ask(most=shown + 1).table(
        ("actual \\ predicted", *names[:shown], "all"), [*lines, ("all", *predicted[:shown], size)]
    )
    yield rest(len(names) - shown, "class", "classes")
    yield Equation(
        "accuracy", "right / n", f"({added(matrix.diagonal())}) / {size}", number(found["accuracy"])
    )
    yield from _each_class(result, ask) if result.positive is None else _one_class(result, result.positive)
    yield Step("Allow for agreeing by chance")
    chance = number((actual * predicted.astype(np.float64)).sum() / max(matrix.sum(), 1) ** 2)
    products = added(
        [f"{number(one)} × {number(other)}" for one, other in zip(actual, predicted, strict=True)]
    )
    yield Equation("chance", "Σ actual × predicted / n²", f"({products}) / {size}²", chance)
    working = f"({number(found['accuracy'])} − {chance}) / (1 − {chance})"
    yield Equation("kappa", "(accuracy − chance) / (1 − chance)", working, number(round(found["kappa"], 14)))


def _one_class(result: Confusion, positive: int) -> Blocks:
    matrix, found = result.matrix, result.measures(positive)
    hits, alarms, misses = _outcomes(result, positive)
    yield Step(f"Take {named(result.names[positive])} as the positive class")
    lines = [(hits, alarms, misses, matrix.sum() - hits - alarms - misses)]
    yield Ask().table(("TP", "FP", "FN", "TN"), lines)
    tp, fp, fn = map(number, (hits, alarms, misses))
    yield Equation("precision", "TP / (TP + FP)", f"{tp} / ({tp} + {fp})", number(found["precision"]))
    yield Equation("recall", "TP / (TP + FN)", f"{tp} / ({tp} + {fn})", number(found["recall"]))
    yield Equation(
        "F1", "2 TP / (2 TP + FP + FN)", f"2 × {tp} / (2 × {tp} + {fp} + {fn})", number(found["f1"])
    )
    yield "" if hits + alarms and hits + misses else "A share of no rows counts as 0."


def _each_class(result: Confusion, ask: Ask) -> Blocks:
    keys = ("precision", "recall", "f1")
    yield Step("Take each class as the positive one in turn")
    yield Equation("precision", "TP / (TP + FP)")
    yield Equation("recall", "TP / (TP + FN)")
    yield Equation("F1", "2 TP / (2 TP + FP + FN)")
    lines = (
        (named(name), *_outcomes(result, at), *map(result.measures(at).get, keys))
        for at, name in enumerate(result.names)
    )
    yield ask.table(
        ("class", "TP", "FP", "FN", "precision", "recall", "F1"), lines, len(result.names), "label"
    )
    means = result.measures(None)
    yield from (Equation(f"mean {key.replace('f1', 'F1')}", number(means[key])) for key in keys)


def _outcomes(result: Confusion, at: int) -> tuple[int, int, int]:
    """True positives, false positives and false negatives."""
    hits = result.matrix[at, at]
    return hits, result.matrix[:, at].sum() - hits, result.matrix[at].sum() - hits
