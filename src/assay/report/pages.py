"""The pages of a run and of a profile."""

from typing import Any

from assay.discover.discovery import Discovery
from assay.quality.gaps import CAVEAT
from assay.quality.profile import Profile
from assay.report import figures
from assay.report.bias_figures import panels
from assay.report.rendering import render

_MOST_BYTES = 2_900_000
_LIST_LENGTHS = (500, 100, 20)


def findings_page(run: Discovery, command: str) -> str:
    """The report of a run."""
    return _bounded(
        "findings.html",
        run=run,
        command=command,
        bars={
            kind: figures.bars(found, () if kind == "associations" else run.drivers)
            for kind, found in run.lists.items()
        },
        panels=panels(run.bias),
        courses=[figures.course(trend) for trend in run.trends],
        model=figures.model_figures(run.models) if run.models else None,
    )


def profile_page(profile: Profile) -> str:
    """The report of a profile."""
    return _bounded("profile.html", profile=profile)


def _bounded(template: str, **values: Any) -> str:
    """A page under 3 MB. Its long lists are cut to `most` entries, as few as that takes."""
    for most in _LIST_LENGTHS:
        page = render(template, most=most, caveat=CAVEAT, **values)
        if len(page.encode()) <= _MOST_BYTES:
            break
    return page
