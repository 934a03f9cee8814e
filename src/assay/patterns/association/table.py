"""The table of rules: both sides, the counts, and every measure."""

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats, Ints
from assay._runtime.errors import AssayError
from assay.io.options import ReadOptions
from assay.io.text import Location
from assay.measures.rules import RuleCounts
from assay.patterns.files import items_of
from assay.patterns.levels import Levels

MEASURES = ("support", "confidence", "lift", "leverage", "conviction", "jaccard", "kulczynski")
_SIDES = ("antecedent", "consequent")
_COUNTS = ("count", "antecedent_count", "consequent_count")


def rule_table(
    sides: tuple[Levels, Levels],
    vocabulary: pl.Series,
    size: int,
    counts: Ints,
    expected: Floats | None,
    logs: Floats | None = None,
    negative: bool = False,
    n_jobs: int | None = None,
) -> pl.DataFrame:
    """A row for each rule. `logs` are of the adjusted p-values; `expected` is None if sizes are equal."""
    named = [side.lists(vocabulary, n_jobs) for side in sides]
    p_adjusted = pl.lit(None, pl.Float64) if logs is None else pl.Series(np.exp(logs))
    counted = counts, sides[0].counts(), sides[1].counts()
    return _measured(named, counted, size, expected, p_adjusted, pl.lit(negative))


def read_rule_table(path: Location) -> tuple[pl.DataFrame, int]:
    """A saved table of rules, and the number of baskets. Measures are worked out from the counts."""
    from assay.io.reader import load_table

    source = load_table(path, ReadOptions(kinds=dict.fromkeys(_SIDES, "text"), decimal="."))
    numbers = (*_COUNTS, "support", "expected", "p_adjusted")
    saved = source.frame.select(source.name_of(name) for name in (*_SIDES, *numbers, "negative"))
    saved = saved.with_columns(pl.col(numbers).cast(pl.Float64, strict=False))
    if saved.drop("p_adjusted").null_count().sum_horizontal().item() or saved["negative"].dtype != pl.Boolean:
        raise AssayError(f"{source.source} has no rules, or cells that are not as assay rules wrote them.")
    counts, shares = saved.select("count", "support").sum().row(0)
    # Negative rules alone may have no count to tell the size by; any that fits them will then do.
    size = round(counts / shares if shares else saved.select(pl.sum_horizontal(_COUNTS).max()).item())
    named = [pl.Series([items_of(cell) for cell in saved[side]], dtype=pl.List(pl.String)) for side in _SIDES]
    both, left, right = (saved[name].cast(pl.Int64).to_numpy() for name in _COUNTS)
    return _measured(
        named, (both, left, right), size, saved["expected"].to_numpy(), saved["p_adjusted"], saved["negative"]
    ), size


def _measured(
    sides: list[pl.Series],
    counts: tuple[Ints, Ints, Ints],
    size: int,
    expected: Floats | None,
    p_adjusted: pl.Expr | pl.Series,
    negative: pl.Expr | pl.Series,
) -> pl.DataFrame:
    both, left, right = (pl.col(name) for name in _COUNTS)
    measures = RuleCounts(both, left.cast(pl.Float64), right.cast(pl.Float64), size)
    table = pl.DataFrame(dict(zip((*_SIDES, *_COUNTS), (*sides, *counts), strict=True)))
    return table.select(
        *_SIDES,
        both,
        *(getattr(measures, name)().alias(name) for name in MEASURES),
        expected=measures.independent() if expected is None else pl.Series(expected),
        p_adjusted=p_adjusted,
        negative=negative,
        antecedent_count=left,
        consequent_count=right,
    )
