"""What reading has to tell, without the identifiers that it would quote."""

import re
from collections.abc import Container, Iterable
from dataclasses import replace

from assay._runtime.words import quoted
from assay.data.notes import Change, Problem
from assay.data.table import Table

_QUOTED = re.compile(r'"[^"]*"')


def without_quotes(text: str, names: Container[str]) -> str:
    """A note without what it quotes, other than `names`."""
    return _QUOTED.sub(lambda found: found[0] if found[0] in names else '"…"', text)


def reading_notes(table: Table) -> tuple[list[Change], list[Problem]]:
    """A table's changes and problems with no cell in them, short markers of a gap apart."""
    names = {*map(quoted, table.schema.names), *_markers(table), '"."', '","'}
    changes = [replace(one, wording=without_quotes(one.wording, names)) for one in table.changes]
    return changes, [replace(one, text=without_quotes(one.text, names)) for one in table.problems]


def _markers(table: Table) -> Iterable[str]:
    return (quoted(cell) for column in table.schema for cell in column.parsing.markers if len(cell) < 8)
