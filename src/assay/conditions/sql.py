"""Names and values in standard SQL. Users' text can only ever be text here."""

from collections.abc import Callable, Sequence
from datetime import date, datetime, time
from typing import NamedTuple

from assay.data import words
from assay.data.column import Value


def identifier(name: str) -> str:
    """A column's name, quoted."""
    return '"' + name.replace('"', '""') + '"'


def literal(value: Value) -> str:
    """A value as a literal that reads back exactly."""
    match value:
        case bool():
            return "TRUE" if value else "FALSE"
        case str():
            return "'" + value.replace("'", "''") + "'"
        case datetime():
            return f"TIMESTAMP '{value.isoformat(' ')}'"
        case date():
            return f"DATE '{value}'"
        case time():
            # Left untyped, it compares with a time column of any precision.
            return f"'{value}'"
    # Engines read plain digits as a decimal, and a long one may not convert to the nearest float.
    text = repr(value)
    return text + "e0" if isinstance(value, float) and len(text) > 12 and "e" not in text else text


def contains(name: str, word: str) -> str:
    """The test, never null, that a column's text contains a word, as DuckDB and Polars take it."""
    return f"(COALESCE({identifier(name)}, '') ~ {literal(words.pattern(word))})"


class Spelling(NamedTuple):
    """How a query refers to a column, writes a value, and looks for a word."""

    cell: Callable[[str], str] = identifier
    literal: Callable[[Value], str] = literal
    contains: Callable[[str, str], str] = contains

    def membership(self, name: str, values: Sequence[Value], *, negated: bool = False) -> str:
        """The test that a column holds one of `values`, or none of them."""
        if not values:
            return f"{self.cell(name)} IS NOT NULL" if negated else "FALSE"
        if len(values) == 1:
            return f"{self.cell(name)} {'<>' if negated else '='} {self.literal(values[0])}"
        return f"{self.cell(name)} {'NOT IN' if negated else 'IN'} ({', '.join(map(self.literal, values))})"


STANDARD = Spelling()
