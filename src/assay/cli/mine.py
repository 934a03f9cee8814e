"""`assay mine`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from assay.cli.loading import read_table
from assay.cli.options import AsIs, Files, Ignore, Json, Keep, Reading, Seed, reads_tables
from assay.cli.terminal import heading, note, notes, say

if TYPE_CHECKING:
    from assay.conditions import Findings
    from assay.mining import Result

_DRIVERS, _ASSOCIATIONS, _LINES = 10, 5, 8


@reads_tables
def mine(
    files: Files,
    target: Annotated[str | None, Option(metavar="COL", help="The column to explain.")] = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="DIR",
            help="The folder for report.html and findings.json. NAME-report by default; none with --json.",
        ),
    ] = None,
    positive: Annotated[
        str | None, Option(metavar="CLASS", help="The class of interest. By default, the rarer of two.")
    ] = None,
    ignore: Ignore = None,
    keep: Keep = None,
    as_is: AsIs = None,
    alpha: Annotated[
        float, Option(metavar="P", help="The most that the chance of any false finding may be.")
    ] = 0.05,
    seed: Seed = 0,
    as_json: Json = False,
    *,
    reading: Reading,
) -> None:
    """Find what drives a target, and write a report."""
    table = read_table(files, reading)

    from assay import mining
    from assay.io.write import json_text

    result = mining.mine(
        table,
        target,
        positive=positive,
        ignore=ignore or (),
        keep=keep or (),
        as_is=as_is or (),
        alpha=alpha,
        seed=seed,
        n_jobs=reading["n_jobs"],
    )
    folder = output or (None if as_json else Path(_stem(table.source) + "-report"))
    report = result.save(folder) if folder else None
    notes([*result.changes, *(text for _, text in result.skipped)], table.problems)
    if as_json:
        print(json_text(result.to_dict()), end="")
    else:
        _summarise(result)
    if report:
        note(f"{report} and findings.json beside it", "wrote")


def _stem(source: str) -> str:
    return re.sub(r"\W+", "-", source.rpartition("/")[2].partition(".")[0]).strip("-") or "assay"


def _summarise(result: "Result") -> None:
    say(result.overview)
    if not result.leading:
        heading(result.answer)
    _list("Drivers", result.drivers, 1, _DRIVERS)
    _list(
        "Associations",
        result.associations,
        len(result.drivers) + 1,
        _ASSOCIATIONS if result.target else _DRIVERS,
    )
    for title, lines in (
        ("Set aside", [aside.text for aside in result.leaks_first]),
        ("Problems in the data", [problem.text for problem in result.problems]),
    ):
        if lines:
            heading(title)
        for line in lines[:_LINES]:
            say(line, lead="  - ")
        _more(len(lines) - _LINES)


def _list(title: str, findings: "Findings", first: int, most: int) -> None:
    if findings:
        heading(title)
    for rank, finding in enumerate(findings[:most], first):
        say(finding.text, lead=f"{rank:>2}. ")
    _more(len(findings) - most)


def _more(count: int) -> None:
    if count > 0:
        say(f"and {count:,} more in the report", lead="    ")
