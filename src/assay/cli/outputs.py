"""The files that a command writes: rows with added columns, a report, its JSON, or a chart."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from assay._runtime.errors import AssayError
from assay.cli.terminal import note

if TYPE_CHECKING:
    import polars as pl

Outputs = Annotated[
    list[Path] | None,
    Option(
        "--output",
        "-o",
        metavar="FILE",
        help="Write the rows with the result (.csv and the like), a report (.html), .json, "
        "or a chart (.png or .svg). Repeatable.",
    ),
]
OTHERS = (".html", ".json", ".png", ".svg")


def check_formats(outputs: Sequence[Path]) -> None:
    """Stop before the work if any output has no known format."""
    from assay.io.text import suffix_of
    from assay.io.write import TABLE_SUFFIXES

    for output in outputs:
        if output.suffix.lower() not in OTHERS and suffix_of(output) not in TABLE_SUFFIXES:
            known = ", ".join([*TABLE_SUFFIXES, *OTHERS])
            raise AssayError(f"cannot tell a format from the name {output.name}. End it in one of {known}.")


def beside(
    table: "pl.DataFrame", added: "pl.DataFrame", tell: Callable[[str], None] = note
) -> "pl.DataFrame":
    """A table with more columns, each renamed if its name is taken."""
    from assay.data.names import distinct_names

    names = distinct_names([*table.columns, *added.columns])[table.width :]
    for old, new in zip(added.columns, names, strict=True):
        if old != new:
            tell(f'the table has a column "{old}", so the new one is "{new}".')
    return table.hstack([values.alias(name) for values, name in zip(added, names, strict=True)])


def save(
    outputs: Sequence[Path],
    result: Any,
    rows: Callable[[], "pl.DataFrame"],
    page: Callable[[], str],
    chart: Callable[[], Any],
) -> None:
    """Write a result's rows, page, JSON or chart to each output, by its ending."""

    def write_one(output: Path, scratch: Path) -> None:
        from assay.io.write import write

        if output.suffix.lower() in OTHERS:
            write_other(output, scratch, result, page, chart)
            return
        # The writer goes by the name's ending.
        named = scratch.with_name(f"{scratch.name}.{output.name[-40:]}")
        write(rows(), named)
        named.chmod(scratch.stat().st_mode)
        named.replace(scratch)

    save_all(outputs, write_one)


def save_all(outputs: Sequence[Path], write_one: Callable[[Path, Path], None]) -> None:
    """Write every output, or none. `write_one` gets an output's path, and the scratch file to fill for it."""
    from assay.io.write import whole_file

    with ExitStack() as stack:
        scratches = [stack.enter_context(whole_file(output)) for output in outputs]
        for output, scratch in zip(outputs, scratches, strict=True):
            write_one(output, scratch)
    for output in outputs:
        note(output, "wrote")


def write_other(
    output: Path, scratch: Path, result: Any, page: Callable[[], str], chart: Callable[[], Any]
) -> None:
    """Fill `scratch` with the page, the JSON or the chart that `output` asks for."""
    from assay.io.write import json_text

    if (suffix := output.suffix.lower()) in (".png", ".svg"):
        chart().save(str(scratch), format=suffix[1:], scale_factor=2 if suffix == ".png" else 1)
    else:
        scratch.write_text(page() if suffix == ".html" else json_text(result.to_dict()), encoding="utf-8")


def report() -> Any:
    """The module of pages and charts, which is slow to load."""
    from assay.report import proximity

    return proximity
