"""DBSCAN's core, border and noise points."""

from typing import Any

import numpy as np

from assay._runtime.arrays import Ints, Mask
from assay._runtime.words import counted
from assay.cluster.labels import NOISE
from assay.report.working.ask import Ask
from assay.report.working.blocks import Blocks, Step, Title
from assay.report.working.numerals import number
from assay.report.working.points import distances_between, rows_in_words


def dbscan(model: Any, ask: Ask) -> Blocks:
    """The working of a fitted DBSCAN."""
    space, labels = model.space_, model.labels_ if ask.clusters is None else ask.clusters
    core = np.isin(np.arange(space.rows), model.core_sample_indices_)
    yield Title("DBSCAN")
    yield from distances_between(space, ask)
    yield Step(f"Count the rows within eps = {number(model.eps_)} of each row, itself included")
    yield (
        f"With at least {model.min_samples:,} it is a core point. Otherwise it is a border point if one of "
        "them is a core point, and noise if none is."
    )
    yield "Eps is the knee of the k-distance curve." * (model.eps is None)

    def line(at: int) -> tuple[Any, ...]:
        distances = space.take(np.array([at])).distances(space)[0]
        distances[at] = 0
        near = np.flatnonzero(distances <= model.eps_)
        kind = "core" if core[at] else "noise" if labels[at] == NOISE else "border"
        return ask.number_of(at), rows_in_words(near, ask), len(near), kind

    yield ask.table(("row", "neighbours", "count", "kind"), map(line, range(space.rows)), space.rows)
    yield from _clusters(labels, core, ask)


def _clusters(labels: Ints, core: Mask, ask: Ask) -> Blocks:
    yield Step("Join core points within eps of each other; a border point goes with its nearest core point")
    names, noise = np.unique(labels[core]), np.flatnonzero(labels == NOISE)
    lines = (
        (name, *(rows_in_words(np.flatnonzero((labels == name) & kind), ask) for kind in (core, ~core)))
        for name in names
    )
    yield ask.table(("cluster", "core", "border"), lines, len(names), "cluster") if len(names) else ""
    borders = len(labels) - len(noise) - int(core.sum())
    yield (
        f"In all: {counted(int(core.sum()), 'core point')}, {counted(borders, 'border point')} and "
        f"{len(noise):,} of noise{f', {rows_in_words(noise, ask)}' * bool(len(noise))}."
    )
