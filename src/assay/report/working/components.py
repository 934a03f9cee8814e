"""Principal components, from the covariance matrix to the choice of how many to keep."""

from numbers import Integral, Real
from typing import Any

import numpy as np

from assay._runtime.arrays import Floats
from assay._runtime.recall import recalled
from assay._runtime.words import counted
from assay.data import Matrix
from assay.features.pca import by_elbow, by_kaiser, by_variance
from assay.report.working.ask import NEEDS_TABLE, Ask, rest
from assay.report.working.blocks import Blocks, Equation, Step, Title
from assay.report.working.numerals import added, named, number, products, share

_MOST_INPUTS = 8


def components(model: Any, ask: Ask) -> Blocks:
    """The working of a fitted PCA."""
    matrix = recalled(model) if ask.X is None else model._encode(ask.X)
    names, kept = list(map(named, model.inputs_.dense.names)), model.names_out_[:_MOST_INPUTS]
    yield Title("Principal components")
    yield from _centring(model, names, ask)
    yield from _covariance(model, matrix, names[: ask.first(len(names), _MOST_INPUTS)], ask)
    yield from _eigenvalues(model, ask)
    yield from _choice(model, matrix)
    yield Step("Take the eigenvectors of those that are kept")
    vectors = zip(names, *model.components_[: len(kept)].round(12), strict=True)
    yield ask.table(("input", *kept), vectors, len(names), "input")
    yield rest(model.n_components_ - len(kept), "component")
    yield "Each has length 1. With all its signs reversed, it is the same component."
    if matrix is not None:
        yield from _projection(model, matrix, ask)


def _centring(model: Any, names: list[str], ask: Ask) -> Blocks:
    means, deviations = (
        model.inputs_.restored(model.mean_),
        model.inputs_.dense.scales / model.inputs_.weights,
    )
    means = np.where(np.abs(means) > 1e-14 * deviations * np.sqrt(model.total_variance_), means, 0)
    if model.standardize:
        yield Step("Standardise each input: z = (x − mean) / deviation")
        yield ask.table(
            ("input", "mean", "deviation"), zip(names, means, deviations, strict=True), noun="input"
        )
    else:
        yield Step("Centre each input: z = x − mean")
        yield ask.table(("input", "mean"), zip(names, means, strict=True), noun="input")


def _covariance(model: Any, matrix: Matrix | None, names: list[str], ask: Ask) -> Blocks:
    yield Step(f"Form the {'correlation' if model.standardize else 'covariance'} matrix")
    if matrix is None or matrix.rows < 2:
        yield NEEDS_TABLE
        return
    blocks = model.inputs_.blocks(matrix)
    centred = np.vstack([block[:, : len(names)] - model.mean_[: len(names)] for block in blocks])
    divisor, other = matrix.rows - (not model.standardize), min(1, len(names) - 1)
    table = centred.T @ centred / divisor
    table[np.abs(table) < 1e-14 * np.abs(table).max()] = 0
    lines = ((ask.number_of(at), *_tidied(row)) for at, row in enumerate(centred))
    yield ask.table(("row", *(f"z of {name}" for name in names)), lines, matrix.rows)
    yield Equation(
        f"C({names[0]}, {names[other]})",
        f"Σ z₁ × z₂ / {'n' if model.standardize else '(n − 1)'}",
        f"({added(centred[:, 0] * centred[:, other])}) / {divisor:,}",
        number(table[0, other]),
    )
    yield ask.table(("C", *names), zip(names, *table, strict=True))
    yield rest(len(model.mean_) - len(names), "input")


def _eigenvalues(model: Any, ask: Ask) -> Blocks:
    values, total = _tidied(model.eigenvalues_), model.total_variance_
    yield Step("Solve det(C − λI) = 0 for the eigenvalues λ, the variances of the components")
    yield Equation("total variance", "the sum of the diagonal of C", number(total))
    lines = (
        (
            f"PC{at}",
            value,
            f"{number(value)} / {number(total)}",
            share(value / (total or 1)),
            share(sum_ / (total or 1)),
        )
        for at, (value, sum_) in enumerate(zip(values, np.cumsum(values), strict=True), 1)
    )
    yield ask.table(("component", "λ", "working", "share", "cumulative"), lines, len(values), "component")


def _choice(model: Any, matrix: Matrix | None) -> Blocks:
    values, wanted, total = model.eigenvalues_, model.n_components, model.total_variance_ or 1.0
    yield Step("Choose how many to keep")
    if np.isclose(values.sum(), total):
        goal = float(wanted) if isinstance(wanted, Real) and not isinstance(wanted, Integral) else 0.9
        # An input that never varies has no part in any component.
        average = model.average_variance(
            np.abs(model._loadings()).max(axis=0) if matrix is None else _spreads(model, matrix)
        )
        rules = {
            f"{share(goal)} of the variance": by_variance(values, goal),
            f"Kaiser: λ above the average column's variance, {number(average)}": by_kaiser(values, average),
            "the elbow of the scree plot": by_elbow(values),
        }
        lines = [(rule, count, share(values[:count].sum() / total)) for rule, count in rules.items()]
        yield Ask().table(("rule", "keeps", "holding"), lines)
    held = share(model.explained_variance_ratio_.sum())
    yield f"This fit keeps {counted(model.n_components_, 'component')}, holding {held} of the variance."


def _spreads(model: Any, matrix: Matrix) -> Floats:
    ends = [end for block in model.inputs_.blocks(matrix) for end in (block.min(axis=0), block.max(axis=0))]
    return np.asarray(np.ptp(ends, axis=0))


def _projection(model: Any, matrix: Matrix, ask: Ask) -> Blocks:
    numbers = model.inputs_(matrix.take(np.arange(ask.rows(matrix.rows))))
    scores, kept = model._reduce(numbers), model.names_out_[:_MOST_INPUTS]
    yield Step("Project each row on them")
    total = added(products(model.components_[0], _tidied(numbers[0] - model.mean_)))
    working = f"({total}) / {number(model._spreads()[0])}" if model.whiten else total
    yield Equation(f"PC1 of row {ask.number_of(0)}", working, number(scores[0, 0]))
    lines = ((ask.number_of(at), *row[: len(kept)]) for at, row in enumerate(_tidied(scores)))
    yield ask.table(("row", *kept), lines, matrix.rows)


def _tidied(values: Floats) -> Floats:
    """The values, with 0 for those that are rounding error beside the largest."""
    return np.where(np.abs(values) > 1e-13 * np.abs(values).max(), values, 0.0)
