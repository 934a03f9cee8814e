"""Measures of class counts: impurity, information gain and chi-square."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from assay._runtime.arrays import Floats
from assay._runtime.errors import AssayError
from assay.measures import dependence, impurity
from assay.report.working.ask import Ask, rest
from assay.report.working.blocks import Blocks, Equation, Step, Table, Title
from assay.report.working.numerals import added, number, series

IMPURITIES = {impurity.GINI: "Gini", impurity.ENTROPY: "entropy", impurity.MISCLASSIFICATION: "error"}
FORMULAS = {
    impurity.GINI: "1 − Σ p²",
    impurity.ENTROPY: "−Σ p log₂ p",
    impurity.MISCLASSIFICATION: "1 − max p",
}
_MOST_CLASSES = 10


def of_classes(measure: Any, ask: Ask) -> Blocks:
    """The working of `entropy`, `gini` or `misclassification` on the counts that were given."""
    counts, criterion = _given(ask, 1, "[48, 12]"), getattr(impurity, measure.__name__.upper())
    yield Title(f"Impurity of the counts {series(counts)}")
    yield impurity_of(counts, criterion)


def of_table(measure: Any, ask: Ask) -> Blocks:
    """The working of `information_gain` or `chi_square` on the table of counts that was given."""
    table = _given(ask, 2, "[[48, 12], [2, 38]]")
    groups, classes = (
        [f"{noun} {at + 1}" for at in range(size)]
        for noun, size in zip(("group", "class"), table.shape, strict=True)
    )
    yield Title("Chi-square" if measure.__name__ == "chi_square" else "Information gain")
    yield counted_table(table, groups, classes, ask)
    yield from (chi_square if measure.__name__ == "chi_square" else gain)(table, groups, classes, ask)


def impurity_of(counts: Floats, criterion: int, of: str = "") -> Equation:
    """The impurity of some counts, in full."""
    size = number(counts.sum())
    shares = [f"{number(count)}/{size}" for count in counts[counts > 0]]
    working = {
        impurity.GINI: "1 − " + series([f"({one})²" for one in shares], " − "),
        impurity.ENTROPY: "−" + series([f"({one}) log₂({one})" for one in shares], " − "),
        impurity.MISCLASSIFICATION: f"1 − {number(counts.max())}/{size}",
    }
    value = impurity.impurity(np.ascontiguousarray(counts), criterion)
    name = f"{IMPURITIES[criterion]}({of})" if of else IMPURITIES[criterion]
    return Equation(name, "" if of else FORMULAS[criterion], working[criterion], number(value))


def weighted(sizes: Floats, values: Sequence[float] | Floats) -> str:
    """A mean of values by the sizes of their groups, as a sum."""
    total = number(sizes.sum())
    return added(
        [f"{number(size)}/{total} × {number(value)}" for size, value in zip(sizes, values, strict=True)]
    )


def counted_table(table: Floats, groups: Sequence[str], classes: Sequence[str], ask: Ask) -> Table:
    """A contingency table with its margins."""
    shown = table[:, :_MOST_CLASSES]
    lines = [*zip(groups, *shown.T, table.sum(axis=1), strict=True), ("all", *shown.sum(axis=0), table.sum())]
    return ask.table(("", *classes[:_MOST_CLASSES], "all"), lines)


def gain(table: Floats, groups: Sequence[str], classes: Sequence[str], ask: Ask) -> Blocks:
    """The entropy before and after a division into groups."""
    totals, sizes = table.sum(axis=0), table.sum(axis=1)
    before, gained = impurity.entropy(totals), dependence.information_gain(table)
    yield Step("Entropy, before and after the group is known")
    yield impurity_of(totals, impurity.ENTROPY)
    used = np.flatnonzero(sizes)
    yield from (impurity_of(table[at], impurity.ENTROPY, groups[at]) for at in used[: ask.rows(len(used))])
    yield rest(len(used) - ask.rows(len(used)), "group")
    after, spread = round(before - gained, 14), impurity.entropy(sizes)
    yield Equation(
        "conditional entropy", weighted(sizes[used], list(map(impurity.entropy, table[used]))), number(after)
    )
    yield Equation("gain", f"{number(before)} − {number(after)}", number(round(gained, 14)))
    if spread:
        working = f"{number(gained)} / {number(spread)}"
        yield Equation("gain ratio", "gain / entropy of the groups' sizes", working, number(gained / spread))


def chi_square(table: Floats, groups: Sequence[str], classes: Sequence[str], ask: Ask) -> Blocks:
    """Each cell's expected count, and what it adds to Pearson's statistic."""
    from scipy.special import chdtrc

    across, down, size = table.sum(axis=1), table.sum(axis=0), table.sum()
    expected = np.outer(across, down) / size
    used = expected > 0
    parts = (table - expected)[used] ** 2 / expected[used]
    yield Step("Chi-square, with no continuity correction")
    yield Equation("expected count E", "row total × column total / n")
    lines = (
        (
            groups[at],
            classes[to],
            table[at, to],
            f"{number(across[at])} × {number(down[to])} / {number(size)}",
            expected[at, to],
            part,
        )
        for (at, to), part in zip(np.argwhere(used), parts, strict=True)
    )
    yield ask.table(("group", "class", "O", "working", "E", "(O − E)² / E"), lines, len(parts), "cell")
    statistic, (rows, columns) = dependence.chi_square(table), dependence.used_shape(table)
    yield Equation("χ²", "Σ (O − E)² / E", added(parts), number(statistic))
    yield Equation(
        "degrees of freedom", f"({rows} − 1) × ({columns} − 1)", number(freedom := (rows - 1) * (columns - 1))
    )
    yield Equation("p-value of this table", number(chdtrc(freedom, statistic))) if freedom else ""


def _given(ask: Ask, dimensions: int, example: str) -> Floats:
    try:
        counts = np.array(ask.X, np.float64, order="C")
    except (TypeError, ValueError):
        counts = np.empty(0)
    if counts.ndim != dimensions or not (np.isfinite(counts) & (counts >= 0)).all() or not counts.any():
        raise AssayError(f"give the measure and its counts, as in show_work(measure, {example}).")
    return counts
