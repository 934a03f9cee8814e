"""Agglomerative clustering: each merge, and the matrix of distances after it."""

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
        yield f"The rows are first gathered into {counted(model.leaf_space_.rows, 'small cluster')}, whose centres merge."
    elif space.rows == ask.first(space.rows, MOST_POINTS):
        yield from _merges(model.linkage_matrix_, space.distances(), method, ask)
    yield from hierarchy(model, ask)


def members(model: Any, count: int) -> list[list[int]]:
    """The rows of each leaf, and then of the clusters that the first merges make."""
    order = np.argsort(model.leaves_, kind="stable")
    rows = [part.tolist() for part in np.split(order, np.cumsum(np.bincount(model.leaves_))[:-1])]
    for left, right in model.linkage_matrix_[:count, :2].astype(int):
        rows.append(sorted(rows[left] + rows[right]))
    return rows


def hierarchy(model: Any, ask: Ask) -> Blocks:
    """The linkage matrix, and the clusters of its cut."""
    matrix, labels = model.linkage_matrix_, model.labels_ if ask.clusters is None else ask.clusters
    rows = members(model, ask.rows(len(matrix)))
    yield Step("List the hierarchy, from the lowest merge up")
    lines = (
        (
            at,
            rows_in_words(rows[int(left)], ask),
            rows_in_words(rows[int(right)], ask),
            height,
            len(rows[int(left)]) + len(rows[int(right)]),
        )
        for at, (left, right, height, _) in enumerate(matrix, 1)
    )
    yield ask.table(("merge", "rows", "with", "height", "size"), lines, len(matrix), "merge")
    yield Step(
        f"Cut it into {counted(model.n_clusters_, 'cluster')}{', and move rows while the cost falls' * bool(model.refine)}"
    )
    clusters = ((label, rows_in_words(np.flatnonzero(labels == label), ask)) for label in np.unique(labels))
    yield ask.table(("cluster", "rows"), clusters, model.n_clusters_, "cluster")


def _merges(merges: Floats, between: Floats, method: str, ask: Ask) -> Blocks:
    size = len(between)
    distances, rows, live = np.pad(between, (0, size - 1)), [[at] for at in range(size)], list(range(size))
    for new, (a, b, height) in enumerate(((int(one[0]), int(one[1]), one[2]) for one in merges), size):
        rows.append(sorted(rows[a] + rows[b]))
        live = [one for one in live if one not in (a, b)]
        yield Step(
            f"Merge {rows_in_words(rows[a], ask)} and {rows_in_words(rows[b], ask)}, at the height {number(height)}"
        )
        for c in live:
            figures = {"ac": distances[a, c], "bc": distances[b, c], "ab": distances[a, b]}
            figures |= {"a": len(rows[a]), "b": len(rows[b]), "c": len(rows[c])}
            distances[new, c] = distances[c, new] = _updated(method, *figures.values())
            working = _UPDATES[method].format(**{name: number(value) for name, value in figures.items()})
            yield Equation(
                f"d({rows_in_words(rows[new], ask)}, {rows_in_words(rows[c], ask)})",
                working,
                number(distances[new, c]),
            )
        live = sorted([*live, new], key=lambda one: rows[one][0])
        if len(live) > 2:
            yield matrix_of([rows_in_words(rows[one], ask) for one in live], distances[np.ix_(live, live)])


def _updated(method: str, ac: float, bc: float, ab: float, *sizes: float) -> float:
    if method == "single":
        return min(ac, bc)
    power = 2 if method == "ward" else 1
    return float(
        in_python(chain.lance_williams)(_CODES[method], ac**power, bc**power, ab**power, *sizes)
        ** (1 / power)
    )
