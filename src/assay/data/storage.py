"""Deciding, from all its cells, whether a column of text holds numbers, dates, truths or labels."""

import polars as pl

from assay._runtime.words import listed, quoted
from assay.data import markers
from assay.data.as_dates import as_moments
from assay.data.as_numbers import as_numbers, plain_numbers
from assay.data.column import Kind
from assay.data.deliberation import Deliberation
from assay.data.parsing import Parsing


def parse(case: Deliberation) -> tuple[Parsing, pl.Series]:
    """The parsing, and the values that it gives."""
    wanted = case.hints.kind(case.name)
    plain = plain_numbers(case) if wanted in (None, Kind.NUMERIC) else None
    if plain is not None:
        return Parsing("integer" if plain.dtype.is_integer() else "float"), plain
    parsing = None
    if wanted in (None, Kind.NUMERIC):
        parsing = as_numbers(case)
    if parsing is None and wanted in (None, Kind.DATETIME):
        parsing = as_moments(case)
    parsing = parsing or _as_labels(case)
    return parsing, _apply(case, parsing)


def _apply(case: Deliberation, parsing: Parsing) -> pl.Series:
    cells, tally = case.survey.cells, case.survey.tally
    values = parsing.apply(tally["raw"])
    if (tally["raw"] != tally["cell"]).filter(tally["cell"] != "").any():
        case.changed("Removed spaces round the values of {columns}.")
    if used := [marker for marker in parsing.markers if marker in tally["cell"]]:
        case.changed(f"Read {listed(map(quoted, used))} as missing in {{columns}}.")
    if values.dtype == pl.String and values.equals(tally["raw"]):
        return cells
    return cells.replace_strict(tally["raw"], values, default=None, return_dtype=values.dtype)


def _as_labels(case: Deliberation) -> Parsing:
    cells = case.survey.filled["cell"]
    found = markers.among_labels(cells, gaps_are_blank=case.conventions.gaps_are_blank)
    if len(cells) < 20 and not case.forced:
        words = set(cells.filter(~cells.is_in(found)).str.to_lowercase()) - {"na"}
        if words and words <= {"true", "false"}:
            return Parsing("boolean", case.value_markers())
    return Parsing("string", (*case.survey.declared_missing, *found))
