"""Each row's silhouette."""

from typing import Any

import numpy as np

from assay.report.working.ask import Ask
from assay.report.working.blocks import Blocks, Equation, Step, Title
from assay.report.working.numerals import added, named, number


def silhouette(result: Any, ask: Ask) -> Blocks:
    """The working of `silhouette`."""
    rows = np.flatnonzero(~np.isnan(result.values))
    names, sizes = np.unique(result.labels.astype(str), return_counts=True)
    alone = np.isin(result.labels.astype(str), names[sizes == 1])
    yield Title("Silhouettes")
    yield Step("Compare each row's own cluster with the next nearest")
    yield Equation("a", "the mean distance to the other rows of its cluster")
    yield Equation("b", "the least mean distance to the rows of another cluster")
    yield Equation("s", "(b − a) / max(a, b)")

    def line(at: int) -> tuple[Any, ...]:
        a, b = result.within[at], result.nearest[at]
        working = f"({number(b)} − {number(a)}) / {number(max(a, b))}" if max(a, b) else "no distances"
        parts = ("", b, "alone in its cluster") if alone[at] else (a, b, working)
        return ask.number_of(at), named(result.labels.item(at)), *parts, number(result.values[at], 3)

    yield ask.table(("row", "cluster", "a", "b", "working", "s"), map(line, rows), len(rows))
    yield "Noise is left out." * (len(rows) < len(result.values))
    yield Step("Take the mean")
    yield Equation(
        "silhouette", f"({added(result.values[rows].round(3))}) / {len(rows):,}", number(result, 3)
    )
