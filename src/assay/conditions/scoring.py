"""A query that predicts inside a database, exactly as the rules do in Python.

The query first reads each cell as assay would, since engines disagree on blanks, NaN and dates. The rules
then test those cells, under the name `_row`.
"""

from collections.abc import Sequence
from datetime import date, datetime, time

from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_choice
from assay.conditions.contains import Contains
from assay.conditions.rule import Rule
from assay.conditions.sql import Spelling, identifier, literal
from assay.data.column import Column, Value
from assay.data.prose import Axis
from assay.data.words import pattern, plain_pattern

DIALECTS = ("duckdb", "sqlite", "postgres")
_NOT_FINITE = ("NaN", "nan", "-nan", "Infinity", "-Infinity", "inf", "-inf")
_TRUTHS = {"yes", "no", "y", "n", "t", "f", "true", "false"}


def select(cases: Sequence[tuple[Rule, Value]], dialect: str, table: str) -> str:
    """Every column of `table`, and `prediction`: the value of the first rule met, or else the last one."""
    dialect = check_choice("SQL dialect", dialect.lower().removesuffix("ql"), DIALECTS)
    tested = [condition for rule, _ in cases[:-1] for condition in rule]
    if any(isinstance(one.column, Axis) for one in tested):
        raise AssayError("a database cannot embed text. Use assay apply, or learn without --embed.")
    sought = {(one.column.name, one.word): one for one in tested if isinstance(one, Contains) and one.word}
    # The number comes first, since PostgreSQL cuts long names short.
    flags = {key: identifier(f"_{number} {key[1]}") for number, key in enumerate(sought, 1)}
    spelling = Spelling(
        lambda name: f"_row.{identifier(name)}",
        _for_sqlite if dialect == "sqlite" else literal,
        lambda name, word: f"_row.{flags[name, word]}",
    )
    fields = {identifier(one.column.name): _cell(one.column, dialect) for one in tested}
    fields |= {flags[key]: _flag(one, dialect) for key, one in sought.items()}
    source = f"{'.'.join(map(identifier, table.split('.')))} AS _table"
    return _query(_choice(cases, spelling), fields, source, dialect)


def _query(choice: str, fields: dict[str, str], source: str, dialect: str) -> str:
    if not fields:
        return f"SELECT *, {choice} AS prediction\nFROM {source};\n"
    if dialect == "duckdb":
        # A correlated subquery would lose the order of the rows.
        named = ",\n".join(f"    {name} := {value}" for name, value in fields.items())
        return (
            f"SELECT * EXCLUDE (_row), {choice} AS prediction\n"
            f"FROM (SELECT *, struct_pack(\n{named}\n  ) AS _row FROM {source});\n"
        )
    cells = ",\n".join(f"    {value} AS {name}" for name, value in fields.items())
    return f"SELECT *, (SELECT {choice} FROM (SELECT\n{cells}\n  ) AS _row) AS prediction\nFROM {source};\n"


def _choice(cases: Sequence[tuple[Rule, Value]], spelling: Spelling) -> str:
    *tested, (_, otherwise) = cases
    tests = "".join(
        f"    WHEN {rule.to_sql(spelling)} THEN {spelling.literal(value)}\n" for rule, value in tested
    )
    last = spelling.literal(otherwise)
    choice = f"CASE\n{tests}    ELSE {last}\n  END" if tested else last
    return f"CAST({choice} AS DOUBLE PRECISION)" if isinstance(otherwise, float) else choice


def _flag(test: Contains, dialect: str) -> str:
    """Whether a text contains a word. SQLite has no regular expressions, and a locale may not know case."""
    text = f"COALESCE({_cell(test.column, dialect)}, '')"
    if dialect == "duckdb":
        return f"{text} ~ {literal(pattern(test.word))}"
    operator, rest = ("GLOB", "*") if dialect == "sqlite" else ("~", "")
    return f"(' ' || {text} || ' ') {operator} {literal(rest + plain_pattern(test.word) + rest)}"


def _cell(column: Column, dialect: str) -> str:
    """A column's value, which is NULL wherever assay sees a gap."""
    cell, storage = f"_table.{identifier(column.name)}", column.parsing.storage
    text = f"TRIM(CAST({cell} AS TEXT))"
    if storage == "string":
        # DuckDB loads a column of yes and no as BOOLEAN, which still compares with those words.
        truths = dialect == "duckdb" and set() < {str(level).lower() for level in column.levels} <= _TRUTHS
        return cell if truths and not column.parsing.markers else _unless(text, column.parsing.markers, text)
    if dialect == "sqlite":
        return _sqlite_cell(cell, storage)
    if storage in ("integer", "float"):
        return _unless(text, (*column.parsing.markers, *_NOT_FINITE), f"CAST({text} AS DOUBLE PRECISION)")
    return f"CAST({cell} AS {'TIMESTAMP' if storage == 'datetime' else storage.upper()})"


def _unless(text: str, gaps: Sequence[str], value: str) -> str:
    return f"CASE WHEN {text} NOT IN ({', '.join(map(literal, dict.fromkeys(['', *gaps])))}) THEN {value} END"


def _sqlite_cell(cell: str, storage: str) -> str:
    """SQLite has no type for dates or truths, and lets text stand in a column of numbers."""
    match storage:
        case "integer" | "float":
            return (
                f"CASE WHEN CAST({cell} AS NUMERIC) = {cell} AND ABS({cell}) < 1e999 THEN CAST({cell} AS "
                "REAL) END"
            )
        case "boolean":
            return (
                f"CASE WHEN LOWER({cell}) IN ('1', 'true') THEN 1 WHEN LOWER({cell}) IN ('0', "
                "'false') THEN 0 END"
            )
        case "date":
            return f"DATE({cell})"
    return f"NULLIF(REPLACE({cell}, 'T', ' '), '')"


def _for_sqlite(value: Value) -> str:
    """Moments are ISO text there. With every digit written, a shorter spelling of one is not after it."""
    if isinstance(value, datetime | time):
        return literal(value.isoformat(timespec="microseconds").replace("T", " "))
    return literal(value.isoformat() if isinstance(value, date) else value)
