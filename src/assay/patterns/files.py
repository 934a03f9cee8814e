"""Tables of patterns in files. Where a format has no lists, a cell reads `a, b` or `a, b → c`."""

import json
import re
from contextlib import suppress
from typing import Any

import polars as pl

from assay._runtime.blocks import run_blocks
from assay.data import markers
from assay.io.text import Location, suffix_of
from assay.io.write import json_text, table_writer, whole_file, write

_ROWS_AT_ONCE = 100_000
_WITH_LISTS = (".parquet", ".arrow", ".jsonl")
_NEEDS_QUOTES = r'[,"→\[]|^\s|\s$|^$'
_EVENT = re.compile(r'((?:"[^"]*"|(?!->|→).)+)(?:->|→)?')
_ITEM = re.compile(r'"((?:[^"]|"")*)"|([^,\s][^,]*)')


def write_patterns(table: pl.DataFrame, path: Location) -> None:
    """Write a table in the format that the path's ending names."""
    if str(path).lower().endswith(suffix_of(path)) and suffix_of(path) in _WITH_LISTS:
        with whole_file(path) as scratch:
            table_writer(path)(table, scratch)
    else:
        # In slices, since joining copies every item.
        parts = [*table.iter_slices(_ROWS_AT_ONCE)] or [table]
        flat = run_blocks(lambda part: pl.DataFrame([_as_text(cells) for cells in part]), parts)
        write(pl.concat(flat), path)


def patterns_json(facts: dict[str, Any], name: str, table: pl.DataFrame) -> str:
    """`facts`, and the table's rows under `name`, as strict JSON in ASCII."""
    rows = table.write_ndjson().rstrip("\n").replace("\n", ",\n    ")
    rows = rows if rows.isascii() else re.sub("[^\0-~]+", lambda text: json.dumps(text[0])[1:-1], rows)
    return f'{json_text(facts).rstrip().removesuffix("}").rstrip()},\n  "{name}": [\n    {rows}\n  ]\n}}\n'


def items_of(cell: str) -> list[str]:
    """The list of items that a cell was written from."""
    with suppress(ValueError):
        if cell.startswith("["):
            return [str(item) for item in json.loads(cell)]
    return [bare.strip() or inside.replace('""', '"') for inside, bare in _ITEM.findall(cell)]


def events_of(text: str) -> list[list[str]]:
    """The events of a pattern typed as `a, b -> c`."""
    return [items_of(event.strip()) for event in _EVENT.findall(text)]


def _as_text(cells: pl.Series) -> pl.Series:
    if cells.dtype != pl.List:
        return cells
    is_nested = cells.dtype.inner == pl.List  # type: ignore[attr-defined]
    items = (cells.explode() if is_nested else cells).explode().unique().drop_nulls().cast(pl.String)
    # A reader would take the cell of a lone item such as "NA" for a missing value.
    risky = items.filter(items.str.contains(_NEEDS_QUOTES) | markers.among_values(items))
    item = pl.element().cast(pl.String).replace(risky, '"' + risky.str.replace_all('"', '""') + '"')

    def joined(lists: pl.Expr) -> pl.Expr:
        return (lists.list.eval(item) if len(risky) else lists.cast(pl.List(pl.String))).list.join(", ")

    text = pl.first().list.eval(joined(pl.element())).list.join(" → ") if is_nested else joined(pl.first())
    return cells.to_frame().select(text).to_series()
