"""`assay mine`."""

import re
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from assay._runtime.words import listed
from assay.cli.loading import opened_table
from assay.cli.options import (
    AsIs,
    Files,
    Ignore,
    Json,
    Keep,
    Memory,
    Positive,
    Protected,
    Reading,
    Scheduler,
    Seed,
    reads_tables,
)
from assay.cli.patterns import SHOWN, Basket, Item, Layout, print_patterns
from assay.cli.terminal import heading, lines, note, notes, say

if TYPE_CHECKING:
    from assay.mining import Result

_LEADING, _OTHERS, _LINES, _ROWS = 10, 5, 8, 3
# Everyone who names no target or has no dates knows so already.
_PLAINLY_SKIPPED = ("model", "trends", "duplicates")


@reads_tables
def mine(
    files: Files,
    target: Annotated[str | None, Option(metavar="COL", help="The column to explain and predict.")] = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="DIR",
            help="The folder for the report, findings and models. NAME-report by default; none with --json.",
        ),
    ] = None,
    positive: Positive = None,
    ignore: Ignore = None,
    keep: Keep = None,
    as_is: AsIs = None,
    group: Annotated[
        str | None, Option(metavar="COL", help="Whose each row is. By default, an id that repeats.")
    ] = None,
    protected: Protected = None,
    no_rows: Annotated[bool, Option("--no-rows", help="Leave out single records and identifiers.")] = False,
    alpha: Annotated[
        float, Option(metavar="P", help="The most that the chance of any false finding may be.")
    ] = 0.05,
    seed: Seed = 0,
    as_json: Json = False,
    layout: Layout = "auto",
    basket: Basket = None,
    item: Item = None,
    id: Annotated[str | None, Option(metavar="COL", help="In an event log: whose event each row is.")] = None,
    time: Annotated[str | None, Option(metavar="COL", help="In an event log: when it happened.")] = None,
    memory: Memory = None,
    scheduler: Scheduler = None,
    *,
    reading: Reading,
) -> None:
    """Run the whole process on a table or basket file, and write a report."""
    with ExitStack() as stack:
        # With a target the input is a table, and can be read while the rest is being loaded.
        source = stack.enter_context(opened_table(files, reading, memory, scheduler)) if target else files

        from assay import mining
        from assay.io.write import json_text

        result = mining.mine(
            source,
            target,
            positive=positive,
            ignore=ignore or (),
            keep=keep or (),
            as_is=as_is or (),
            group=group,
            protected=protected or (),
            no_rows=no_rows,
            alpha=alpha,
            seed=seed,
            layout=layout,
            basket=basket,
            item=item,
            id=id,
            time=time,
            memory=memory,
            scheduler=None if target else scheduler,
            **reading,
        )
    folder = output or (None if as_json else Path(_stem(result.source) + "-report"))
    report = result.save(folder) if folder else None
    if isinstance(result, mining.Result):
        skipped = (
            text
            for step, text in result.skipped
            if step not in _PLAINLY_SKIPPED or (target and step == "model")
        )
        notes([*result.changes, *skipped], result.warnings)
    if as_json:
        print(json_text(result.to_dict()), end="")
    elif isinstance(result, mining.Result):
        _summarise(result)
    else:
        print_patterns(result.patterns, SHOWN, report)
    if report:
        note(f"{report}, and beside it {listed(['findings.json', *result.model_files])}", "wrote")


def _stem(source: str) -> str:
    return re.sub(r"\W+", "-", source.rpartition("/")[2].partition(".")[0]).strip("-") or "assay"


def _summarise(result: "Result") -> None:
    say(result.overview)
    if not result.leading:
        heading(result.answer)
    for kind, findings in result.lists.items():
        most = _LEADING if findings is result.leading else _OTHERS
        _section(kind.capitalize(), [finding.text for finding in findings], most, result.first_number(kind))
    models, unusual, duplicates = result.models, result.unusual, result.duplicates
    _section("Cautions", [one.text for one in result.reversals])
    _section("Did not matter", [result.unrelated_answer] * bool(result.unrelated))
    _section("Trends", [trend.text for trend in result.trends])
    _section("Model", [models.answer, *[models.cost] * models.useful] if models else [])
    if result.bias:
        heading("Bias")
        lines(result.bias.lines())
    _section("Questions", [question.text for question in result.questions])
    rows = [f"Row {one['row']}: {one['text']}" for one in unusual.records[:_ROWS]]
    _section("Unusual rows", [unusual.answer, *rows] * bool(unusual.count))
    _section("Set aside", [aside.text for aside in result.leaks_first])
    _section(
        "Problems in the data",
        [*[duplicates.answer] * bool(duplicates.count), *(one.text for one in result.problems)],
    )


def _section(title: str, lines: list[str], most: int = _LINES, first: int | None = None) -> None:
    """A heading and its first lines, numbered from `first` or with bullets; nothing if there are none."""
    if lines:
        heading(title)
    for place, line in enumerate(lines[:most]):
        say(line, lead="  - " if first is None else f"{first + place:>2}. ")
    if len(lines) > most:
        say(f"and {len(lines) - most:,} more in the report", lead="    ")
