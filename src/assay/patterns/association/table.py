"""The table of rules: both sides, the counts, and every measure."""

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats, Ints
from assay.measures.rules import RuleCounts
from assay.patterns.levels import Levels

MEASURES = ("support", "confidence", "lift", "leverage", "conviction", "jaccard", "kulczynski")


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
    left, right = sides[0].counts(), sides[1].counts()
    measures = RuleCounts(counts.astype(np.float64), left.astype(np.float64), right.astype(np.float64), size)
    table = pl.DataFrame(
        {
            "antecedent": sides[0].lists(vocabulary, n_jobs),
            "consequent": sides[1].lists(vocabulary, n_jobs),
            "count": counts,
            **{name: getattr(measures, name)() for name in MEASURES},
            "expected": measures.antecedent * measures.consequent / size if expected is None else expected,
        }
    )
    return table.with_columns(
        pl.col("conviction").fill_nan(None),
        p_adjusted=pl.lit(None, pl.Float64) if logs is None else pl.Series(np.exp(logs)),
        negative=negative,
        antecedent_count=pl.Series(left),
        consequent_count=pl.Series(right),
    )
