"""`assay anonymize`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Option

from assay._runtime.errors import AssayError
from assay.cli.options import Files, Json, Reading, Seed, assignments, reads_tables
from assay.cli.privacy import Quasi, Sensitive, names_in, print_account
from assay.cli.terminal import note, notes


@reads_tables
def anonymize(
    files: Files,
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help="The table to write (.csv and the like).")
    ],
    quasi: Quasi = None,
    k: Annotated[int, Option("--k", metavar="N", help="The fewest people who share those columns.")] = 5,
    sensitive: Sensitive = None,
    diversity: Annotated[
        int | None, Option("--l", metavar="N", help="The fewest sensitive values in a group; 2 by default.")
    ] = None,
    hierarchy: Annotated[
        list[str] | None,
        Option(metavar="COL=FILE", help="A table of a column's values and ever broader ones. Repeatable."),
    ] = None,
    pseudonymize: Annotated[
        list[str] | None, Option(metavar="COL", help="Replace a column with keyed pseudonyms. Repeatable.")
    ] = None,
    key_file: Annotated[
        Path | None,
        Option(metavar="FILE", help="Their key, made if the file is new. By default the key is forgotten."),
    ] = None,
    group: Annotated[
        str | None, Option(metavar="COL", help="Whose each row is. By default, an id that repeats.")
    ] = None,
    ignore: Annotated[list[str] | None, Option(metavar="COL", help="Remove a column. Repeatable.")] = None,
    keep: Annotated[
        list[str] | None, Option(metavar="COL", help="Leave in a column that would be removed. Repeatable.")
    ] = None,
    seed: Seed = 0,
    as_json: Json = False,
    *,
    reading: Reading,
) -> None:
    """Write a k-anonymous copy of a table, without its identifiers."""
    from assay.io.write import json_text, table_writer
    from assay.privacy import anonymizing, pseudonyms

    table_writer(output)
    if key_file and not pseudonymize:
        raise AssayError("--key-file holds the key of pseudonyms, so it needs --pseudonymize COL.")
    if key_file and key_file.expanduser().resolve() == output.expanduser().resolve():
        raise AssayError("the key file cannot be the output. Choose another name.")
    stored = pseudonyms.read_key(key_file) if key_file else None
    key = stored or pseudonyms.new_key()
    result = anonymizing.anonymize(
        files,
        names_in(quasi),
        k,
        sensitive=sensitive,
        l=diversity,
        hierarchies=assignments("--hierarchy", "town=towns.csv", hierarchy),
        pseudonymize=pseudonymize,
        key=key,
        group=group,
        ignore=ignore,
        keep=keep,
        seed=seed,
        **reading,
    )
    with pseudonyms.key_written(key, key_file) if key_file and not stored else nullcontext():
        result.save(output)
    if key_file and not stored:
        note(f"{key_file}, a new key. Keep it apart from the table: it lets pseudonyms be tested.", "wrote")
    notes(result.changes, result.problems)
    if not quasi:
        note("these columns are a guess at what others may know; --quasi A,B names them.")
    if as_json:
        print(json_text(result.to_dict()), end="")
    else:
        print_account(result.lines())
    note(f"{output}, after reading it back and counting its groups", "wrote")
