"""`mine`, and the result that it returns."""

from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

import polars as pl

from assay._runtime.words import printable
from assay.data.names import as_names
from assay.discover.process import Discovery, discover
from assay.io.options import ReadOptions
from assay.io.reader import load_table
from assay.io.text import Location
from assay.io.write import json_text, refuse_overwriting, whole_file
from assay.quality.profile import Profile
from assay.report.pages import findings_page

FILES = ("report.html", "findings.json")


@dataclass(frozen=True, eq=False, repr=False)
class Result(Discovery):
    """What `mine` found: `findings`, `set_aside`, `problems`, `changes`, `profile` and the `answer`."""

    model: None = None

    def to_polars(self) -> pl.DataFrame:
        """One row for each finding."""
        return self.findings.to_polars()

    def to_html(self) -> str:
        """The report: one page that needs no other file and no network."""
        return findings_page(self)

    def save(self, folder: Location) -> Path:
        """Write report.html and findings.json into `folder`, both or neither. Returns the report's path."""
        report, findings = (Path(folder) / name for name in FILES)
        refuse_overwriting([report, findings], self.profile.table.paths)
        page, record = self.to_html(), json_text(self.to_dict())
        with whole_file(report) as report_scratch, whole_file(findings) as findings_scratch:
            report_scratch.write_text(page, encoding="utf-8")
            findings_scratch.write_text(record, encoding="utf-8")
        return report

    def __repr__(self) -> str:
        aside = [printable(one.text) for one in self.set_aside]
        return "\n".join([printable(self.overview), repr(self.findings), *aside])

    def _repr_html_(self) -> str:
        return (
            '<iframe sandbox title="assay report" style="width:100%;height:720px;border:0" '
            f'srcdoc="{escape(self.to_html())}"></iframe>'
        )


def mine(
    source: Any,
    target: str | None = None,
    *,
    positive: object = None,
    ignore: str | Iterable[str] = (),
    keep: str | Iterable[str] = (),
    as_is: str | Iterable[str] = (),
    alpha: float = 0.05,
    seed: int = 0,
    **options: Any,
) -> Result:
    """Profile a table, set aside the columns that would mislead, and find what survives a test.

    Args:
        source: a frame, or anything that `assay.read` takes; `options` are those of `assay.read`.
        target: the column to explain. Without one, only associations are sought.
        positive: the class of interest. By default, the rarer of two, or each of several.
        ignore: columns to leave out.
        keep: columns to search even if they would be set aside.
        as_is: columns in which to keep placeholders and spelling variants as they are.
        alpha: the most that the chance of any false finding in the whole run may be.
        seed: for steps that draw at random. Drivers and associations draw nothing.
    """
    reading = ReadOptions.of(options)
    profile = Profile.of(load_table(source, reading).searching(as_names(keep)), as_is, reading.n_jobs)
    found = discover(
        profile, target, positive=positive, ignore=as_names(ignore), keep=as_names(keep), alpha=alpha
    )
    return Result(**vars(found))
