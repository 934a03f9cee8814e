"""Segments as findings: each with its rule, its size and its level of the target."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from assay._runtime.words import counted, listed, percent
from assay.conditions import Condition, Finding, Findings
from assay.discover.descriptions import Segment
from assay.discover.outcomes import Outcome
from assay.discover.segments import Segmentation
from assay.measures.significance import wilson_interval
from assay.quality.target import Target
from assay.splits.levels import Level, Statistic

_MOST = 20


@dataclass(frozen=True, repr=False, kw_only=True)
class SegmentFinding(Finding):
    """A segment, whose rule selects `rows` rows: a `share` of all. `measured` of them have a target.

    With none, `value` is that share and `baseline` an even one. `p_adjusted` is for the gaps between all.
    """

    segment: Segment
    share: float
    measured: int = 0

    @property
    def text(self) -> str:
        """The segment in a sentence or two."""
        size = f"Where {self.rule}, {counted(self.rows, 'row')} ({percent(self.share)}) form a segment"
        traits = f": {listed(self.segment.traits)}" if self.segment.traits else ""
        level = f" In it, {replace(self, rows=self.measured).claim}." if self.measured else ""
        return f"{size}{traits}.{level}"

    def to_dict(self) -> dict[str, Any]:
        """The form that findings.json holds."""
        plain = {} if self.measured else {"statistic": "share", "outcome": None}
        return {**super().to_dict(), **plain, "share": self.share, "size": self.segment.size}


def segment_findings(found: Segmentation, target: Target | None, share: float) -> Findings:
    """The largest segments that a rule describes. `share` is the part of the run's alpha that they had."""
    described = [segment for segment in found.segments if segment.rule and segment.selected][:_MOST]
    p_adjusted = min(1.0, max(1e-300, found.selection.p_value / share))
    return Findings(tuple(_finding(found, segment, target, p_adjusted) for segment in described), 1)


def _finding(
    found: Segmentation, segment: Segment, target: Target | None, p_adjusted: float
) -> SegmentFinding:
    profile, rule = found.profile, segment.rule
    inside = rule.mask(profile.matrix)
    rows, share = int(inside.sum()), float(inside.mean())
    condition = Condition(rule.conditions[0].column, "present")
    statistic: Statistic = "rate"
    level, baseline = Level(0, None, share, wilson_interval(rows, profile.rows)), 1 / len(found.segments)
    if target and len(known := target.values[inside & ~np.isnan(target.values)]):
        commonest = max(target.classes, key=lambda code: np.count_nonzero(known == code), default=None)
        outcome = Outcome.of_target(profile, target, commonest)
        condition, statistic, baseline = outcome.condition, outcome.statistic, outcome.overall
        level = outcome.level(inside) or level
    return SegmentFinding(
        "segment",
        rule,
        condition,
        rows,
        level.hits,
        level.value,
        baseline,
        level.interval,
        p_adjusted,
        statistic,
        segment=segment,
        share=share,
        measured=level.rows,
    )
