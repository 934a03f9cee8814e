"""The pages of a run and of a profile."""

from collections.abc import Sequence
from dataclasses import dataclass

from assay.conditions import Finding
from assay.discover.process import Discovery
from assay.quality.gaps import CAVEAT
from assay.quality.profile import Profile
from assay.report.rendering import render


@dataclass(frozen=True)
class Bar:
    """A finding and where its marks go, in percent of the chart's width."""

    finding: Finding
    zero: float
    value: float
    baseline: float
    low: float
    high: float


def findings_page(found: Discovery) -> str:
    """The report of a run."""
    drivers, associations = _bars(found.drivers), _bars(found.associations)
    return render(
        "findings.html",
        run=found,
        profile=found.profile,
        drivers=drivers,
        associations=associations,
        caveat=CAVEAT,
    )


def profile_page(profile: Profile) -> str:
    """The report of a profile."""
    return render("profile.html", profile=profile, caveat=CAVEAT)


def _bars(findings: Sequence[Finding]) -> list[Bar]:
    """Bars on one scale that includes zero, so that their lengths can be compared."""
    marks = [0.0, *(mark / 2 for finding in findings for mark in (finding.baseline, *finding.interval))]
    low, width = min(marks), max(marks) - min(marks)
    return [
        Bar(
            finding,
            *(
                round(100 * ((mark / 2 - low) / width), 2)
                for mark in (0, finding.value, finding.baseline, *finding.interval)
            ),
        )
        for finding in findings
    ]
