"""Agglomerative clustering: each merge, and the matrix of distances after it."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from assay._runtime.arrays import Floats
from assay._runtime.words import counted
from assay.cluster import chain
from assay.report.working.ask import Ask
from assay.report.working.blocks import Blocks, Equation, Step, Title
from assay.report.working.numerals import number
from assay.report.working.points import MOST_POINTS, distances_between, matrix_of, rows_in_words
from assay.report.working.stepping import in_python

_Rows = tuple[int, ...]
_Merge = tuple[_Rows, _Rows, float]

_CODES = {"complete": chain.COMPLETE, "average": chain.AVERAGE, "ward": chain.WARD}
# The distance from a cluster C to the union of A and B. Formatting makes the rule, or a use of it.
_UPDATES = {
    "single": "min({ac}, {bc})",
    "complete": "max({ac}, {bc})",
    "average": "({a} × {ac} + {b} × {bc}) / ({a} + {b})",
    "ward": "√((({a} + {c}) × {ac}² + ({b} + {c}) × {bc}² − {c} × {ab}²) / ({a} + {b} + {c}))",
}


def linkage(model: Any, ask: Ask) -> Blocks:
    """The working of a fitted Agglomerative."""
    space, method = model.space_, model.linkage
    yield Title(f"{method.capitalize()} linkage")
    yield "The two nearest clusters, A and B, merge. For any other cluster C, with n for a cluster's size:"
    symbols = {"ac": "d(A, C)", "bc": "d(B, C)", "ab": "d(A, B)", "a": "nA", "b": "nB", "c": "nC"}
    yield Equation("d(A ∪ B, C)", _UPDATES[method].format(**symbols))
    yield from distances_between(space, ask)
    if model.micro_clusters is not None:
        yield f"The rows are first gathered into {model.leaf_space_.rows:,} groups, whose centres then merge."
    elif space.rows == ask.first(space.rows, MOST_POINTS):
        yield from _merges(_first_merges(model, space.rows), space.distances(), method, ask)
    yield from hierarchy(model, ask)


def hierarchy(model: Any, ask: Ask) -> Blocks:
    """The linkage matrix, and the clusters of its cut."""
    total, labels = len(model.linkage_matrix_), model.labels_ if ask.clusters is None else ask.clusters
    yield Step("List the hierarchy, from the lowest merge up")
    lines = (
        (at, rows_in_words(left, ask), rows_in_words(right, ask), height, len(left + right))
        for at, (left, right, height) in enumerate(_first_merges(model, ask.rows(total)), 1)
    )
    yield ask.table(("merge", "rows", "with", "height", "size"), lines, total, "merge")
    refining = ", and move rows while the cost falls" * bool(model.refine)
    yield Step(f"Cut it into {counted(model.n_clusters_, 'cluster')}{refining}")
    clusters = ((label, rows_in_words(np.flatnonzero(labels == label), ask)) for label in np.unique(labels))
    yield ask.table(("cluster", "rows"), clusters, model.n_clusters_, "cluster")


def _first_merges(model: Any, count: int) -> Iterator[_Merge]:
    matrix = model.linkage_matrix_[:count]
    leaves = np.unique(matrix[:, :2]).astype(int).tolist()
    rows = {leaf: tuple(np.flatnonzero(model.leaves_ == leaf).tolist()) for leaf in leaves}
    for new, (one, other, height, _) in enumerate(matrix, len(model.linkage_matrix_) + 1):
        left, right = sorted([rows[int(one)], rows[int(other)]])
        rows[new] = tuple(sorted(left + right))
        yield left, right, height


def _merges(merges: Iterator[_Merge], distances: Floats, method: str, ask: Ask) -> Blocks:
    """Each merge and its new distances. A cluster's line of the matrix is that of its first row."""
    live: list[_Rows] = [(at,) for at in range(len(distances))]
    words = partial(rows_in_words, ask=ask)
    for a, b, height in merges:
        union, live = tuple(sorted(a + b)), [one for one in live if one not in (a, b)]
        yield Step(f"Merge {words(a)} and {words(b)}, at the height {number(height)}")
        for c in live:
            figures = {"ac": distances[a[0], c[0]], "bc": distances[b[0], c[0]], "ab": distances[a[0], b[0]]}
            figures |= {"a": len(a), "b": len(b), "c": len(c)}
            distances[a[0], c[0]] = distances[c[0], a[0]] = apart = _updated(method, *figures.values())
            working = _UPDATES[method].format(**{name: number(value) for name, value in figures.items()})
            yield Equation(f"d({words(union)}, {words(c)})", working, number(apart))
        live = sorted([*live, union])
        if len(firsts := [one[0] for one in live]) > 2:
            yield matrix_of(list(map(words, live)), distances[np.ix_(firsts, firsts)])


def _updated(method: str, ac: float, bc: float, ab: float, *sizes: float) -> float:
    if method == "single":
        return min(ac, bc)
    power = 2 if method == "ward" else 1
    updated = in_python(chain.lance_williams)(_CODES[method], ac**power, bc**power, ab**power, *sizes)
    return float(updated ** (1 / power))
