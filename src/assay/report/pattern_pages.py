"""The page of itemsets, rules or sequential patterns: charts drawn in advance, and a table."""

import base64
import hashlib
from collections.abc import Sequence
from importlib.resources import files

import polars as pl
import vl_convert

from assay.patterns.association.result import Rules
from assay.patterns.result import PatternTable, spelled
from assay.report.pattern_charts import charts
from assay.report.rendering import render

_ROWS = 2000
_SORTED_BY = {"p": "p_adjusted"}


def patterns_page(result: PatternTable, source: str, reading: Sequence[str] = ()) -> str:
    """The report of a result. `reading` is what was done to the input."""
    best, cells = result.ranked(_ROWS), result.readable(_ROWS)
    if isinstance(result, Rules):
        cells = cells.hstack(spelled(best, "support", "leverage", "conviction", "jaccard", "kulczynski"))
    first_number = cells.columns.index("count")
    keys = best.select(_SORTED_BY.get(name, name) for name in cells.columns[first_number:]).cast(pl.Float64)
    script = files("assay.report").joinpath("templates/table.js").read_text(encoding="utf-8")
    return render(
        "patterns.html",
        result=result,
        source=source,
        notes=[*result.notes, *reading],
        charts={
            caption: vl_convert.vegalite_to_svg(chart.to_dict()) for caption, chart in charts(result).items()
        },
        names=cells.columns,
        first_number=first_number,
        rows=list(
            zip(
                cells.rows(),
                keys.select(pl.all().clip(upper_bound=1e300).fill_null(-1e300)).rows(),
                strict=True,
            )
        ),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
