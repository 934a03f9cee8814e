"""A run as findings.json holds it, and its conditions on another table."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from assay._runtime.arrays import Mask
from assay._runtime.errors import AssayError
from assay._runtime.words import counted, quoted
from assay.data import Column, Kind, Schema
from assay.data.notes import Change, Problem
from assay.data.parsing import DTYPES, Parsing
from assay.data.table import Table
from assay.discover.record import FORMAT
from assay.io.later import Later, absent_columns, open_problems
from assay.io.selection import rows_where
from assay.io.text import Location, read_bytes
from assay.prepare.expressions import checked, columns_in

_NUMBER = (int, float)
_FINDING = {"kind": str, "text": str, "where": str, "rows": int, "value": _NUMBER, "baseline": _NUMBER}
_COLUMN = {"name": str, "kind": str, "missing": int, "distinct": int}
_OF_ONE_FILE = ("separator", "quote", "encoding", "sheet", "header_row")


@dataclass(frozen=True, eq=False)
class StoredRun:
    """The `record` in the file at `path`."""

    path: Path
    record: dict[str, Any]

    @classmethod
    def load(cls, location: Location) -> "StoredRun":
        """The run in a folder that `mine` wrote, or in its findings.json."""
        path = Path(location).expanduser()
        path = path / "findings.json" if path.is_dir() else path
        content = read_bytes(path)
        try:
            record = json.loads(content, parse_constant=int)
            newer, of_patterns = record["format"] > FORMAT, record["task"] in ("baskets", "sequences")
            if not (newer or of_patterns):
                _check(record)
        except (ValueError, KeyError, TypeError, IndexError, AttributeError, RecursionError):
            raise AssayError(
                f"{path} is damaged, or is not a run's findings. Give the folder that assay mine wrote."
            ) from None
        if newer:
            raise AssayError(
                f"{path} was written by a newer assay (format {record['format']}). Upgrade to open it."
            )
        if of_patterns:
            raise AssayError(
                f"{path} holds patterns of {record['task']}, and this command needs a table's findings."
            )
        return cls(path, record)

    def finding(self, number: int) -> dict[str, Any]:
        """A finding, by its number in the report."""
        findings: list[dict[str, Any]] = self.record["findings"]
        if not 1 <= number <= len(findings):
            raise AssayError(
                f"there is no finding {number}: {self.path} has {counted(len(findings), 'finding')}."
            )
        return findings[number - 1]

    def reading(self, files: list[str], given: dict[str, Any]) -> dict[str, Any]:
        """The options `given`, completed by the run's choice of rows, and for the same file its layout."""
        stored = self.record.get("reading", {})
        if "query" in stored and not given.get("query"):
            raise AssayError(
                "this run read a query, which is not run from a file. "
                f"Give --query {quoted(stored['query'], 400)}."
            )
        same = [Path(file).name for file in files] == [self.record["source"]]
        inherited = {
            name: stored.get(name) for name in ("where", *_OF_ONE_FILE * same) if given.get(name) is None
        }
        if where := inherited.get("where"):
            checked(where)
        return given | inherited

    def open_problems(self, table: Table) -> list[Problem]:
        """A later table's problems, less those that this run's way of reading settles."""
        return open_problems(table, (one["name"] for one in self.record["columns"] if "parsing" in one))

    def conform(self, table: Table, names: list[str]) -> "Conformed":
        """Those of the named columns that the table has, read as the run read them."""
        absent, frames, changes, refusals = absent_columns(table, names), [], [], {}
        for stored in self.record["columns"]:
            if (name := stored["name"]) in names and name not in absent:
                try:
                    later = Later.of(table, [column_of(stored, table)], 1)
                except AssayError as error:
                    refusals[name] = str(error)
                    continue
                frames.append(later)
                changes += later.changes
        # As plain labels, ranks can be compared with a level that the run never met.
        schema = Schema(tuple(replace(one.matrix.columns[0], kind=Kind.NOMINAL) for one in frames))
        frame = pl.DataFrame([one.frame.to_series() for one in frames])
        by_name = {one.frame.columns[0]: one for one in frames}
        return Conformed(replace(table, frame=frame, schema=schema), by_name, absent, refusals, changes)


@dataclass(frozen=True, eq=False)
class Conformed:
    """A table in a run's terms. `refusals` says why a column that is present could not be read so."""

    table: Table
    columns: dict[str, Later]
    absent: list[str]
    refusals: dict[str, str]
    changes: list[Change]

    def lacking(self, condition: str) -> list[str]:
        """The columns that a stored condition needs, and this table does not give."""
        return [name for name in columns_in(condition) if name not in self.columns]

    def rows_where(self, condition: str) -> Mask:
        """Which rows meet a stored condition, which may look at nothing but their own cells."""
        checked(condition)
        return rows_where(self.table, condition).to_numpy()


def labels_of(stored: dict[str, Any]) -> dict[Any, int]:
    """The count of each label that a run recorded for a column."""
    return {one["value"]: one["count"] for one in stored.get("labels", stored.get("commonest", []))}


def column_of(stored: dict[str, Any], table: Table) -> Column:
    """A stored column. If its parsing was not recorded, the table's own stands in."""
    name, kind, levels = stored["name"], Kind(stored["kind"]), tuple(labels_of(stored))
    if "parsing" in stored:
        plain = stored["parsing"]
        parsing = Parsing(
            plain["storage"], tuple(plain["markers"]), plain["decimal"], tuple(plain["formats"])
        )
    elif kind == Kind.NUMERIC:
        parsing = Parsing("float")
    else:
        own = table.schema[name].parsing
        written = kind == Kind.TEXT or any(isinstance(level, str) for level in levels)
        parsing = Parsing("string", own.markers) if written else own
    # Dates are recorded as text, and the conditions spell out their placeholders anyway.
    placeholders = tuple(stored.get("placeholders", ())) if kind == Kind.NUMERIC else ()
    return Column(name, kind, "", levels, parsing, placeholders)


def _check(record: dict[str, Any]) -> None:
    """Raise unless a record has what the later steps rely on."""
    _typed(
        record, {"rows": int, "source": str, "target": str | None, "model": dict | None, "set_aside": list}
    )
    _typed({"reading": {}, **record}, {"reading": dict})
    for finding in record["findings"]:
        _typed(finding, _FINDING)
        low, high = map(float, finding["interval"])
        _typed({"hits": finding["hits"], "width": high - low}, {"hits": int | None, "width": float})
    for column in record["columns"]:
        _typed(column, _COLUMN)
        Kind(column["kind"])
        sum(labels_of(column).values())
        DTYPES[Parsing(**column.get("parsing", {})).storage]


def _typed(record: dict[str, Any], types: dict[str, Any]) -> None:
    if not all(isinstance(record[key], kind) for key, kind in types.items()):
        raise TypeError("a key has the wrong type")
