"""What reading has to tell, without the identifiers that it would quote."""

import re
from collections.abc import Container, Iterable
from dataclasses import replace

import polars as pl

from assay._runtime.words import quoted
from assay.data.notes import Change, Problem
from assay.data.table import Table
from assay.privacy import shapes

_QUOTED = re.compile(r'"[^"]*"')


def without_quotes(text: str, names: Container[str]) -> str:
    """A note without what it quotes, other than `names`."""
    return _QUOTED.sub(lambda found: found[0] if found[0] in names else '"…"', text)


def reading_notes(table: Table) -> tuple[list[Change], list[Problem]]:
    """A table's changes and problems with no cell in them, short markers of a gap apart."""
    names = {*map(quoted, table.schema.names), *_markers(table), '"."', '","'}
    changes = [replace(one, wording=_cut(one.wording, names)) for one in table.changes]
    return changes, [replace(one, text=_cut(one.text, names)) for one in table.problems]


def _cut(text: str, names: Container[str]) -> str:
    """A note without all from its first quoted cell to its last, since a cell may hold quotes itself."""
    if cells := [found for found in _QUOTED.finditer(text) if found[0] not in names]:
        text = text[: cells[0].start()] + '"…"' + text.rpartition('"')[2]
    return str(shapes.masked(pl.Series([text]), shapes.spans_in(pl.Series([text])))[0])


def _markers(table: Table) -> Iterable[str]:
    return (quoted(cell) for column in table.schema for cell in column.parsing.markers if len(cell) < 8)
