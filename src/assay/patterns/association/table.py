"""The table of rules: both sides, the counts, and every measure."""

from typing import NamedTuple

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats, Ints
from assay._runtime.errors import AssayError
from assay.io.options import ReadOptions
from assay.io.text import Location
from assay.measures.rules import rule_measures
from assay.patterns.files import items_of

_SIDES = ("antecedent", "consequent")
_COUNTS = ("count", "antecedent_count", "consequent_count")


class Side(NamedTuple):
    """For each rule, the items on one side and the number of baskets that hold them."""

    items: pl.Series
    counts: Ints


def rule_table(
    left: Side,
    right: Side,
    counts: Ints,
    size: int,
    expected: Floats | None,
    p_adjusted: Floats | None,
    negative: bool = False,
    n_jobs: int | None = None,
) -> pl.DataFrame:
    """A row for each rule. `expected` is None if sizes are equal, and `p_adjusted` if untested."""
    measures, rules = rule_measures(counts, left.counts, right.counts, size, n_jobs), len(counts)
    # No expression is used, since one would first copy the lists into a single chunk.
    columns = {
        "antecedent": left.items,
        "consequent": right.items,
        "count": counts,
        **measures,
        "conviction": pl.Series(measures["conviction"], nan_to_null=True),
        "expected": left.counts * right.counts / size if expected is None else expected,
        "p_adjusted": pl.Series(dtype=pl.Float64).clear(rules) if p_adjusted is None else p_adjusted,
        "negative": np.full(rules, negative),
        "antecedent_count": left.counts,
        "consequent_count": right.counts,
    }
    return pl.DataFrame(columns)


def read_rule_table(path: Location) -> tuple[pl.DataFrame, int]:
    """A saved table of rules, and the number of baskets. Measures are worked out from the counts."""
    saved = _saved_columns(path)
    counts, shares = saved.select("count", "support").sum().row(0)
    # Negative rules alone may have no count to tell the size by; any that fits them will then do.
    size = round(counts / shares if shares else saved.select(pl.sum_horizontal(_COUNTS).max()).item())
    both, *totals = (saved[name].cast(pl.Int64).to_numpy(writable=True) for name in _COUNTS)
    lists = (pl.Series([items_of(cell) for cell in saved[side]], dtype=pl.List(pl.String)) for side in _SIDES)
    left, right = map(Side, lists, totals)
    return rule_table(left, right, both, size, None, None).with_columns(
        saved["expected", "p_adjusted", "negative"]
    ), size


def _saved_columns(path: Location) -> pl.DataFrame:
    from assay.io.reader import load_table

    source = load_table(path, ReadOptions(kinds=dict.fromkeys(_SIDES, "text"), decimal="."))
    numbers = (*_COUNTS, "support", "expected", "p_adjusted")
    saved = source.frame.select(source.name_of(name) for name in (*_SIDES, *numbers, "negative"))
    saved = saved.with_columns(pl.col(numbers).cast(pl.Float64, strict=False))
    if saved.drop("p_adjusted").null_count().sum_horizontal().item() or saved["negative"].dtype != pl.Boolean:
        raise AssayError(f"{source.source} has no rules, or cells that are not as assay rules wrote them.")
    return saved
