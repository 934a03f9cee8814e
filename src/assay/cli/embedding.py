"""`--embed`, which `learn`, `cluster` and `outliers` share."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from assay._runtime.errors import AssayError

if TYPE_CHECKING:
    from assay.data.table import Table

Embed = Annotated[
    list[str] | None,
    Option(
        "--embed",
        metavar="COL",
        help="Use the meaning of this text, by a sentence model that is downloaded once. Repeatable.",
    ),
]
Embedder = Annotated[
    str | None,
    Option("--embedder", metavar="NAME", help="The sentence model for --embed: a hub name or a folder."),
]


def embedded(
    table: "Table", columns: list[str] | None, model: str | None, others: list[str | None]
) -> "Table":
    """The table with some columns embedded. None of them may be among `others`, which are left out."""
    if not columns:
        if model is not None:
            raise AssayError("--embedder names the model for --embed, so it needs --embed COL.")
        return table

    from assay._runtime.words import quoted
    from assay.cli.recipes import warnings_shown
    from assay.deep.text import TextEmbedder

    for name in {*map(table.name_of, columns)} & {table.name_of(name) for name in others if name}:
        raise AssayError(f"{quoted(name)} cannot be both embedded and left out of the inputs.")
    embedder = TextEmbedder() if model is None else TextEmbedder(model)
    # The columns are checked before anything is downloaded.
    table = table.embedding(columns, embedder)
    with warnings_shown():
        embedder.fit(["text"])
    return table
