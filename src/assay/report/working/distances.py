"""The distance or the similarity of two vectors, sets or words."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from assay._runtime.arrays import Floats
from assay.data import Kind
from assay.distance import pairs
from assay.distance.metrics import Metric
from assay.distance.scaling import presence
from assay.distance.sets import holds_sets
from assay.distance.space import Space
from assay.report.working.ask import Ask
from assay.report.working.blocks import Blocks, Equation, Step, Table, Title
from assay.report.working.numerals import (
    MOST_TERMS,
    added,
    braced,
    named,
    number,
    products,
    series,
    term,
)
from assay.report.working.points import one_distance

_TITLES = {
    "sqeuclidean": "Squared Euclidean distance",
    "cosine": "Cosine similarity",
    "pearson": "Pearson's correlation",
    "matching": "Simple matching",
    "jaccard": "Jaccard similarity",
    "levenshtein": "Edit distance",
}
_COUNTED = ("matching", "jaccard", "hamming")
_LONGEST_WORD = 20


def proximity(result: pairs.Proximity, ask: Ask) -> Blocks:
    """The working of one result of `distance` or `similarity`."""
    return measured([(result.metric, result.pair)], ask)


def measured(measures: Sequence[tuple[Metric, tuple[Any, Any]]], ask: Ask) -> Blocks:
    """The working of several measures of one pair. A table that two of them share is shown once."""
    yield Title("Distance between x and y")
    for name, values in zip("xy", measures[0][1], strict=True):
        yield Equation(name, _written(values))
    shown = set()
    for metric, (x, y) in measures:
        yield Step(_TITLES.get(metric.name, f"{metric.name.capitalize()} distance"))
        for block in _measure(x, y, metric, ask):
            yield "" if block in shown and isinstance(block, Table | str) else block
            shown.add(block)


def _written(values: Any) -> str:
    if isinstance(values, str):
        return named(values)
    return braced(sorted(values, key=str)) if holds_sets([values]) else f"({series(list(values))})"


def _measure(x: Any, y: Any, metric: Metric, ask: Ask) -> Blocks:
    name, apart = metric.name, number(pairs.distance(x, y, metric))
    alike = number(round(pairs.similarity(x, y, metric), 14)) if name in pairs.SIMILARITIES else ""
    if name == "levenshtein":
        yield from _edits(x, y, apart, alike)
        return
    rows = pairs.two_rows(x, y, metric)
    if name in ("gower", "auto", "mahalanobis"):
        space = Space.of(rows, metric)
        yield from one_distance(space.take(np.array([0])), space.take(np.array([1])), ("x", "y"), ask)
        yield Equation("similarity", f"1 − {apart}", alike) if alike else ""
        return
    space = Space.of(rows, "matching" if name in _COUNTED else "manhattan")
    if name in _COUNTED:
        yield from _agreement(space, (x, y), name, apart, alike, ask)
    elif name in ("cosine", "pearson"):
        yield from _angle(space.points[:, 0], space.points[:, 1], name, alike)
    else:
        yield from _norm(space.points[:, 0], space.points[:, 1], metric, apart, ask)
    yield Equation("distance", f"1 − {term(pairs.similarity(x, y, metric))}", apart) if alike else ""


def _norm(x: Floats, y: Floats, metric: Metric, apart: str, ask: Ask) -> Blocks:
    gaps, p = np.abs(x - y), number(metric.p)
    lines = zip(range(1, len(x) + 1), x, y, gaps, gaps**2, strict=True)
    yield ask.table(("i", "x", "y", "|x − y|", "(x − y)²"), lines, len(x), "position")
    formulas = {
        "manhattan": ("Σ |x − y|", added(gaps)),
        "sqeuclidean": ("Σ (x − y)²", added(gaps**2)),
        "euclidean": ("√(Σ (x − y)²)", f"√({added(gaps**2)})", f"√{number((gaps**2).sum())}"),
        "chebyshev": ("max |x − y|", f"max({series(gaps)})"),
        "minkowski": (f"(Σ |x − y|^{p})^(1/{p})", f"({added(gaps**metric.p)})^(1/{p})"),
    }
    yield Equation("distance", *formulas["chebyshev" if metric.p == np.inf else metric.name], apart)


def _angle(x: Floats, y: Floats, name: str, alike: str) -> Blocks:
    if name == "pearson":
        yield f"It is the cosine of the vectors less their means, {number(x.mean())} and {number(y.mean())}."
        x, y = x - x.mean(), y - y.mean()
        yield from (Equation(label, _written(values)) for label, values in (("x", x), ("y", y)))
    yield Equation("x · y", added(products(x, y) if len(x) <= MOST_TERMS else x * y), number(x @ y))
    lengths = np.sqrt([x @ x, y @ y])
    for label, values, length in zip("xy", (x, y), lengths, strict=True):
        yield Equation(f"‖{label}‖", f"√({added(values**2)})", f"√{number(values @ values)}", number(length))
    if lengths.all():
        yield Equation(
            "similarity", "x · y / (‖x‖ × ‖y‖)", f"{term(x @ y)} / ({series(lengths, ' × ')})", alike
        )
    else:
        yield Equation("similarity", "1 for two vectors of zeros, and 0 for one", alike)


def _agreement(space: Space, pair: tuple[Any, Any], name: str, apart: str, alike: str, ask: Ask) -> Blocks:
    points = space.points
    bits = all(column.kind == Kind.NUMERIC for column in space.columns) and np.isin(points, (0, 1)).all()
    if not bits and name != "jaccard":
        yield from _matches(space, pair, name, apart, alike, ask)
        return
    x, y = np.array([presence(*one) for one in zip(space.columns, points, strict=True)]).T > 0
    a, b, c, d = (int(both.sum()) for both in (x & y, x & ~y, ~x & y, ~x & ~y))
    yield "Count the positions by what x and y hold there; 1 is present, and 0 absent."
    yield ask.table(
        ("", "y = 1", "y = 0"), [("x = 1", f"a = {a}", f"b = {b}"), ("x = 0", f"c = {c}", f"d = {d}")]
    )
    formulas = {
        "matching": ("similarity", "(a + d) / (a + b + c + d)", f"({a} + {d}) / {a + b + c + d}", alike),
        "jaccard": ("similarity", "a / (a + b + c)", f"{a} / ({a} + {b} + {c})" * bool(a + b + c), alike),
        "hamming": ("distance", "b + c", f"{b} + {c}", apart),
    }
    yield Equation(*formulas[name])


def _matches(space: Space, pair: tuple[Any, Any], name: str, apart: str, alike: str, ask: Ask) -> Blocks:
    x, y = space.points.T
    verdicts = np.where(np.isnan(x + y), "left out", np.where(x == y, "match", "differ"))
    lines = zip(
        range(1, len(x) + 1), *(map(named, values) for values in pair), verdicts.tolist(), strict=True
    )
    yield ask.table(("i", "x", "y", ""), lines, len(x), "position")
    if name == "hamming":
        yield Equation("distance", "the positions that differ", apart)
    else:
        working = f"{(verdicts == 'match').sum()} / {(verdicts != 'left out').sum()}"
        yield Equation("similarity", "matches / positions compared", working, alike)


def _edits(x: str, y: str, apart: str, alike: str) -> Blocks:
    if max(len(x), len(y)) <= _LONGEST_WORD:
        from rapidfuzz.distance import Levenshtein

        yield "Each cell has the fewest edits that turn x up to its row into y up to its column."
        lines = [
            (x[stop - 1 : stop], *(Levenshtein.distance(x[:stop], y[:end]) for end in range(len(y) + 1)))
            for stop in range(len(x) + 1)
        ]
        yield Ask().table(("", "", *y), lines)
    yield Equation("distance", "insertions + deletions + substitutions", apart)
    yield Equation(
        "similarity", "1 − distance / longer length", f"1 − {apart} / {max(len(x), len(y), 1)}", alike
    )
