"""Naive Bayes for one row."""

from typing import Any

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay.data import Matrix
from assay.predict.bayes.likelihoods import Counts, Moments, Smoothing
from assay.report.working.ask import Ask, rest
from assay.report.working.blocks import Blocks, Equation, Step
from assay.report.working.examples import NEEDS_ROW, one_row, title_for
from assay.report.working.numerals import added, dates_in, decoded, named, number, operand, series, term

_MOST_CLASSES, _MOST_COLUMNS = 6, 8
# The model keeps a zero just above 0, so that it has a logarithm.
_ZERO = 1e-290


def bayes(model: Any, ask: Ask) -> Blocks:
    """Priors, likelihoods and their product, for the likeliest classes."""
    given, names = one_row(model, ask), list(map(named, model.classes_.tolist()))
    row = model._encode(given.row) if given else None
    order = np.argsort(-(model.predict_proba(row)[0] if row else model.class_count_), kind="stable")
    shown = np.sort(order[: ask.first(len(order), _MOST_CLASSES)])
    yield title_for("Naive Bayes", model, ask, given)
    yield Step("Take each class's share of the rows as its prior")
    for at in shown:
        working = f"{number(model.class_count_[at])} / {number(model.class_count_.sum())}"
        yield Equation(f"P({names[at]})", working, number(model.class_prior_[at]))
    yield rest(len(names) - len(shown), "class", "classes")
    if row is None:
        yield NEEDS_ROW
        return
    logs = np.zeros((len(model.likelihoods_), 1, len(names)))
    for one, scores in zip(model.likelihoods_, logs, strict=True):
        one.add_evidence(row[one.column.name], model._smoothing, scores)
    yield from _likelihoods(model, row, np.exp(logs[:, 0]), names, shown, ask)
    yield from _posteriors(model, row, np.exp(logs[:, 0]), names, shown)


def _likelihoods(model: Any, row: Matrix, values: Floats, names: list[str], shown: Ints, ask: Ask) -> Blocks:
    count, smoothing = ask.first(len(values), _MOST_COLUMNS), model._smoothing
    yield Step("Find the likelihood of each of the row's values in each class")
    if any(isinstance(one, Counts) for one in model.likelihoods_[:count]):
        laplace = "(count + α) / (rows + α × levels)" if smoothing.alpha else "count / rows"
        yield Equation("P(value | class)", laplace if smoothing.m is None else "(count + m × p) / (rows + m)")
    if any(isinstance(one, Moments) for one in model.likelihoods_[:count]):
        yield Equation("variance", "Σ (x − mean)² / (n − 1)")
        yield Equation("density", "exp(−(x − mean)² / (2 × variance)) / √(2π × variance)")
    for one, own in zip(model.likelihoods_[:count], values, strict=False):
        value = row[one.column.name][0]
        opening = (
            f"{named(one.column.name)} is {'missing' if np.isnan(value) else decoded(one.column, value)}"
        )
        explain = _density if isinstance(one, Moments) else _frequency
        yield from explain(one, value, opening, {at: (names[at], own[at]) for at in shown}, smoothing)
    yield rest(len(values) - count, "column")


def _frequency(
    one: Any, value: float, opening: str, classes: dict[int, tuple[str, float]], smoothing: Smoothing
) -> Blocks:
    level = value if one.cuts is None or np.isnan(value) else np.searchsorted(one.cuts, value)
    if level not in one.seen:
        yield f"{opening}. A gap, or a value that no training row had, is no evidence."
        return
    yield f"{opening}{'' if one.cuts is None else f', which is {one.name(int(level))}'}:"
    counts, totals = one.counts[int(level)], one.counts.sum(axis=0)
    for at, (name, likelihood) in classes.items():
        count, rows, alpha = number(counts[at]), number(totals[at]), number(smoothing.alpha)
        if smoothing.m is not None:
            m, p = number(smoothing.m), number(counts.sum() / totals.sum())
            working = f"({count} + {m} × {p}) / ({rows} + {m})"
        else:
            working = (
                f"({count} + {alpha}) / ({rows} + {alpha} × {len(one.seen)})"
                if smoothing.alpha
                else f"{count} / {rows}"
            )
        yield Equation(f"P({named(one.name(int(level)))} | {name})", working, _chance(likelihood))


def _density(
    one: Any, value: float, opening: str, classes: dict[int, tuple[str, float]], _: Smoothing
) -> Blocks:
    means, deviations = one.normals()
    if np.isnan(value) or not deviations.all():
        yield f"{opening}. A gap, or a column that never varied, is no evidence."
        return

    def line(at: int) -> tuple[Any, ...]:
        (name, density), variance = classes[at], deviations[at] ** 2
        power = f"−({term(value)} − {term(means[at])})² / {number(2 * variance)}"
        figures = one.sizes[at], means[at], one.squares[at] * np.square(one.unit), variance
        return name, *figures, f"exp({power}) / √(2π × {number(variance)})", density * (density > _ZERO)

    yield f"{opening}:"
    yield dates_in([one.column])
    names = ("class", "n", "mean", "Σ (x − mean)²", "variance", "working", "density")
    yield Ask(most=len(classes)).table(names, map(line, classes))
    if not one.squares[list(classes)].all():
        yield "A class with no spread of its own gets 1 / (n + 1) of the column's variance."


def _posteriors(model: Any, row: Matrix, values: Floats, names: list[str], shown: Ints) -> Blocks:
    logs, chances = model.predict_joint_log_proba(row)[0], model.predict_proba(row)[0]
    scores, in_range = np.exp(logs), abs(logs.max()) < 600
    yield Step("Multiply each prior by its likelihoods")
    for at in shown:
        factors = series(list(map(_chance, [model.class_prior_[at], *values[:, at]])), " × ")
        yield Equation(
            f"score({names[at]})", factors, _chance(scores[at]) if in_range else f"exp({number(logs[at])})"
        )
    yield Step("Divide by the sum of the scores")
    yield Equation("sum", added(list(map(_chance, scores))), _chance(scores.sum())) if in_range else ""
    for at in shown:
        yield Equation(
            f"P({names[at]} | row)",
            f"{_chance(scores[at])} / {_chance(scores.sum())}" * int(in_range),
            _chance(chances[at]),
        )
    yield f"The prediction is {names[chances.argmax()]}."


def _chance(value: float) -> str:
    return operand(value if value > _ZERO else 0)
