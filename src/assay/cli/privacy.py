"""`assay privacy`."""

from typing import Annotated

from typer import Option

from assay.cli.options import Files, Json, Reading, reads_tables, split_list
from assay.cli.terminal import lines, note, notes, say

Quasi = Annotated[
    list[str] | None,
    Option(metavar="A,B", help="The columns that others may know. By default, judged by their headings."),
]
Sensitive = Annotated[
    list[str] | None, Option(metavar="COL", help="A column that must not follow from those. Repeatable.")
]


@reads_tables
def privacy(
    files: Files, quasi: Quasi = None, sensitive: Sensitive = None, as_json: Json = False, *, reading: Reading
) -> None:
    """Find identifiers, and measure how easily people are singled out."""
    from assay.io.write import json_text
    from assay.privacy.exposure import risk

    result = risk(files, names_in(quasi), sensitive, **reading)
    notes(result.changes, result.problems)
    if result.guessed and result.quasi:
        note("these columns are a guess at what others may know; --quasi A,B names them.")
    if as_json:
        print(json_text(result.to_dict()), end="")
    else:
        print_account(result.lines())


def names_in(lists: list[str] | None) -> list[str]:
    """The names in a repeated option that takes lists."""
    return [name for names in lists or () for name in split_list(names) or [names]]


def print_account(texts: list[str]) -> None:
    """Print an answer and the lines under it. Bullets are wrapped, and tables are not."""
    say(texts[0], bold=True)
    for text in texts[1:]:
        if text.startswith("  - "):
            say(text[4:], lead="  - ")
        else:
            lines([text])
