"""Where the marks of a run's charts go, in percent of their width or height. The templates draw them."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from assay._runtime.words import percent, rounded
from assay.conditions import Finding
from assay.discover.trends import Trend

if TYPE_CHECKING:
    from assay.discover.modelling import Models

_GAIN_POINTS, _TOP_SHARE = 50, 0.2


class Scale(NamedTuple):
    """A range, in halves so that its width cannot overflow."""

    low: float
    width: float

    @classmethod
    def of(cls, marks: Iterable[float]) -> "Scale":
        """The range that holds some marks."""
        halves = [mark / 2 for mark in marks]
        return cls(min(halves), max(halves) - min(halves) or 1.0)

    def __call__(self, mark: float) -> float:
        return round(100 * ((mark / 2 - self.low) / self.width), 2)


class Track(NamedTuple):
    """A bar from `zero` to `value`, a line at `baseline`, and an interval."""

    zero: float
    value: float
    baseline: float
    low: float
    high: float

    @classmethod
    def of(cls, scale: Scale, *marks: float) -> "Track":
        """The track of a value, its baseline and the two ends of its interval."""
        return cls(scale(0), *(scale(mark) for mark in marks))


def bars(findings: Sequence[Finding], beside: Sequence[Finding] = ()) -> list[tuple[Finding, Track]]:
    """Bars on one scale that includes zero and the findings `beside`, so that lengths can be compared."""
    scale = Scale.of([0.0, *(mark for one in (*findings, *beside) for mark in (one.baseline, *one.interval))])
    return [
        (finding, Track.of(scale, finding.value, finding.baseline, *finding.interval)) for finding in findings
    ]


class Course(NamedTuple):
    """A trend's line and band as SVG points, the height of the overall level, and the axis's two ends."""

    trend: Trend
    line: str
    band: str
    overall: float
    ends: tuple[str, str]


def course(trend: Trend) -> Course:
    """The chart of a trend. Thin periods' wide intervals are cut off, so as not to flatten the line."""
    points = [(place, level) for place, level in enumerate(trend.levels) if level]
    values = [trend.outcome.overall, *(level.value for _, level in points)]
    reach = float(np.median([level.interval[1] / 2 - level.interval[0] / 2 for _, level in points]))
    low, high = min(values) - reach, max(values) + reach
    low, high = (
        (0.0, min(1.0, high)) if trend.outcome.statistic == "rate" else (max(low, min(0.0, *values)), high)
    )
    across, up = Scale.of([0, len(trend.levels) - 1]), Scale.of([low, high])

    def path(marks: Iterable[tuple[int, float]]) -> str:
        return " ".join(f"{across(place)},{100 - np.clip(up(mark), 0, 100):.2f}" for place, mark in marks)

    edges = [[(place, level.interval[side]) for place, level in points] for side in (0, 1)]
    line = path((place, level.value) for place, level in points)
    ends = trend.outcome.spell(low), trend.outcome.spell(high)
    return Course(trend, line, path([*edges[0], *reversed(edges[1])]), up(trend.outcome.overall), ends)


class Branch(NamedTuple):
    """A line of a tree. A leaf has its `figure`, the `track` that shows it, and perhaps a class's `label`."""

    depth: int
    test: Any
    rows: int
    figure: str = ""
    track: Track | None = None
    label: str = ""


class ModelFigures(NamedTuple):
    """The two models' scores, the tree, and for two classes the gains curve with its caption."""

    scores: list[tuple[str, Any, Track]]
    branches: list[Branch]
    gains: str
    gains_caption: str


def model_figures(models: "Models") -> ModelFigures:
    """The charts of a run's models."""
    named = {"Best model": models.best}
    named |= {} if models.best.model is models.readable.model else {"Readable tree": models.readable}
    scores = {name: one.validation.headline for name, one in named.items()}
    scale = Scale.of([0, 1])
    tracks = [
        (
            name,
            score,
            Track.of(scale, *np.clip([score.value, score.baseline, *score.interval], 0, 1).tolist()),
        )
        for name, score in scores.items()
    ]
    return ModelFigures(
        tracks, _branches(models.readable.model) if models.shows_tree else [], *_gains(models)
    )


def _branches(tree: Any) -> list[Branch]:
    lines, positive = tree.outline(), getattr(tree, "positive_", None)
    if positive is not None:
        values = tree.counts_[:, tree.classes_.tolist().index(positive)] / tree.rows_
    else:
        values = tree.counts_.max(axis=1) / tree.rows_ if hasattr(tree, "classes_") else tree.means_
    scale = Scale.of([0, *values, *[1] * hasattr(tree, "classes_")])

    def branch(line: Any) -> Branch:
        plain, value = Branch(line.depth - 1, line.test, int(tree.rows_[line.node])), float(values[line.node])
        if not line.leaf:
            return plain
        figure = percent(value) if hasattr(tree, "classes_") else rounded(value)
        several = hasattr(tree, "classes_") and positive is None
        track = Track.of(scale, value, 0 if several else float(values[0]), value, value)
        return plain._replace(figure=figure, track=track, label=line.decision.outcome * several)

    return [branch(line) for line in lines[1:]]


def _gains(models: "Models") -> tuple[str, str]:
    from assay.evaluate.ranking import Curves

    if "roc_auc" not in models.best.validation.scores:
        return "", ""
    curves, shares = Curves.of_held_out(models.best.validation.held_out), np.linspace(0, 1, _GAIN_POINTS + 1)
    points = " ".join(f"{100 * share:.0f},{100 - 100 * curves.found_in(share):.1f}" for share in shares)
    found = percent(curves.found_in(_TOP_SHARE))
    outcome = f"{models.best.model.target_name_} is {curves.positive}"
    return (
        points,
        (
            f"The {percent(_TOP_SHARE)} of rows that a model ranks first hold {found} of those where "
            f"{outcome}."
        ),
    )
