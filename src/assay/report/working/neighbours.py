"""The nearest neighbours of one row, and their vote."""

from typing import Any

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay._runtime.recall import listening
from assay.report.working.ask import Ask
from assay.report.working.blocks import Blocks, Equation, Step
from assay.report.working.examples import NEEDS_ROW, one_row, title_for
from assay.report.working.numerals import averaged, named, number, series, term
from assay.report.working.points import (
    column_names,
    metric_of,
    one_distance,
    other_columns,
    shows_values,
    values_of,
)

_WEIGHTS = {"uniform": "", "distance": "1 / distance", "squared": "1 / distance²"}


def neighbours(model: Any, ask: Ask) -> Blocks:
    """The working of a fitted KNN for one row."""
    space, heard = model.space_, []
    given = one_row(model, ask) if ask.X is not None or shows_values(space) else None
    yield title_for("Nearest neighbours", model, ask, given)
    if given is None:
        yield NEEDS_ROW
        return
    with listening(votes=lambda *facts: heard.append(facts)):
        answer = model._answers(given.row)[0]
    query, (points,), (weights,) = next(facts for facts in heard if len(facts[1]))
    distances = query.distances(space)[0]
    order, votes = np.argsort(distances, kind="stable"), np.zeros(space.rows)
    votes[points] = weights
    yield Step("Measure the distance to each training row")
    yield metric_of(space)
    other = order[[np.argmax(distances[order] > 0)]]
    yield from one_distance(query, space.take(other), ("this row", "a neighbour"), ask)
    yield Step(f"Take the nearest {min(model.n_neighbors, int(model.copies_.sum())):,}")
    yield from _nearest(model, distances, order, votes, ask)
    voters = order[votes[order] > 0]
    sums = model.totals_[voters] * votes[voters, None]
    yield from _vote(model, sums, answer) if hasattr(model, "classes_") else _mean(sums, answer)


def _nearest(model: Any, distances: Floats, order: Ints, votes: Floats, ask: Ask) -> Blocks:
    space, has_copies = model.space_, bool(model.copies_.max() > 1)
    if weighing := _WEIGHTS[model.weights]:
        yield f"A row's weight is {weighing}, as a share of the nearest row's. Exact matches take all of it."
    yield "Rows that tie for the last place share it." + " Equal rows are listed once." * has_copies
    lines = (
        (
            *values_of(space, space.points[:, at]),
            *[model.copies_[at]] * has_copies,
            _target(model, at),
            distances[at],
            votes[at] or "",
        )
        for at in order
    )
    names = (*column_names(space), *["rows"] * has_copies, named(model.target_name_), "distance", "weight")
    yield ask.table(names, lines, len(order))
    yield other_columns(space)


def _target(model: Any, point: int) -> str:
    totals = model.totals_[point]
    if not hasattr(model, "classes_"):
        return number(totals[0] / totals[1])
    present = np.flatnonzero(totals)
    return series(
        [named(model.classes_.item(at)) + f" ({number(totals[at])})" * (len(present) > 1) for at in present],
        most=4,
    )


def _vote(model: Any, votes: Floats, chances: Floats) -> Blocks:
    yield Step("Count the votes")
    for at in np.argsort(-chances, kind="stable")[: min(np.count_nonzero(chances), 12)]:
        own = votes[:, at][votes[:, at] > 0]
        yield Equation(
            f"P({named(model.classes_.item(at))})",
            averaged(own, votes.sum()),
            number(chances[at]),
        )
    yield f"The prediction is {named(model.classes_.item(chances.argmax()))}."


def _mean(sums: Floats, answer: float) -> Blocks:
    yield Step("Take their mean")
    terms = [
        term(total) if weight == 1 else f"{number(weight)} × {term(total / weight)}" for total, weight in sums
    ]
    yield Equation("prediction", averaged(terms, sums[:, 1].sum()), number(answer))
