"""What a model does to one group of rows: rates for classes and means for numbers, with intervals."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from assay._runtime.arrays import Floats, Ints, Mask
from assay._runtime.words import percent, rounded, short
from assay.conditions.condition import spell
from assay.evaluate.held_out import HeldOut
from assay.measures.significance import two_group_z, wilson_interval

_MOST_CLASSES = 6


class Measure(NamedTuple):
    """The mean of `values` over the held-out rows that are `among`. A rate's values are true or false."""

    name: str
    title: str
    values: Floats | Mask
    among: Mask | bool = True


def measures_of(held: HeldOut) -> list[Measure]:
    """The measures that suit the target, with what the model gives out first."""
    actual, predicted, classes = held.actual, held.predicted, held.truth.classes
    if classes is None:
        return [
            Measure("mean_prediction", "mean prediction", predicted),
            Measure("mean_actual", "actual mean", actual),
            Measure("mean_error", "mean error", predicted - actual),
            Measure("mean_absolute_error", "mean absolute error", np.abs(predicted - actual)),
        ]
    if held.truth.positive is None:
        labels = [spell(label) for label in classes.tolist()]
        commonest = np.sort(np.argsort(-np.bincount(actual.astype(np.int64)), kind="stable")[:_MOST_CLASSES])
        selections = (
            Measure(
                f"selection_rate:{labels[one]}",
                f"selection rate of {short(labels[one], 24)}",
                predicted == one,
            )
            for one in commonest
        )
        return [Measure("error_rate", "error rate", predicted != actual), *selections]
    has, selected = actual == held.truth.positive, predicted == held.truth.positive
    return [
        Measure("selection_rate", "selection rate", selected),
        Measure("actual_rate", "actual rate", has),
        Measure("error_rate", "error rate", predicted != actual),
        Measure("false_positive_rate", "false positive rate", selected, ~has),
        Measure("false_negative_rate", "false negative rate", ~selected, has),
    ]


@dataclass(frozen=True)
class Estimate:
    """A measure in `rows` rows, with its 95% `interval`. They are worth `evidence` independent rows."""

    value: float
    interval: tuple[float, float]
    rows: int
    evidence: int
    is_rate: bool

    @classmethod
    def of(cls, measure: Measure, inside: Mask, units: Ints) -> "Estimate | None":
        """Wilson's interval for a rate and Student's for a mean; None if the rows are too few for one."""
        rows = inside & measure.among
        values, is_rate = measure.values[rows].astype(np.float64), measure.values.dtype == np.bool_
        if len(values) < 2:
            return None
        mean, evidence = float(values.mean()), _evidence(values, units[rows])
        if is_rate:
            low, high = wilson_interval(round(mean * evidence), evidence)
        else:
            reach = _quantile(evidence) * float(values.std(ddof=1)) / math.sqrt(evidence)
            low, high = mean - reach, mean + reach
        return cls(mean, (min(low, mean), max(high, mean)), len(values), evidence, is_rate)

    def spell(self, number: float | None = None) -> str:
        """The value, or another figure on its scale."""
        return (percent if self.is_rate else rounded)(self.value if number is None else number)

    @property
    def span(self) -> str:
        """The interval in words."""
        return " to ".join(map(self.spell, self.interval))

    def p_of_gap(self, other: "Estimate") -> float:
        """The two-sided p-value of the difference from another group's."""
        if self.is_rate:
            hits, others = (round(one.value * one.evidence) for one in (self, other))
            gap = two_group_z(hits, self.evidence, hits + others, self.evidence + other.evidence)
            return float(2 * special.ndtr(-abs(gap)))
        error = math.hypot(
            *((one.interval[1] - one.value) / _quantile(one.evidence) for one in (self, other))
        )
        gap = abs(self.value - other.value) / max(error, 1e-9 * abs(self.value), 1e-300)
        return float(2 * special.stdtr(max(1, min(self.evidence, other.evidence) - 1), -gap))

    def to_dict(self) -> dict[str, Any]:
        """The form that JSON output holds."""
        return {"value": self.value, "interval": list(self.interval), "rows": self.rows}


def _quantile(evidence: int) -> float:
    return float(special.stdtrit(max(1, evidence - 1), 0.975))


def _evidence(values: Floats, units: Ints) -> int:
    """The number of rows, divided by the design effect of the rows that share a unit (Kish 1965)."""
    deviations = values - values.mean()
    alone, together = (float(np.square(part).sum()) for part in (deviations, np.bincount(units, deviations)))
    people = int(np.count_nonzero(np.bincount(units)))
    return min(len(values), max(people, round(len(values) * alone / together))) if together else people
