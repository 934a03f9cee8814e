"""ROC, precision-recall and lift curves: how well scores rank one class first."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from assay._estimator.labels import amounts, class_codes
from assay._runtime.arrays import Floats, Mask
from assay._runtime.errors import AssayError
from assay._runtime.words import percent, printable, quoted
from assay.conditions.condition import spell
from assay.evaluate.held_out import HeldOut, positive_class


@dataclass(frozen=True, eq=False, repr=False)
class Curves:
    """At each of `thresholds`, highest first: the `hits` and `misses` among the rows that score so much."""

    positive: str
    thresholds: Floats
    hits: Floats
    misses: Floats

    @classmethod
    def of(cls, positive: str, is_positive: Mask, scores: Floats) -> "Curves":
        """The curves of some scores, in O(n log n)."""
        if is_positive.all() or not is_positive.any():
            raise AssayError(f"a curve needs rows that are {quoted(positive)}, and rows that are not.")
        lowered, places = np.unique(-scores, return_inverse=True)
        hits, misses = (
            np.cumsum(np.bincount(places, side), dtype=float) for side in (is_positive, ~is_positive)
        )
        return cls(positive, -lowered, hits, misses)

    @classmethod
    def of_held_out(cls, held: HeldOut) -> "Curves":
        """The curves of all folds together."""
        truth = held.truth
        if truth.classes is None or truth.positive is None or held.ranking is None:
            raise AssayError("curves need a classifier that gives scores, and two classes or positive=CLASS.")
        name = spell(truth.classes.tolist()[truth.positive])
        return cls.of(name, held.actual == truth.positive, held.ranking)

    @property
    def recall(self) -> Floats:
        """The true positive rate at each threshold."""
        return self.hits / float(self.hits[-1])

    @property
    def false_positive_rate(self) -> Floats:
        """The share of the other rows that pass each threshold."""
        return self.misses / float(self.misses[-1])

    @property
    def precision(self) -> Floats:
        """The share of positives among the rows that pass each threshold."""
        return self.hits / (self.hits + self.misses)

    @property
    def share(self) -> Floats:
        """The share of all rows that pass each threshold."""
        return (self.hits + self.misses) / float(self.hits[-1] + self.misses[-1])

    @property
    def lift(self) -> Floats:
        """Precision over the overall rate."""
        return self.recall / self.share

    @property
    def roc_auc(self) -> float:
        """The area under the ROC curve; 0.5 by chance."""
        return float(np.trapezoid(np.append(0, self.recall), np.append(0, self.false_positive_rate)))

    @property
    def average_precision(self) -> float:
        """Precision averaged over recall; by chance, the overall rate."""
        return float(np.diff(self.recall, prepend=0) @ self.precision)

    def found_in(self, share: float) -> float:
        """The share of the positives that are among the top `share` of the rows."""
        return float(np.interp(share, np.append(0, self.share), np.append(0, self.recall)))

    def to_polars(self) -> pl.DataFrame:
        """One row for each threshold."""
        names = ["share", "recall", "false_positive_rate", "precision", "lift"]
        return pl.DataFrame({"threshold": self.thresholds, **{name: getattr(self, name) for name in names}})

    def __repr__(self) -> str:
        return printable(
            f"ROC AUC {self.roc_auc:.3f} (chance 0.5); average precision {self.average_precision:.3f} "
            f"(chance {self.precision[-1]:.3f}). The top fifth of the rows holds "
            f"{percent(self.found_in(0.2))} of those that are {quoted(self.positive)}."
        )


def curves(actual: Any, scores: Any = None, *, positive: object = None) -> Curves:
    """The ROC, precision-recall and lift curves of a result of `validate`, or of classes and scores.

    `scores` is what `predict_proba` gives, or one score a row. One score is for `positive`: by default
    the later of two classes, as in scikit-learn.
    """
    if scores is None:
        if not hasattr(actual, "held_out") or positive is not None:
            raise AssayError("give the actual classes and their scores, or a result of validate alone.")
        return Curves.of_held_out(actual.held_out)
    classes, codes = class_codes(actual)
    default = classes.tolist()[1] if len(classes) == 2 and np.ndim(scores) == 1 else None
    chosen = positive_class(classes, codes, default if positive is None else positive)
    if chosen is None:
        raise AssayError("name the class to rank first, with positive=CLASS.")
    if np.shape(scores) not in (codes.shape, (len(codes), len(classes))):
        raise AssayError(f"the scores have the shape {np.shape(scores)}, and there are {len(codes):,} rows.")
    ranking = amounts(scores if np.ndim(scores) == 1 else np.asarray(scores)[:, chosen])
    known = ~np.isnan(codes + ranking)
    return Curves.of(spell(classes.tolist()[chosen]), codes[known] == chosen, ranking[known])
