"""`assay export`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from assay._runtime.errors import AssayError
from assay.cli.passing import stored_path
from assay.cli.terminal import lines, note


def export(
    model: Annotated[Path, Argument(metavar="MODEL", help="A saved tree or rule set, or a run's folder.")],
    sql: Annotated[str, Option(metavar="ENGINE", help="duckdb, sqlite or postgres.")] = "duckdb",
    table: Annotated[
        str, Option(metavar="NAME", help="The table to select from: NAME or SCHEMA.NAME.")
    ] = "data",
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Write the query to a file.")
    ] = None,
) -> None:
    """Write a tree or rule set as a SELECT that adds a prediction column."""
    from assay.io.write import refuse_overwriting, write_text
    from assay.store import load

    fitted = load(model := stored_path(model, "readable.assay"))
    if not hasattr(fitted, "rules_"):
        raise AssayError(
            f"only trees and rule sets can be written as SQL, and {model} holds a {type(fitted).__name__}. "
            "Export the readable.assay that assay mine writes, or a tree from assay learn."
        )
    query = fitted.rules_.to_sql(sql, table)
    if output:
        refuse_overwriting([output], [model])
        write_text(output, query)
        note(output, "wrote")
    elif sys.stdout.isatty():
        lines(query.rstrip().split("\n"))
    else:
        print(query, end="")
