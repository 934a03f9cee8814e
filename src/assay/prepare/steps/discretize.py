"""Discretizing: numbers become labelled intervals."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats
from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_amount, check_count
from assay._runtime.words import quoted
from assay.prepare.columns import numbers
from assay.prepare.steps.base import ColumnStep
from assay.prepare.training import TrainingRows
from assay.splits import edges
from assay.splits.tally import Tally

_METHODS = {
    "equal_frequency": "frequency freq equal_freq equal_depth equi_depth depth quantile quantiles",
    "equal_width": "width equi_width uniform interval",
    "kmeans": "cluster clustering",
    "mdl": "entropy mdlp entropy_mdl",
    "chimerge": "chi chi2 chi_square",
}
_OUTPUTS = {"labels": "label", "ordinal": "codes integer"}
SUPERVISED = ("mdl", "chimerge")
USUAL_BINS, _MOST_BINS = 5, 10_000


@dataclass(frozen=True)
class Discretize(ColumnStep):
    """`fitted` holds each column's cuts. A value on a cut goes to the upper bin."""

    name = "discretize"
    method: str = "equal_frequency"
    bins: int | None = None
    alpha: float = 0.05
    encode: str = "labels"
    fitted: dict[str, tuple[float, ...]] | None = None

    def __post_init__(self) -> None:
        self._settle("method", _METHODS)
        self._settle("encode", _OUTPUTS)
        if self.bins is not None and check_count("bins", self.bins) > _MOST_BINS:
            raise AssayError(f"bins must be at most {_MOST_BINS:,}, not {self.bins:,}.")
        if not 0 < check_amount("alpha", self.alpha) < 1:
            raise AssayError(f"alpha must lie between 0 and 1, not {self.alpha}.")
        for name, cuts in (self.fitted or {}).items():
            check_rising(name, cuts)

    def learn(self, values: pl.Series, examples: TrainingRows) -> tuple[float, ...]:
        """The column's cuts."""
        amounts = numbers(values)
        if self.method in SUPERVISED:
            return tidied(self._by_class(amounts, examples), amounts)
        tally = Tally.of(amounts)
        return tidied(self._by_values(tally), tally.values)

    def change(self, values: pl.Series, learned: tuple[float, ...], frame: pl.DataFrame) -> list[pl.Series]:
        """Each value's interval: an enum of labels, or its position from 0."""
        codes = pl.Series(values.name, np.searchsorted(learned, numbers(values), "right"))
        codes = codes.set(values.is_null(), None)
        if self.encode == "ordinal":
            return [codes]
        labels = interval_labels(learned)
        return [pl.Series(values.name, labels, pl.Enum(labels)).gather(codes)]

    def _by_values(self, tally: Tally) -> Floats:
        bins = int(self.bins or USUAL_BINS)
        if self.method == "equal_width":
            return edges.equal_width(tally, bins)
        divide = edges.k_means if self.method == "kmeans" else edges.equal_frequency
        return edges.cuts_before(tally, divide(tally, bins))

    def _by_class(self, values: Floats, examples: TrainingRows) -> Floats:
        classes = examples.classes(self.method)
        if self.method == "mdl":
            from assay.splits.mdl import mdl_cuts

            return mdl_cuts(values, classes)
        from assay.splits.chimerge import chimerge

        return np.array([boundary.cut for boundary in chimerge(values, classes, self.alpha, self.bins)])


def check_rising(name: str, cuts: tuple[float, ...]) -> None:
    """Stop unless each cut is above the one before it."""
    if not (np.diff(cuts) > 0).all():
        raise AssayError(f"the cuts of {quoted(name)} must rise.")


def tidied(cuts: Floats, values: Floats) -> tuple[float, ...]:
    """Cuts without the noise in their last digits, wherever that moves no value to another bin."""
    short = np.array([float(f"{cut:.15g}") for cut in cuts.tolist()])
    ordered = np.sort(values)
    harmless = np.searchsorted(ordered, short) == np.searchsorted(ordered, cuts)
    return tuple(np.unique(np.where(harmless, short, cuts)).tolist())


def interval_labels(cuts: tuple[float, ...]) -> list[str]:
    """Labels such as "< 3", "[3, 7.5)" and ">= 7.5", all different."""
    if not cuts:
        return ["all"]
    ends = [spelled(cut) for cut in cuts]
    ends = ends if len(set(ends)) == len(ends) else [repr(cut) for cut in cuts]
    return [f"< {ends[0]}", *(f"[{low}, {high})" for low, high in pairwise(ends)), f">= {ends[-1]}"]


def spelled(cut: float) -> str:
    """A cut in full if it is short; an endless one, such as a third, to six digits or two decimals."""
    if float(f"{cut:.12g}") != cut:
        cut = round(cut, 2) if abs(cut) >= 10_000 else float(f"{cut:.6g}")
    return repr(float(cut)).removesuffix(".0")
