"""`assay dedupe`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_choice
from assay._runtime.words import counted, listed, percent, quoted, short
from assay.cli.options import Ignore, Json, Reading, reads_tables
from assay.cli.outputs import beside
from assay.cli.terminal import heading, note, notes, say, table

if TYPE_CHECKING:
    import polars as pl

    from assay.prepare.duplicates.result import Duplicates

_GROUPS_SHOWN, _ROWS_SHOWN, _COLUMNS_SHOWN = 5, 4, 7


@reads_tables
def dedupe(
    file: Annotated[str, Argument(metavar="FILE", help="A table, - for standard input, or a database URL.")],
    other: Annotated[
        str | None, Argument(metavar="FILE2", help="A second table, to link to the first.")
    ] = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Write every row with its group and the evidence (.csv and the like), or .json.",
        ),
    ] = None,
    merge: Annotated[
        str | None,
        Option(metavar="RULE", help="Write one row for each group: recent, complete, commonest or mean."),
    ] = None,
    date: Annotated[str | None, Option(metavar="COL", help="The column that --merge recent goes by.")] = None,
    ignore: Ignore = None,
    as_json: Json = False,
    *,
    reading: Reading,
) -> None:
    """Group the rows that describe the same person, firm or thing."""
    from assay.io.options import ReadOptions
    from assay.io.reader import load_table
    from assay.io.text import suffix_of
    from assay.io.write import json_text, refuse_overwriting, write, write_text
    from assay.prepare.duplicates import find_duplicates

    _check_usage(output, merge, date)
    options = ReadOptions(**reading)
    # A text file gets the cells as they were written. A format with types gets their values.
    as_written = output is not None and suffix_of(output) in (".csv", ".tsv")
    tables = [load_table(name, options, keep_cells=as_written) for name in (file, other) if name is not None]
    refuse_overwriting([output] if output else [], [path for one in tables for path in one.paths])
    result = find_duplicates(*tables, ignore=ignore or (), n_jobs=options.n_jobs)
    _tell_reading(result)
    if output and output.suffix.lower() == ".json":
        write_text(output, json_text(result.to_dict()))
    elif output:
        cells = result.stack([one.cells for one in tables] if as_written else None)
        write(_merged(result, cells, merge, date) if merge else beside(cells, result.to_polars()), output)
    if output:
        note(output, "wrote")
    if as_json:
        print(json_text(result.to_dict()), end="")
    else:
        _summarise(result)


def _check_usage(output: Path | None, merge: str | None, date: str | None) -> None:
    from assay.io.write import table_writer
    from assay.prepare.duplicates.merging import RULES

    tabular = output is not None and output.suffix.lower() != ".json"
    if output and tabular:
        table_writer(output)
    if merge is not None:
        check_choice("way to merge", merge, RULES)
        if not tabular:
            raise AssayError("--merge writes one row for each group, so it needs -o FILE.csv or the like.")
    if date and merge != "recent":
        raise AssayError("--date says which row is the most recent, so it needs --merge recent.")


def _merged(result: "Duplicates", cells: "pl.DataFrame", rule: str, date: str | None) -> "pl.DataFrame":
    from assay.prepare.duplicates.merging import recency_column

    if rule == "recent":
        name = recency_column(result.tables, date)
        note(
            f"the most recent row is the {f'latest by {quoted(name)}' if name else 'last'}; "
            "--date chooses a column."
        )
    sizes = result.to_polars().select("group", "group_size").unique("group", maintain_order=True)
    return beside(result.merge(rule, date, cells), sizes)


def _tell_reading(result: "Duplicates") -> None:
    for source in result.tables:
        notes(source.changes, source.problems)
    renamed = [
        f"{quoted(ours)} with {quoted(theirs)}" for theirs, ours in result.partners.items() if ours != theirs
    ]
    if renamed:
        note(f"Compared {listed(renamed, most=20)}.")


def _summarise(result: "Duplicates") -> None:
    say(result.summary, bold=True)
    if result.matching is None:
        _advise(result)
        return
    if result.groups:
        _show_fields(result)
        _show_groups(result)
    else:
        say(f"Compared {listed((field['column'] for field in result.fields), most=12)}.")
    if apart := result.kept_apart(3):
        heading("Alike, but kept apart")
        table(("rows", "evidence"), [(_pair(result, *pair["rows"]), pair["evidence"]) for pair in apart])


def _pair(result: "Duplicates", one: int, other: int) -> str:
    return listed(_places(result, [one], [other]) if len(result.tables) > 1 else [one, other])


def _advise(result: "Duplicates") -> None:
    frame = result.tables[0].frame
    if repeats := frame.height - frame.hash_rows().n_unique():
        say(
            f"{counted(repeats, 'row repeats', 'rows repeat')} an earlier row exactly, "
            "as separate records can."
        )
    if "events" in result.reason:
        say("To match the people or things in a log, leave out the event's columns with --ignore.")


def _show_fields(result: "Duplicates") -> None:
    heading("What each column's evidence is worth, in bits")
    lines = [
        (
            field["column"],
            field["role"],
            "" if field["agreement"] is None else percent(field["agreement"]),
            f"{field['same_bits']:+.1f}",
            f"{field['different_bits']:+.1f}",
        )
        for field in result.fields
    ]
    table(("column", "read as", "duplicates agree", "same", "different"), lines, numbers=(2, 3, 4))


def _show_groups(result: "Duplicates") -> None:
    from assay.data.parsing import as_text

    every = len(result.groups) <= _GROUPS_SHOWN
    heading("The groups" if every else f"The {_GROUPS_SHOWN} least certain groups; --json and -o give all")
    cells = result.compared
    names = [field["column"] for field in result.fields][:_COLUMNS_SHOWN]
    for group in sorted(result.groups, key=lambda group: group.probability)[:_GROUPS_SHOWN]:
        say()
        say(
            f"Group {group.group}, {counted(len(group.rows + group.other_rows), 'row')}, "
            f"probability {min(group.probability, 0.999):.3f}. {group.evidence}"
        )
        shown = cells[(result.labels == group.group).nonzero()[0][:_ROWS_SHOWN], names]
        rows = zip(_places(result, group.rows, group.other_rows), *map(as_text, shown), strict=False)
        table(("row", *names), [(place, *(short(cell or "", 28) for cell in row)) for place, *row in rows])


def _places(result: "Duplicates", ours: list[int], theirs: list[int]) -> list[str]:
    if len(result.tables) == 1:
        return list(map(str, ours))
    files = zip(result.sources, (ours, theirs), strict=True)
    return [f"{source} {row}" for source, rows in files for row in rows]
