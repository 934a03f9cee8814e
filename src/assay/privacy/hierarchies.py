"""Concept hierarchies of labels: given, shown by a table's broader columns, or in a postcode's digits."""

import os
from collections.abc import Mapping
from itertools import zip_longest
from typing import Any

import polars as pl

from assay._runtime.errors import AssayError
from assay._runtime.words import counted, quoted
from assay.data.names import suggests_code
from assay.data.parsing import as_text
from assay.io.options import ReadOptions
from assay.io.reader import open_raw
from assay.prepare.duplicates.headings import heading_words
from assay.prepare.tables import parents_of

# The broader values above each value, broadest first.
Paths = dict[str, tuple[str, ...]]

_POSTCODES = {"zip", "zipcode", "postcode", "postal", "plz", "postleitzahl", "cep"}
_LONGEST_CODE, _MOST_TIERS = 10, 30


def given_paths(values: pl.Series, hierarchy: Any) -> Paths:
    """The paths in a mapping as `generalize` takes it, or in a table with a column for each tier."""
    if isinstance(hierarchy, Mapping):
        parents = parents_of(hierarchy)
        paths = {value: _climbed(value, parents) for value in parents}
    else:
        on_disk = isinstance(hierarchy, str | os.PathLike)
        tiers = open_raw([hierarchy], ReadOptions(header_row=0)).frame if on_disk else pl.DataFrame(hierarchy)
        paths = paths_in([as_text(tier).str.strip_chars() for tier in tiers])
    present = as_text(values).drop_nulls().unique()
    if lacking := sum(not paths.get(value) for value in present):
        raise AssayError(
            f"the hierarchy of {quoted(values.name)} has no broader value for {lacking:,} of its "
            f"{counted(len(present), 'value')}. Each of its rows is a value, and then ever broader ones."
        )
    return paths


def _climbed(value: str, parents: dict[str, str]) -> tuple[str, ...]:
    path = [value]
    while (parent := parents.get(path[-1])) is not None and parent not in path:
        path.append(parent)
    return tuple(path[:0:-1])


def paths_in(tiers: list[pl.Series]) -> Paths:
    """The paths in some columns, of which each is broader than the one before."""
    table = pl.DataFrame([as_text(tier).alias(f"tier {place}") for place, tier in enumerate(tiers)])
    paths: Paths = {}
    for value, *above in table.unique().sort(table.columns, nulls_last=True).rows():
        path = tuple(step for step in reversed(above) if step not in (None, "", "*"))
        known = paths.setdefault(value, path)
        if len(path) == len(known) and path != known:
            raise AssayError("a hierarchy puts one value under two broader ones. Give each value one row.")
    return paths


def prefix_paths(values: pl.Series) -> Paths:
    """For postcodes and the like, each code's ever longer beginnings, as in 021**. Otherwise nothing."""
    codes = as_text(values).drop_nulls().unique()
    coded = suggests_code(values.name) or heading_words(values.name) & _POSTCODES
    if not (
        coded
        and codes.str.contains(f"^[^*]{{1,{_LONGEST_CODE}}}$").all()
        and codes.str.contains("[0-9]").any()
    ):
        return {}
    return {code: tuple(code[:end].ljust(len(code), "*") for end in range(1, len(code))) for code in codes}


def tiers_of(values: list[str], paths: Paths) -> list[tuple[str, ...]]:
    """For each tier from the top, the branch that each value is in; a short path ends in the value itself."""
    steps = zip_longest(*(paths.get(value, ())[:_MOST_TIERS] for value in values))
    return [
        tuple(value if step is None else step for step, value in zip(tier, values, strict=True))
        for tier in steps
    ]
