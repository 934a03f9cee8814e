"""The options that commands share, spelled once."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

from typer import Argument, Option

from assay._runtime.errors import AssayError

Files = Annotated[
    list[str],
    Argument(
        metavar="FILE...",
        help="A table, - for standard input, or a database URL. Several files are stacked by column name.",
    ),
]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Ignore = Annotated[
    list[str] | None, Option(metavar="COL", help="Leave a column out of the search. Repeatable.")
]
Keep = Annotated[
    list[str] | None,
    Option(metavar="COL", help="Search a column that would be set aside. Repeatable."),
]
Protected = Annotated[
    list[str] | None,
    Option(metavar="COL", help="Keep a column out of the model, and compare its groups. Repeatable."),
]
AsIs = Annotated[
    list[str] | None,
    Option(metavar="COL", help="Keep a column's placeholders and spelling variants as values. Repeatable."),
]
Seed = Annotated[int, Option(metavar="N", help="The seed for any step that draws at random.")]
Positive = Annotated[
    str | None, Option(metavar="CLASS", help="The class of interest. By default, the rarer of two.")
]
Memory = Annotated[
    str | None,
    Option(
        metavar="SIZE", help="Stream input that needs more, such as 2GB. Half of what is free by default."
    ),
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on a Dask cluster: its scheduler's address, or local.")
]
Reading = dict[str, Any]


def _reading(
    where: Annotated[
        str | None, Option(metavar="SQL", help="Use only the rows that meet a condition.")
    ] = None,
    columns: Annotated[list[str] | None, Option(metavar="A,B", help="Use only these columns.")] = None,
    query: Annotated[
        str | None,
        Option(metavar="SQL", help="A query on the database, or on the files, each named by its stem."),
    ] = None,
    sheet: Annotated[
        str | None, Option(metavar="NAME", help="A workbook's sheet, by name or number.")
    ] = None,
    header_row: Annotated[
        int | None, Option(metavar="N", min=0, help="The row that holds the column names; 0 for none.")
    ] = None,
    separator: Annotated[
        str | None, Option(metavar="CHAR", help="The separator of cells: a character, tab or space.")
    ] = None,
    quote: Annotated[
        str | None, Option(metavar="CHAR", help="The quote round cells: a character, or none.")
    ] = None,
    encoding: Annotated[str | None, Option(metavar="NAME", help="The text encoding, such as cp1252.")] = None,
    kind: Annotated[
        list[str] | None,
        Option(
            metavar="COL=KIND",
            help="Set a kind: numeric, nominal, ordinal, binary, datetime, text or identifier. Repeatable.",
        ),
    ] = None,
    order: Annotated[
        list[str] | None,
        Option(metavar="COL=A,B,C", help="Make a column ordinal, lowest level first. Repeatable."),
    ] = None,
    missing: Annotated[
        list[str] | None,
        Option(metavar="[COL=]CELL", help="A cell that means missing, in one column or all. Repeatable."),
    ] = None,
    day_first: Annotated[
        bool | None, Option("--day-first/--month-first", help="How to read dates such as 01/02/2024.")
    ] = None,
    decimal: Annotated[
        str | None, Option(metavar="MARK", help="The decimal mark: a point or a comma.")
    ] = None,
    jobs: Annotated[int | None, Option(metavar="N", help="Threads to use. All cores by default.")] = None,
) -> Reading:
    markers: dict[str | None, list[str]] = {}
    for name, _, cell in (given.rpartition("=") for given in missing or ()):
        markers.setdefault(name or None, []).append(cell)
    return {
        "where": where,
        "columns": [name for names in columns or () for name in split_list(names)],
        "query": query,
        "sheet": sheet,
        "header_row": header_row,
        "separator": separator,
        "quote": quote,
        "encoding": encoding,
        "kinds": {name: value.lower() for name, value in assignments("--kind", "zip=nominal", kind).items()},
        "order": {
            name: split_list(levels)
            for name, levels in assignments("--order", "size=low,medium,high", order).items()
        },
        "missing": markers,
        "day_first": day_first,
        "decimal": decimal,
        "n_jobs": jobs,
    }


def reads_tables(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command every reading option. It gets them as `reading`, the keywords of `assay.read`."""
    shared = inspect.signature(_reading).parameters
    own = [
        parameter for name, parameter in inspect.signature(command).parameters.items() if name != "reading"
    ]

    @functools.wraps(command)
    def with_reading(**given: Any) -> None:
        reading = _reading(**{name: given.pop(name) for name in shared})
        command(**given, reading=reading)

    with_reading.__signature__ = inspect.Signature([*own, *shared.values()])  # type: ignore[attr-defined]
    with_reading.__annotations__ = {**command.__annotations__, **_reading.__annotations__}
    return with_reading


def assignments(flag: str, example: str, given: list[str] | None) -> dict[str, str]:
    """The names and values of a repeated option such as `--kind zip=nominal`."""
    for text in given or ():
        if "=" not in text:
            raise AssayError(f'{flag} takes a name and a value, as in {flag} {example}, not "{text}".')
    splitter = str.rpartition if flag == "--kind" else str.partition
    return {name: value for name, _, value in (splitter(text, "=") for text in given or ())}


def split_list(names: str) -> list[str]:
    """A comma-separated list, in which double quotes protect a comma."""
    import csv

    return [name.strip() for name in next(csv.reader([names.replace("\n", " ")], skipinitialspace=True), [])]
