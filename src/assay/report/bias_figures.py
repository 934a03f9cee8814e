"""Where the bars of the section on bias go."""

from typing import TYPE_CHECKING, NamedTuple

from assay.report.figures import Scale, Track

if TYPE_CHECKING:
    from assay.privacy.fairness import Audit, Bias
    from assay.privacy.rates import Estimate


class Panel(NamedTuple):
    """One measure, with each group's name, estimate and bar."""

    title: str
    differs: bool
    bars: "list[tuple[str, Estimate | None, Track | None]]"


def panels(bias: "Bias | None") -> list[list[Panel]]:
    """The panels of each protected column."""
    return [_panels(audit) for audit in bias.audits] if bias else []


def _panels(audit: "Audit") -> list[Panel]:
    if not audit.overall:
        return []
    overall, gaps = audit.overall.estimates, audit.gaps

    def panel(measure: str) -> Panel:
        # Rates share one scale, as do the predicted and the actual mean, so that lengths can be compared.
        alike = [
            name for name in overall if overall[name].is_rate or ("error" in name) == ("error" in measure)
        ]
        shown = (group.estimates[name] for group in audit.groups for name in alike if name in group.estimates)
        scale = Scale.of([0.0, overall[measure].value, *(end for one in shown for end in one.interval)])
        bars = [
            (
                group.name,
                one,
                Track.of(scale, one.value, overall[measure].value, *one.interval) if one else None,
            )
            for group in audit.groups
            for one in [group.estimates.get(measure)]
        ]
        return Panel(audit.titles[measure], measure in gaps, bars)

    return [panel(measure) for measure in overall]
