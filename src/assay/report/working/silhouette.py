"""Each row's silhouette."""

from typing import Any

import numpy as np

from assay._runtime.arrays import Ints
from assay.report.working.ask import Ask
from assay.report.working.blocks import Blocks, Equation, Step, Title
from assay.report.working.numerals import averaged, named, number

_MOST_PEERS = 5


def silhouette(result: Any, ask: Ask) -> Blocks:
    """The working of `silhouette`."""
    rows = np.flatnonzero(~np.isnan(result.values))
    _, clusters, sizes = np.unique(result.labels[rows].astype(str), return_inverse=True, return_counts=True)
    yield Title("Silhouettes")
    yield Step("Compare each row's own cluster with the next nearest")
    yield Equation("a", "the mean distance to the other rows of its cluster")
    yield Equation("b", "the least mean distance to the rows of another cluster")
    yield Equation("s", "(b − a) / max(a, b)")

    def line(place: int) -> tuple[Any, ...]:
        at = rows[place]
        a, b = result.within[at], result.nearest[at]
        means = [number(a), number(b)]
        if result.space is not None and sizes.max() <= _MOST_PEERS:
            means = [
                f"{sum_} = {mean}" if "+" in sum_ else mean
                for sum_, mean in zip(_sums(result, rows, clusters, place), means, strict=True)
            ]
        working = f"({number(b)} − {number(a)}) / {number(max(a, b))}" if max(a, b) else "no distances"
        if sizes[clusters[place]] == 1:
            means[0], working = "", "alone in its cluster"
        return ask.number_of(at), named(result.labels.item(at)), *means, working, number(result.values[at], 3)

    yield ask.table(("row", "cluster", "a", "b", "working", "s"), map(line, range(len(rows))), len(rows))
    yield "Noise is left out." * (len(rows) < len(result.values))
    yield Step("Take the mean")
    yield Equation("silhouette", averaged(result.values[rows].round(3)), number(result, 3))


def _sums(result: Any, rows: Ints, clusters: Ints, place: int) -> tuple[str, str]:
    """The distances that a row's a and b are the means of."""
    distances = result.space.take(rows[[place]]).distances(result.space.take(rows))[0]
    means = np.bincount(clusters, distances) / np.bincount(clusters)
    means[clusters[place]] = np.inf
    peers = (clusters == clusters[place]) & (np.arange(len(rows)) != place)
    return averaged(distances[peers]), averaged(distances[clusters == means.argmin()])
