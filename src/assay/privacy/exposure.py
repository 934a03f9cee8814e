"""`risk`: how easily the people in a table can be singled out."""

from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints
from assay._runtime.errors import AssayError
from assay._runtime.words import aligned, counted, listed, percent, printable, quoted
from assay.data.names import as_names
from assay.data.notes import Change, Problem
from assay.data.table import Table
from assay.io.options import ReadOptions
from assay.io.reader import load_table
from assay.privacy import shapes
from assay.privacy.combinations import Combination, singling_out
from assay.privacy.counting import codes_of, diversity, folded_codes, groups_of
from assay.privacy.headings import looks_knowable
from assay.privacy.identifiers import (
    ID,
    TEXT,
    Identifier,
    identifying_columns,
    known_cells,
    told,
    without_identifiers,
)
from assay.privacy.notices import reading_notes

_SMALL = 5


@dataclass(frozen=True, eq=False, repr=False)
class Risk:
    """`sizes` counts each group of rows that agree in `quasi`, and `groups` gives each row's.

    `diversities` has each sensitive column's l: the fewest different values that a group has in it.
    """

    identifiers: list[Identifier]
    quasi: list[str]
    guessed: bool
    groups: Ints
    sizes: Ints
    diversities: dict[str, int]
    disclosed: dict[str, int]
    combinations: list[Combination]
    changes: list[Change]
    problems: list[Problem]

    @property
    def rows(self) -> int:
        """The number of rows."""
        return len(self.groups)

    @property
    def k(self) -> int:
        """The size of the smallest group."""
        return int(self.sizes.min())

    @property
    def l(self) -> int | None:  # noqa: E743
        """The lowest of `diversities`; None if no column is sensitive."""
        return min(self.diversities.values(), default=None)

    @property
    def unique_rows(self) -> int:
        """The rows that are alone in their group."""
        return int(np.count_nonzero(self.sizes == 1))

    @property
    def unique_share(self) -> float:
        """Their share of all rows."""
        return self.unique_rows / self.rows

    @property
    def answer(self) -> str:
        """The answer in a sentence."""
        if not self.quasi:
            return "Every column is an identifier, free text or sensitive, so none is left to measure k on."
        known = f"Someone who knows {listed(self.quasi, 8)}"
        if not self.unique_rows:
            return f"{known} can narrow a person down to {counted(self.k, 'row')} at best: k = {self.k:,}."
        alone = f"{self.unique_rows:,} of {counted(self.rows, 'row')} ({percent(self.unique_share)})"
        return f"{known} can single out {alone}: k = 1."

    def lines(self) -> list[str]:
        """The whole result as text."""
        small = int(self.sizes[self.sizes < _SMALL].sum())
        lines = [self.answer]
        if self.quasi and small:
            lines.append(
                f"Groups of under {_SMALL} hold {counted(small, 'row')} ({percent(small / self.rows)})."
            )
        lines += [
            f"For {quoted(name)}, l = {least:,}"
            + (
                f": the group gives the value away in {counted(rows, 'row')}."
                if (rows := self.disclosed[name])
                else "."
            )
            for name, least in self.diversities.items()
        ]
        found = [f"  - {line}" for line in told(self.identifiers)]
        lines += ["", "Identifiers", *found] if found else ["", "No direct identifier was found."]
        cells = [(f"{one.unique:,}", percent(one.share), ", ".join(one.columns)) for one in self.combinations]
        if cells:
            lines += ["", "Columns that single people out", *aligned(("rows", "share", "by"), cells, (0, 1))]
        return lines

    def to_polars(self) -> pl.DataFrame:
        """For each row of the table: the size of its group, and so its chance of being picked from it."""
        sizes = self.sizes[self.groups]
        return pl.DataFrame({"group_size": sizes, "risk": 1 / sizes})

    def to_dict(self) -> dict[str, Any]:
        """What `assay privacy --json` prints."""
        return {
            "answer": self.answer,
            "rows": self.rows,
            "identifiers": [{**vars(one), "text": one.text} for one in self.identifiers],
            "quasi": self.quasi,
            "k": self.k,
            "l": self.l,
            "groups": len(self.sizes),
            "unique_rows": self.unique_rows,
            "unique_share": self.unique_share,
            "sensitive": [
                {"column": name, "l": least, "disclosed_rows": self.disclosed[name]}
                for name, least in self.diversities.items()
            ],
            "combinations": [{**vars(one), "columns": list(one.columns)} for one in self.combinations],
        }

    def __repr__(self) -> str:
        return "\n".join(map(printable, self.lines()))

    def _repr_html_(self) -> str:
        return f"<pre>{escape(repr(self))}</pre>"


def risk(
    source: Any,
    quasi: str | Iterable[str] | None = None,
    sensitive: str | Iterable[str] | None = None,
    **options: Any,
) -> Risk:
    """A table's direct identifiers, its k and l, and the columns that single people out. No cell is shown.

    Args:
        source: a frame, or anything that `assay.read` takes; `options` are those of `assay.read`.
        quasi: the columns that someone could know from elsewhere. By default, those whose headings suggest
            it; or if there are none, all that are neither identifiers nor sensitive.
        sensitive: the columns whose values must not follow from those.
    """
    table, known, secret = people_table(source, quasi, sensitive, options)
    frame, found = table.with_unread_cells(), identifying_columns(table)
    others = [name for name in frame.columns if name not in secret and not is_identifying(found.get(name))]
    chosen = known or list(filter(looks_knowable, others)) or [name for name in others if name not in found]
    groups, sizes = groups_of((frame[name] for name in chosen), frame.height)
    counts = {name: diversity(groups, folded_codes(frame[name])) for name in secret}
    codes = {name: codes_of(frame[name]) for name in (known or others) if name in chosen or name not in found}
    sets = singling_out({name: codes[name] for name in chosen})
    if len(codes) > len(chosen):
        sets += [one for one in singling_out(codes, apart=True) if not set(one.columns) <= set(chosen)]
    return Risk(
        _all_identifiers(table, frame, found, chosen),
        chosen,
        not known,
        groups,
        sizes,
        {name: max(1, int(count.min())) for name, count in counts.items()},
        {name: int(sizes[count == 1].sum()) for name, count in counts.items()},
        sorted(sets, key=lambda one: (len(one.columns), -one.unique)),
        *reading_notes(table),
    )


def is_identifying(found: Identifier | None) -> bool:
    """Whether a column is an identifier, other than a postcode or the like that only has many values."""
    return found is not None and not (found.kind in (ID, TEXT) and looks_knowable(found.column))


def people_table(
    source: Any,
    quasi: str | Iterable[str] | None,
    sensitive: str | Iterable[str] | None,
    options: dict[str, Any],
) -> tuple[Table, list[str], list[str]]:
    """A table, with the columns of it that `quasi` and `sensitive` mean."""
    table = load_table(source, ReadOptions.of(options))
    if table.frame.is_empty():
        raise AssayError(f"{table.source} has column names but no rows.")
    if shapes.EMAIL in shapes.shaped_spans(pl.Series(table.frame.columns))["kind"]:
        raise AssayError(
            f"a column of {table.source} is named by an e-mail address. "
            "If the first row is data, give --header-row 0."
        )
    known, secret = columns_meant(table, quasi), columns_meant(table, sensitive)
    for name in set(known) & set(secret):
        raise AssayError(f"{quoted(name)} cannot be both a quasi-identifier and sensitive.")
    return table, known, secret


def columns_meant(table: Table, names: str | Iterable[str] | None) -> list[str]:
    """The columns that a user means, each once."""
    return list(dict.fromkeys(map(table.name_of, as_names(() if names is None else names))))


def _all_identifiers(
    table: Table, frame: pl.DataFrame, found: dict[str, Identifier], quasi: list[str]
) -> list[Identifier]:
    names, identifiers = known_cells(table, {name: one.kind for name, one in found.items()}), []
    for values in frame:
        whole = found.get(values.name)
        vague = whole is None or whole.kind in (ID, TEXT)
        identifiers += [whole] if whole and not (vague and values.name in quasi) else []
        identifiers += without_identifiers(values, names)[1] if vague else []
    return identifiers
