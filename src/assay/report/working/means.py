"""K-means and K-prototypes, pass by pass."""

from dataclasses import replace
from typing import Any

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay._runtime.errors import AssayError
from assay._runtime.words import counted
from assay.cluster.labels import renumbered
from assay.cluster.prototypes import assign, centres_of, prototype_space, seed_rows
from assay.distance.formula import MISMATCH
from assay.distance.space import Space
from assay.report.working.ask import NEEDS_TABLE, Ask, rest
from assay.report.working.blocks import Blocks, Equation, Step, Title
from assay.report.working.numerals import added, decoded, named, number, series
from assay.report.working.points import column_names, one_distance, rows_in_words, values_of

_FIRST_PASSES, _MOST_PASSES, _MOST_CENTRES = 4, 100, 8
_MOST_STARTS, _CELLS_FOR_STARTS = 50, 2_000_000
Pass = tuple[Floats, Ints]


def estimator(model: Any, ask: Ask) -> Blocks:
    """The working of a fitted KMeans or KPrototypes."""
    space, labels = getattr(model, "space_", None), model.labels_
    if space is None and ask.X is not None:
        space = prototype_space(model._encode(ask.X), model.metric, getattr(model, "gamma", 1.0))
    if space is None:
        yield Title("K-means")
        yield ask.table(
            list(map(named, model.prototypes_.columns)), model.prototypes_.iter_rows(), noun="centre"
        )
        yield NEEDS_TABLE
        return
    if space.rows != len(labels):
        raise AssayError(f"the model was fitted on {counted(len(labels), 'row')}. Pass the same table.")
    if hasattr(model, "embedding_") and ((space.how.terms == MISMATCH).any() or np.isnan(space.points).any()):
        space = Space.of(model.embedding_(space.points).T, "sqeuclidean")
        yield "Labels have become indicators, and gaps their column's mean. These coordinates are x0, x1 and so on."
    yield from passes(space, labels, ask)


def passes(space: Space, labels: Ints, ask: Ask) -> Blocks:
    """Passes that end in the given clusters: from a start if one is found, and else the last alone."""
    has_labels, count = bool((space.how.terms == MISMATCH).any()), int(labels.max()) + 1
    yield Title("K-prototypes" if has_labels else "K-means")
    scaled = ", in units of each column's standard deviation" * bool((space.how.scales != 1).any())
    yield (
        f"A row's cost is its squared distance from a centre{scaled}{', plus a price for each label that differs' * has_labels}. "
        "Each pass gives every row to its cheapest centre, and moves each centre to the middle of its rows."
    )
    seeds, run = _run(space, labels, count)
    if len(seeds):
        yield f"The best of several random starts is kept. One start that ends in these clusters is the rows {rows_in_words(seeds, ask)}."
    else:
        yield "The best of several random starts is kept. This is its last pass."
    names = (
        np.arange(count) if ask.clusters is None else ask.clusters[np.unique(labels, return_index=True)[1]]
    )
    yield from (
        one_distance(
            space.take(np.array([0])),
            replace(space, points=run[0][0][:, names.argmin()][:, None].copy()),
            (f"row {ask.number_of(0)}", f"centre {names.min()}"),
            ask,
        )
        if len(space.columns) > 1 or scaled
        else ()
    )
    shown = ask.first(len(run), _FIRST_PASSES if ask.rows(space.rows) == space.rows else 2)
    for at in sorted({*range(shown), len(run) - 1}):
        yield rest(at - shown, "step")
        yield Step(f"Pass {at + 1}" if len(seeds) else "The last pass")
        yield from _one_pass(
            space, run[at], run[at - 1][1] if at else None, names, ask, is_last=at == len(run) - 1
        )


def _run(space: Space, labels: Ints, count: int) -> tuple[Ints, list[Pass]]:
    """The rows of a k-means++ start that leads to `labels`, and each pass's centres and clusters."""
    generator, wanted = np.random.default_rng(0), renumbered(labels)
    for _ in range(min(_MOST_STARTS, _CELLS_FOR_STARTS // (space.points.size * count))):
        seeds = seed_rows(space, count, generator)
        run = _from(space, space.points[:, seeds].copy())
        if np.array_equal(renumbered(run[-1][1]), wanted):
            names = labels[np.unique(run[-1][1], return_index=True)[1]]
            order = np.argsort(names)
            return seeds[order], [
                (np.ascontiguousarray(centres[:, order]), names[own]) for centres, own in run
            ]
    centres = centres_of(space, labels, count)
    return np.empty(0, np.int64), [(centres, labels)]


def _from(space: Space, centres: Floats) -> list[Pass]:
    run = [(centres, assign(space, centres)[0])]
    while len(run) < 2 or (len(run) < _MOST_PASSES and not np.array_equal(run[-1][1], run[-2][1])):
        centres = centres_of(space, run[-1][1], centres.shape[1])
        run.append((centres, assign(space, centres)[0]))
    return run


def _one_pass(
    space: Space, this: Pass, before: Ints | None, names: Ints, ask: Ask, *, is_last: bool
) -> Blocks:
    centres, labels = this
    order, placed = np.argsort(names), replace(space, points=centres)
    shown = order[: ask.first(len(order), _MOST_CENTRES)]
    lines = ((names[at], *_centre(space, centres[:, at])) for at in order)
    yield ask.table(("centre", *column_names(space)), lines, len(order), "centre")
    costs = space.take(np.arange(ask.rows(space.rows))).distances(placed)
    rows = (
        (ask.number_of(at), *values_of(space, space.points[:, at]), *own[shown], names[labels[at]])
        for at, own in enumerate(costs)
    )
    yield ask.table(
        ("row", *column_names(space), *(f"cost at {names[at]}" for at in shown), "cluster"), rows, space.rows
    )
    least = assign(space, centres)[1]
    yield Equation("sum of squared errors", added(least), number(least.sum()))
    if is_last:
        yield "" if before is None else "No row changes its cluster, so the centres stay."
        return
    yield (
        ""
        if before is None
        else f"{counted(int((labels != before).sum()), 'row changes', 'rows change')} cluster."
    )
    moved = centres_of(space, labels, len(names))
    for column in np.flatnonzero(space.how.terms != MISMATCH)[:2]:
        for at in shown:
            own = space.points[column, (labels == at) & ~np.isnan(space.points[column])]
            working = f"({series(own, ' + ')}) / {len(own):,}" * bool(len(own))
            yield Equation(
                f"new {named(space.columns[column].name)} of centre {names[at]}",
                working,
                number(moved[column, at]),
            )


def _centre(space: Space, point: Floats) -> list[str]:
    """A centre's values. A mean rank is no level, and stays a number."""
    parts = zip(space.columns[: len(column_names(space))], space.how.terms, point, strict=False)
    return [
        number(value) if column.categorical and kind != MISMATCH else decoded(column, value)
        for column, kind, value in parts
    ]
