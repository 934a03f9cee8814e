"""The confusion matrix, and the measures that come from its margins."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from assay._estimator.labels import class_codes
from assay._runtime.arrays import Floats, Ints
from assay._runtime.errors import AssayError
from assay._runtime.words import aligned, short
from assay.conditions.condition import spell
from assay.data.names import distinct_names
from assay.evaluate.held_out import positive_class

MOST_CLASSES = 5000


def class_measures(
    right: Floats, actual: Floats, predicted: Floats, positive: int | None
) -> dict[str, Floats]:
    """Measures from each class's counts, which lie along the last axis.

    Precision, recall and F1 are those of the `positive` class; with none, the mean of all classes present.
    """
    rows = actual.sum(axis=-1)
    accuracy = ratio(right.sum(axis=-1), rows)
    chance = ratio((actual * predicted).sum(axis=-1), rows**2)
    present = ((actual + predicted) > 0).sum(axis=-1)
    by_class = {
        "precision": ratio(right, predicted),
        "recall": ratio(right, actual),
        "f1": ratio(2 * right, actual + predicted),
    }
    return {
        "accuracy": accuracy,
        **{
            name: ratio(values.sum(axis=-1), present) if positive is None else values[..., positive]
            for name, values in by_class.items()
        },
        "kappa": ratio(accuracy - chance, 1 - chance),
    }


def ratio(part: Floats, whole: Floats) -> Floats:
    """`part / whole`, and 0 where the whole is empty."""
    return np.asarray(np.divide(part, whole, out=np.zeros(np.shape(part)), where=whole != 0))


@dataclass(frozen=True, eq=False, repr=False)
class Confusion:
    """`matrix[actual, predicted]` counts rows. Precision, recall and F1 are those of the `positive` class."""

    classes: NDArray[Any]
    matrix: Ints
    positive: int | None = None

    @classmethod
    def of(
        cls, classes: NDArray[Any], actual: Floats, predicted: Floats, positive: int | None
    ) -> "Confusion":
        """The matrix of two arrays of positions in `classes`."""
        size = len(classes)
        cells = np.bincount((actual * size + predicted).astype(np.int64), minlength=size * size)
        return cls(classes, cells.reshape(size, size), positive)

    def measures(self, positive: int | None) -> dict[str, float]:
        """Accuracy, precision, recall, F1 and kappa, for one class or as the mean of all."""
        counts = self.matrix.astype(np.float64)
        found = class_measures(counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0), positive)
        return {name: float(value) for name, value in found.items()}

    @property
    def accuracy(self) -> float:
        """The share of rows predicted rightly."""
        return self.measures(self.positive)["accuracy"]

    @property
    def precision(self) -> float:
        """The share of rows predicted positive that are."""
        return self.measures(self.positive)["precision"]

    @property
    def recall(self) -> float:
        """The share of positive rows that are predicted so."""
        return self.measures(self.positive)["recall"]

    @property
    def f1(self) -> float:
        """The harmonic mean of precision and recall."""
        return self.measures(self.positive)["f1"]

    @property
    def kappa(self) -> float:
        """Cohen's kappa: accuracy on a scale where agreeing by chance is 0."""
        return self.measures(self.positive)["kappa"]

    @property
    def names(self) -> list[str]:
        """The classes in words."""
        return [spell(label) for label in self.classes.tolist()]

    def to_polars(self) -> pl.DataFrame:
        """A row for each actual class, and a column for each predicted one."""
        names = distinct_names(["actual", *self.names])
        return pl.DataFrame(dict(zip(names, [self.names, *self.matrix.T], strict=True)))

    def to_dict(self) -> dict[str, Any]:
        """The classes and the counts."""
        return {"classes": self.classes.tolist(), "matrix": self.matrix.tolist()}

    def lines(self) -> list[str]:
        """The matrix as aligned text."""
        names = [short(name, 20) for name in self.names]
        rows = [
            [name, *map("{:,}".format, row)] for name, row in zip(names, self.matrix.tolist(), strict=True)
        ]
        return aligned(["actual \\ predicted", *names], rows, range(1, len(names) + 1))

    def __repr__(self) -> str:
        measures = ", ".join(f"{name} {value:.3f}" for name, value in self.measures(self.positive).items())
        about = "means of the classes" if self.positive is None else f"for {self.names[self.positive]!r}"
        return "\n".join([*self.lines(), f"{measures} (precision, recall and f1: {about})"])


def confusion(actual: Any, predicted: Any = None, *, positive: object = None) -> Confusion:
    """The confusion matrix of actual and predicted classes, or of a result of `validate`.

    `positive` is the class of interest; by default, the rarer of two. A row that lacks either is left out.
    """
    if predicted is None:
        if not isinstance(found := getattr(actual, "confusion", None), Confusion):
            raise AssayError("give the actual and the predicted classes, or the validation of a classifier.")
        wanted = found.positive if positive is None else positive_class(found.classes, np.empty(0), positive)
        return Confusion(found.classes, found.matrix, wanted)
    (own, first), (other, second) = class_codes(actual), class_codes(predicted)
    if len(first) != len(second):
        raise AssayError(f"there are {len(first):,} actual classes and {len(second):,} predicted ones.")
    if (own.dtype.kind in "OU") != (other.dtype.kind in "OU"):
        raise AssayError("one side holds text and the other numbers. Spell the classes alike in both.")
    classes, both = np.union1d(own, other), ~np.isnan(first + second)
    if len(classes) > MOST_CLASSES:
        raise AssayError(f"there are {len(classes):,} classes; the limit is {MOST_CLASSES:,}.")
    first, second = (
        np.searchsorted(classes, labels)[codes[both].astype(np.int64)].astype(np.float64)
        for labels, codes in ((own, first), (other, second))
    )
    return Confusion.of(classes, first, second, positive_class(classes, first, positive))
