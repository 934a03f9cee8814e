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
_OTHERS = (".html", ".json", ".png", ".svg")


def check_formats(outputs: Sequence[Path]) -> None:
    """Stop before the work if any output has no known format."""
    from assay.io.text import suffix_of
    from assay.io.write import TABLE_SUFFIXES

    for output in outputs:
        if output.suffix.lower() not in _OTHERS and suffix_of(output) not in TABLE_SUFFIXES:
            known = ", ".join([*TABLE_SUFFIXES, *_OTHERS])
            raise AssayError(f"cannot tell a format from the name {output.name}. End it in one of {known}.")


def beside(table: "pl.DataFrame", added: "pl.DataFrame") -> "pl.DataFrame":
    """A table with more columns, each renamed if its name is taken."""
    from assay.data.names import distinct_names

    names = distinct_names([*table.columns, *added.columns])[table.width :]
    for old, new in zip(added.columns, names, strict=True):
        if old != new:
            note(f'the table has a column "{old}", so the new one is "{new}".')
    return table.hstack([values.alias(name) for values, name in zip(added, names, strict=True)])


def save(
    outputs: Sequence[Path],
    result: Any,
    rows: Callable[[], "pl.DataFrame"],
    page: Callable[[], str],
    chart: Callable[[], Any],
) -> None:
    """Write every output, or none."""
    from assay.io.write import json_text, whole_file, write

    with ExitStack() as stack:
        scratches = [stack.enter_context(whole_file(output)) for output in outputs]
        for output, scratch in zip(outputs, scratches, strict=True):
            if (suffix := output.suffix.lower()) in (".png", ".svg"):
                chart().save(str(scratch), format=suffix[1:], scale_factor=2 if suffix == ".png" else 1)
            elif suffix in _OTHERS:
                scratch.write_text(
                    page() if suffix == ".html" else json_text(result.to_dict()), encoding="utf-8"
                )
            else:
                # The writer goes by the name's ending.
                named = scratch.with_name(f"{scratch.name}.{output.name[-40:]}")
                write(rows(), named)
                named.chmod(scratch.stat().st_mode)
                named.replace(scratch)
    for output in outputs:
        note(output, "wrote")


def report() -> Any:
    """The module of pages and charts, which is slow to load."""
    from assay.report import proximity

    return proximity
