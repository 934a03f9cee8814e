"""What `assay itemsets`, `assay rules` and `assay sequences` share: options, reading and output."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from assay._runtime.errors import AssayError
from assay._runtime.words import counted, short
from assay.cli.options import Reading
from assay.cli.terminal import note, notes, say, table

if TYPE_CHECKING:
    from assay.patterns.frequent.scope import AnyBaskets
    from assay.patterns.result import PatternTable

BasketFile = Annotated[
    str,
    Argument(
        metavar="FILE",
        help="A basket a line, a row a purchase, one-hot columns, or any table. - is standard input.",
    ),
]
Basket = Annotated[
    str | None, Option(metavar="COL", help="With a row for each purchase: the column of baskets.")
]
Item = Annotated[
    str | None, Option(metavar="COL", help="The column of items. Alone, a column of lists of items.")
]
Layout = Annotated[
    str, Option(metavar="NAME", show_default=False, help="lines, one-hot or table. Detected by default.")
]
# Both are floats, so that a fraction given as a count gets the library's hint.
MinSupport = Annotated[
    float | None, Option(metavar="SHARE", help="The least support, as a fraction: 0.01 is 1%.")
]
MinCount = Annotated[float | None, Option(metavar="N", help="The least support, as a count.")]
MinConfidence = Annotated[float | None, Option(metavar="SHARE", help="The least confidence, as a fraction.")]
Top = Annotated[int | None, Option(metavar="K", help="Only the K most frequent. With no threshold, 100.")]
MinLength = Annotated[int, Option(metavar="N", help="The fewest items.")]
MaxLength = Annotated[int | None, Option(metavar="N", help="The most items.")]
Closed = Annotated[bool, Option("--closed", help="Only those that no longer one matches in count.")]
Exclude = Annotated[list[str] | None, Option(metavar="ITEM", help="Treat an item as absent. Repeatable.")]
Limit = Annotated[int, Option(metavar="N", help="Give up on meeting more than N patterns.")]
Show = Annotated[int, Option(metavar="N", min=0, help="Rows to print. -o and --json have them all.")]
Output = Annotated[
    Path | None,
    Option(
        "--output",
        "-o",
        metavar="FILE",
        help="A report (.html), or the full table (.csv, .xlsx, .parquet, .json, ...).",
    ),
]
LIMIT, SHOWN = 10_000_000, 30
_WIDEST_CELL = 70


@contextmanager
def opened(
    file: str, reading: Reading, memory: str | None, scheduler: str | None, **layout: Any
) -> Iterator["AnyBaskets"]:
    """The baskets of a file. Any temporary files or cluster that hold them go at the end."""
    from assay.distributed.driver import driving
    from assay.io.options import ReadOptions
    from assay.patterns.reading import open_baskets

    with driving(memory, scheduler, reading["n_jobs"]) as driver:
        yield open_baskets(file, ReadOptions.of(reading), driver, **layout)


def check_output(output: Path | None, file: str) -> None:
    """Refuse an output that could not be written, before any work is done."""
    if output is None:
        return
    from assay.io.locations import expand
    from assay.io.write import refuse_overwriting, table_writer

    refuse_overwriting([output], expand(file))
    if output.suffix.lower() not in (".html", ".json"):
        try:
            table_writer(output)
        except AssayError as error:
            raise AssayError(str(error).replace("one of", "one of .html, .json,")) from None


def deliver(
    result: "PatternTable", file: str, read: tuple[str, ...], output: Path | None, as_json: bool, show: int
) -> None:
    """Write the file, then print. `read` is what reading the input had to say."""
    if output and output.suffix.lower() == ".html":
        from assay.io.text import source_name
        from assay.io.write import write_text
        from assay.report.pattern_pages import patterns_page

        write_text(output, patterns_page(result, source_name(file), read))
    elif output:
        result.save(output)
    if as_json:
        print(result.to_json(), end="")
    else:
        print_patterns(result, show, output)
    notes(result.notes)
    if output:
        note(
            f"{output}, {counted(len(result), 'row')}" if output.suffix.lower() != ".html" else output,
            "wrote",
        )


def print_patterns(result: "PatternTable", show: int, output: Path | None) -> None:
    """Print the summary and the best `show` patterns."""
    say(result.summary)
    if not len(result) or not show:
        return
    best = result.readable(show)
    say()
    rows = ([short(cell, _WIDEST_CELL) for cell in row] for row in best.iter_rows())
    table(
        best.columns, rows, numbers=range(best.columns.index("count"), best.width) if "count" in best else ()
    )
    if len(result) > show:
        say(
            f"and {len(result) - show:,} more"
            + ("." if output else "; --show N prints more, and -o FILE writes all.")
        )
