"""K-means and K-prototypes, pass by pass."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay._runtime.errors import AssayError
from assay._runtime.words import counted
from assay.cluster.labels import renumbered
from assay.cluster.prototypes import assign, centres_of, prototype_space, seed_rows
from assay.distance.encoding import as_table
from assay.distance.formula import MISMATCH, SUM
from assay.distance.space import Space
from assay.report.working.ask import NEEDS_TABLE, Ask, rest
from assay.report.working.blocks import Blocks, Equation, Step, Title
from assay.report.working.numerals import added, averaged, decoded, named, number
from assay.report.working.points import column_names, one_distance, other_columns, rows_in_words, values_of

_FIRST_PASSES, _MOST_PASSES, _MOST_CENTRES = 4, 100, 8
_MOST_STARTS, _CELLS_FOR_STARTS = 50, 1_000_000


class _Pass(NamedTuple):
    """`centres[column, cluster]`, and the nearest of them to each row."""

    centres: Floats
    labels: Ints


def estimator(model: Any, ask: Ask) -> Blocks:
    """The working of a fitted KMeans or KPrototypes."""
    space, labels = getattr(model, "space_", None), getattr(model, "labels_", None)
    if space is None and ask.X is not None:
        space = prototype_space(model._encode(ask.X), model.metric, getattr(model, "gamma", 1.0))
    if space is None or labels is None:
        yield Title("The centres of the clusters")
        yield ask.table(list(map(named, model.prototypes_.columns)), model.prototypes_.rows(), noun="centre")
        yield NEEDS_TABLE if space is None else "The passes can be shown only after a fit in memory."
        return
    if space.rows != len(labels):
        raise AssayError(f"the model was fitted on {counted(len(labels), 'row')}. Pass the same table.")
    remark, start = "", None if ask.start is None else _given_centres(model, ask.start)
    if hasattr(model, "embedding_") and (MISMATCH in space.how.terms or np.isnan(space.points).any()):
        space = Space.of(model.embedding_(space.points).T, "sqeuclidean")
        start = None if start is None else model.embedding_(start)
        remark = "The rows become x0, x1 and so on: scaled numbers, with gaps at the mean, and indicators."
    yield from (
        passes(space, labels, ask, remark)
        if start is None
        else _from_given(space, labels, start, ask, remark)
    )


def _given_centres(model: Any, given: Any) -> Floats:
    centres: Floats = model._encode(as_table(given)).values
    if centres.shape[1] != model.n_clusters or np.isnan(centres).any():
        raise AssayError(f"start needs {counted(model.n_clusters, 'row')} with no gaps, one for each centre.")
    return centres


def _from_given(space: Space, labels: Ints, start: Floats, ask: Ask, remark: str) -> Blocks:
    """Passes from a user's own centres, which need not end where the fit did."""
    run, writer = _from(space, start), _Writer(space, np.arange(start.shape[1]), ask)
    yield from _method(space)
    yield remark
    yield from writer.whole(run)
    if not np.array_equal(renumbered(run[-1].labels), renumbered(labels)):
        cost = number(assign(space, centres_of(space, labels, start.shape[1]))[1].sum())
        yield f"From its own starts, the fit ended in other clusters, at a total cost of {cost}."


def passes(space: Space, labels: Ints, ask: Ask, remark: str = "") -> Blocks:
    """Passes from a start that ends in the given clusters; or else from any, and then the last pass."""
    # A segmentation measures the root of the cost, for its silhouettes.
    space = replace(space, how=space.how._replace(ending=SUM))
    count, firsts = int(labels.max()) + 1, np.unique(labels, return_index=True)[1]
    writer = _Writer(space, np.arange(count) if ask.clusters is None else ask.clusters[firsts], ask)
    seeds, run, arrives = _start(space, labels, count)
    yield from _method(space)
    yield remark
    start = rows_in_words(seeds[np.argsort(writer.names)], ask)
    opening = "The fit keeps the best of several starts, but not their passes."
    if arrives:
        yield f"{opening} These are from the rows {start}, a start that ends in the same clusters."
        yield from writer.whole(run)
    else:
        yield f"{opening} This is a pass from the rows {start}, and then one from the fit's own centres."
        yield from writer.first(run, 1)
        yield Step("The clusters of the fit")
        yield from writer.assigning(_Pass(centres_of(space, labels, count), labels))


def _method(space: Space) -> Blocks:
    has_labels = MISMATCH in space.how.terms
    units = ", in standard deviations of each column" * bool((space.how.scales != 1).any())
    yield Title("K-prototypes" if has_labels else "K-means")
    yield (
        f"A row's cost is its squared distance from a centre{units}"
        + ", and a price for each label that differs" * has_labels
        + ". A pass gives every row to its cheapest centre, and moves each centre to the middle of its rows."
    )


def _start(space: Space, labels: Ints, count: int) -> tuple[Ints, list[_Pass], bool]:
    """The rows of a k-means++ start, its passes, and whether they arrive at `labels`."""
    generator, wanted = np.random.default_rng(0), renumbered(labels)
    for _ in range(min(_MOST_STARTS, _CELLS_FOR_STARTS // (space.points.size * count))):
        seeds = seed_rows(space, count, generator)
        ending = _from(space, space.take(seeds).points)[-1].labels
        if np.array_equal(renumbered(ending), wanted) and ending.max() == count - 1:
            seeds = seeds[ending[np.unique(labels, return_index=True)[1]]]
            # In another order, a tie may go the other way.
            if np.array_equal((run := _from(space, space.take(seeds).points))[-1].labels, labels):
                return seeds, run, True
    seeds = seed_rows(space, count, generator)
    return seeds, _from(space, space.take(seeds).points, 2), False


def _from(space: Space, centres: Floats, most: int = _MOST_PASSES) -> list[_Pass]:
    """Lloyd's passes, until one moves no row."""
    run = [_Pass(centres, assign(space, centres)[0])]
    while len(run) < most and not _has_settled(run):
        centres = centres_of(space, run[-1].labels, centres.shape[1])
        run.append(_Pass(centres, assign(space, centres)[0]))
    return run


def _has_settled(run: list[_Pass]) -> bool:
    return len(run) > 1 and np.array_equal(run[-1].labels, run[-2].labels)


@dataclass(frozen=True, eq=False)
class _Writer:
    """`names` are the numbers by which a user knows the clusters."""

    space: Space
    names: Ints
    ask: Ask

    @property
    def shown(self) -> Ints:
        return np.argsort(self.names)[: self.ask.first(len(self.names), _MOST_CENTRES)]

    def whole(self, run: list[_Pass]) -> Blocks:
        rows = self.space.rows
        shown = self.ask.first(len(run) - 1, _FIRST_PASSES if self.ask.rows(rows) == rows else 1)
        yield from self.first(run, shown)
        yield rest(len(run) - 1 - shown, "pass", "passes")
        yield Step(f"Pass {len(run)}")
        yield from self.assigning(run[-1])
        yield "No row changes its cluster, so the centres stay." * _has_settled(run)

    def first(self, run: list[_Pass], count: int) -> Blocks:
        yield from self._one_cost(run[0].centres)
        yield other_columns(self.space)
        for at in range(count):
            yield Step(f"Pass {at + 1}")
            yield from self.assigning(run[at])
            yield from self.moving(run[at].labels, run[at + 1].centres)

    def _one_cost(self, centres: Floats) -> Blocks:
        space = self.space
        if len(space.columns) > 1 or space.how.scales[0] != 1:
            pair = space.take(np.array([0])), replace(space, points=centres).take(self.shown[:1])
            labels = f"row {self.ask.number_of(0)}", f"centre {self.names.min()}"
            yield from one_distance(*pair, labels, self.ask, "cost")

    def assigning(self, this: _Pass) -> Blocks:
        space, names, ask = self.space, self.names, self.ask
        centres = ((names[at], *self._centre(this.centres[:, at])) for at in np.argsort(names))
        yield ask.table(("centre", *column_names(space)), centres, len(names), "centre")
        costs = space.take(np.arange(ask.rows(space.rows))).distances(replace(space, points=this.centres))
        lines = (
            (ask.number_of(at), *values_of(space, space.points[:, at]), *own, names[this.labels[at]])
            for at, own in enumerate(costs[:, self.shown])
        )
        headings = (f"cost at {name}" for name in names[self.shown])
        yield ask.table(("row", *column_names(space), *headings, "cluster"), lines, space.rows)
        least = assign(space, this.centres)[1]
        yield Equation(
            "total cost" if MISMATCH in space.how.terms else "sum of squared errors",
            added(least),
            number(least.sum()),
        )

    def moving(self, labels: Ints, moved: Floats) -> Blocks:
        space = self.space
        for at in self.shown:
            for column in np.flatnonzero(space.how.terms != MISMATCH)[:2]:
                own = space.points[column, (labels == at) & ~np.isnan(space.points[column])]
                name = f"new {named(space.columns[column].name)} of centre {self.names[at]}"
                yield Equation(name, averaged(own) * bool(len(own)), number(moved[column, at]))

    def _centre(self, point: Floats) -> Iterator[str]:
        """A centre's values. A mean rank is no level, and stays a number."""
        columns = self.space.columns[: len(column_names(self.space))]
        for column, kind, value in zip(columns, self.space.how.terms, point, strict=False):
            yield number(value) if column.categorical and kind != MISMATCH else decoded(column, value)
