"""A query that predicts inside a database, exactly as the rules do in Python.

The query first reads each cell as assay would, since engines disagree on blanks, NaN and dates. The rules
then test those cells, under the name `_row`.
"""

from collections.abc import Sequence
from datetime import date, datetime, time

from assay._runtime.parameters import check_choice
from assay.conditions.rule import Rule
from assay.conditions.sql import Spelling, identifier, literal
from assay.data.column import Column, Value

DIALECTS = ("duckdb", "sqlite", "postgres")
_NOT_FINITE = ("NaN", "nan", "-nan", "Infinity", "-Infinity", "inf", "-inf")
_TRUTHS = {"yes", "no", "y", "n", "t", "f", "true", "false"}


def select(cases: Sequence[tuple[Rule, Value]], dialect: str, table: str) -> str:
    """Every column of `table`, and `prediction`: the value of the first rule met, or else the last one."""
    dialect = check_choice("SQL dialect", dialect.lower().removesuffix("ql"), DIALECTS)
    spelling = Spelling(
        lambda name: f"_row.{identifier(name)}", _for_sqlite if dialect == "sqlite" else literal
    )
    source = f"{'.'.join(map(identifier, table.split('.')))} AS _table"
    columns = {condition.column.name: condition.column for rule, _ in cases[:-1] for condition in rule}
    if not columns:
        return f"SELECT *, {_choice(cases, spelling)} AS prediction\nFROM {source};\n"
    cells = ",\n".join(
        f"    {_cell(column, dialect)} AS {identifier(name)}" for name, column in columns.items()
    )
    if dialect == "duckdb":
        # A correlated subquery would lose the order of the rows.
        named = ",\n".join(
            f"    {identifier(name)} := {_cell(column, dialect)}" for name, column in columns.items()
        )
        return (
            f"SELECT * EXCLUDE (_row), {_choice(cases, spelling)} AS prediction\n"
            f"FROM (SELECT *, struct_pack(\n{named}\n  ) AS _row FROM {source});\n"
        )
    return (
        f"SELECT *, (SELECT {_choice(cases, spelling)} FROM (SELECT\n{cells}\n  ) AS _row) AS prediction\n"
        f"FROM {source};\n"
    )


def _choice(cases: Sequence[tuple[Rule, Value]], spelling: Spelling) -> str:
    *tested, (_, otherwise) = cases
    tests = "".join(
        f"    WHEN {rule.to_sql(spelling)} THEN {spelling.literal(value)}\n" for rule, value in tested
    )
    last = spelling.literal(otherwise)
    choice = f"CASE\n{tests}    ELSE {last}\n  END" if tested else last
    return f"CAST({choice} AS DOUBLE PRECISION)" if isinstance(otherwise, float) else choice


def _cell(column: Column, dialect: str) -> str:
    """A column's value, which is NULL wherever assay sees a gap."""
    cell, storage = f"_table.{identifier(column.name)}", column.parsing.storage
    text = f"TRIM(CAST({cell} AS TEXT))"
    if storage == "string":
        # DuckDB loads a column of yes and no as BOOLEAN, which still compares with those words.
        truths = dialect == "duckdb" and {str(level).lower() for level in column.levels} <= _TRUTHS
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
