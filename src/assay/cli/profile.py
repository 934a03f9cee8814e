"""`assay profile`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from assay._runtime.errors import AssayError
from assay._runtime.words import figure, short
from assay.cli.loading import opened_table
from assay.cli.options import AsIs, Files, Json, Memory, Reading, Scheduler, reads_tables
from assay.cli.terminal import heading, note, notes, say, table

if TYPE_CHECKING:
    from assay.quality.profile import Profile
    from assay.quality.summary import Summary

_COLUMNS, _PROBLEMS, _PAIRS = 200, 25, 8
_BLOCKS = " ▁▂▃▄▅▆▇█"


@reads_tables
def profile(
    files: Files,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Write the whole profile as .html or .json, or its table of columns as .csv and the like.",
        ),
    ] = None,
    as_is: AsIs = None,
    as_json: Json = False,
    memory: Memory = None,
    scheduler: Scheduler = None,
    *,
    reading: Reading,
) -> None:
    """Describe each column, and say what is wrong with the data."""
    from assay.io.write import TABLE_SUFFIXES, json_text, refuse_overwriting

    if output and output.suffix.lower() not in (".html", ".json", *TABLE_SUFFIXES):
        raise AssayError(f"cannot tell a format from the name {output.name}. End it in .html, .json or .csv.")
    with opened_table(files, reading, memory, scheduler) as source:
        refuse_overwriting([output] if output else [], source.paths)

        from assay.quality.profile import profile as describe

        result = describe(source, as_is=as_is or (), n_jobs=reading["n_jobs"])
    if output:
        _write(result, output)
    notes(result.changes, result.table.problems if as_json else ())
    if as_json:
        print(json_text(result.to_dict()), end="")
    else:
        _summarise(result)
    if output:
        note(output, "wrote")


def _write(result: "Profile", path: Path) -> None:
    from assay.io.write import json_text, write, write_text

    if path.suffix.lower() == ".html":
        from assay.report.pages import profile_page

        write_text(path, profile_page(result))
    elif path.suffix.lower() == ".json":
        write_text(path, json_text(result.to_dict()))
    else:
        write(result.to_polars(), path)


def _summarise(result: "Profile") -> None:
    say(result.overview, bold=True)
    say()
    table(
        ["column", "kind", "missing", "distinct", "values"],
        map(_line, result.columns[:_COLUMNS]),
        numbers=(2, 3),
    )
    _more(len(result.columns) - _COLUMNS)
    if result.problems:
        heading("Problems, most harmful first")
    _problems(result)
    if related := [pair for pair in result.pairs[:_PAIRS] if pair.p_value < 0.01 / len(result.pairs)]:
        heading(
            "Most related columns"
            + f", in a sample of {result.pair_rows:,} rows" * (result.pair_rows < result.rows)
        )
        lines = (
            [
                *(short(name, 28) for name in pair.columns),
                f"{pair.cramers_v:.2f}",
                "" if pair.pearson is None else f"{pair.pearson:.2f}",
                f"{pair.information_gain:.3f}",
            ]
            for pair in related
        )
        table(["column", "with", "Cramer's V", "Pearson", "gain, bits"], lines, numbers=(2, 3, 4))


def _problems(result: "Profile") -> None:
    from assay.quality.gaps import CAVEAT

    for rank, problem in enumerate(result.problems[:_PROBLEMS], 1):
        say(str(problem).removesuffix(CAVEAT).strip(), lead=f"{rank:>2}. ")
    _more(len(result.problems) - _PROBLEMS)
    if result.gaps:
        say(CAVEAT, lead="    ")


def _line(summary: "Summary") -> list[str]:
    column, statistics = summary.column, summary.statistics
    if summary.histogram:
        counts = summary.histogram.counts
        shape = "".join(_BLOCKS[-(-8 * count // max(counts))] for count in counts)
        median = f"{_about(summary, 'median')}{figure(statistics['median'])}"
        middle = f", mean {figure(statistics['mean'])}, median {median}" if "mean" in statistics else ""
        values = f"{shape} {figure(statistics['min'])} to {figure(statistics['max'])}{middle}"
    elif summary.commonest:
        values = ", ".join(
            f"{short(str(value), 20)} ({count:,})" for value, count in summary.commonest[:3]
        ) + ", ..." * (summary.distinct > 3)
    else:
        values = column.reason
    distinct = f"{_about(summary, 'distinct')}{summary.distinct:,}"
    return [short(column.name, 28), column.kind, f"{summary.missing:,}", distinct, values]


def _about(summary: "Summary", figure_name: str) -> str:
    return "~" * (figure_name in summary.approximate)


def _more(count: int) -> None:
    if count > 0:
        say(f"and {count:,} more; --json lists all", lead="    ")
