"""Predictions for rows that the model never saw: all that a score or a curve is made from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from assay._runtime.arrays import Floats, Ints
from assay._runtime.errors import AssayError, suggestion
from assay._runtime.words import quoted
from assay.conditions.condition import spell
from assay.splits.folds import Fold


@dataclass(frozen=True, eq=False)
class Truth:
    """A target. With `classes`, `values` are positions in it, and `positive` is the class of interest.

    `units` numbers, from 0, the groups of rows that are independent of each other.
    """

    values: Floats
    units: Ints
    classes: NDArray[Any] | None = None
    positive: int | None = None

    def labels(self, rows: Ints) -> NDArray[Any]:
        """The target of some rows, as a model takes it."""
        values = self.values[rows]
        return values if self.classes is None else self.classes[values.astype(np.int64)]

    @property
    def metric(self) -> str:
        """The score that sums a model up."""
        return "r2" if self.classes is None else "roc_auc" if len(self.classes) == 2 else "accuracy"

    def trivial(self, rows: Ints) -> float:
        """The best guess that uses no column: the commonest class of some rows, or their mean."""
        values = self.values[rows]
        return float(values.mean() if self.classes is None else np.bincount(values.astype(np.int64)).argmax())


@dataclass(frozen=True, eq=False)
class HeldOut:
    """For each of `rows`: its fold, its prediction, the trivial guess, and a score for the positive class."""

    truth: Truth
    rows: Ints
    folds: Ints
    predicted: Floats
    trivial: Floats
    ranking: Floats | None = None

    @classmethod
    def of(
        cls, truth: Truth, folds: list[Fold], outcomes: Sequence[tuple[Floats, Floats | None]]
    ) -> "HeldOut":
        """The predictions and scores for each fold's test rows, end to end."""
        sizes = [len(fold.test) for fold in folds]
        ranked = [ranking for _, ranking in outcomes if ranking is not None]
        return cls(
            truth,
            np.concatenate([fold.test for fold in folds]),
            np.repeat(np.arange(len(folds)), sizes),
            np.concatenate([predicted for predicted, _ in outcomes]),
            np.repeat([truth.trivial(fold.train) for fold in folds], sizes),
            np.concatenate(ranked) if len(ranked) == len(folds) else None,
        )

    def take(self, places: Ints) -> "HeldOut":
        """Some of these predictions."""
        ranking = None if self.ranking is None else self.ranking[places]
        rows, folds = self.rows[places], self.folds[places]
        return HeldOut(self.truth, rows, folds, self.predicted[places], self.trivial[places], ranking)

    @property
    def actual(self) -> Floats:
        """The target of each row."""
        return self.truth.values[self.rows]


def positive_class(classes: NDArray[Any], codes: Floats, positive: object) -> int | None:
    """The position of the class of interest: the one named, or else the rarer of two."""
    if positive is None:
        return int((codes == 1).sum() <= (codes == 0).sum()) if len(classes) == 2 else None
    known = classes.tolist()
    names = [spell(label) for label in known]
    if positive in known:
        return int(known.index(positive))
    folded = [name.casefold() for name in names]
    if folded.count(str(positive).casefold()) == 1:
        return folded.index(str(positive).casefold())
    raise AssayError(f"the target has no class {quoted(positive)}. {suggestion(str(positive), names)}")
