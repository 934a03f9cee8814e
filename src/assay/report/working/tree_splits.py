"""The candidate splits of a tree's nodes."""

from typing import Any

import numpy as np

from assay._runtime.arrays import Floats
from assay._runtime.words import counted, listed, short
from assay.predict.tree.growth import CRITERIA
from assay.predict.tree.sums import impurities
from assay.report.working.ask import Ask, rest
from assay.report.working.blocks import Blocks, Equation, Step
from assay.report.working.counts import FORMULAS, IMPURITIES, impurity_of, weighted
from assay.report.working.numerals import named, number, series, term
from assay.report.working.tree_growth import Candidate, Choice, Cuts, Growth
from assay.splits.scoring import COUNTS, SIZE


def splits(growth: Growth, model: Any, ask: Ask) -> Blocks:
    """The choice at each of the first nodes."""
    writer = _Writer(growth, model.classes_.tolist() if hasattr(model, "classes_") else None, ask)
    yield from writer.method()
    for choice in growth.choices:
        yield from writer.node(choice)
    yield rest(growth.tried - len(growth.choices), "node")
    if not growth.tried:
        yield "The rows are too few or too much alike for any split to be tried."


class _Writer:
    """A tree for numbers has no `classes`."""

    def __init__(self, growth: Growth, classes: list[Any] | None, ask: Ask) -> None:
        self.growth, self.classes, self.ask = growth, classes, ask
        self.criterion, self.by_ratio = CRITERIA[growth.plan.criterion], growth.plan.criterion == "gain_ratio"
        self.impurity = IMPURITIES[self.criterion] if classes else "variance"
        self.is_priced = any(one.price for choice in growth.choices for one in choice.candidates)

    def method(self) -> Blocks:
        yield Equation(self.impurity, FORMULAS[self.criterion] if self.classes else "Σ (y − mean)² / n")
        yield Equation("gain", f"{self.impurity} of the node − weighted {self.impurity} of its branches")
        if self.by_ratio:
            yield Equation("split info", "the entropy of the branches' sizes")
            yield Equation("gain ratio", f"{'(gain − price)' if self.is_priced else 'gain'} / split info")
        sentences = [
            "Picking one of a column's many cuts or groupings has a price: what chance alone would gain."
            * self.is_priced,
            "A split must gain at least the mean of those that gain, or in a large node enough to be sure."
            * self.by_ratio,
            f"Counts are in the order {series(self.classes, most=6)}." if self.classes else "",
        ]
        yield " ".join(filter(None, sentences))

    def node(self, choice: Choice) -> Blocks:
        where = short(listed(self.growth.path(choice.node)), 200) or "all rows"
        yield Step(f"Split node {choice.node}: {where} ({number(choice.sums[SIZE])} rows)")
        yield self._impurity(choice.sums, "node")
        if not choice.candidates:
            yield "No column can divide these rows into branches that are large enough, so this is a leaf."
            return
        for one in choice.candidates:
            yield from self._cuts(one, one.cuts, choice.sums) if one.cuts else ()
        yield "Each column's best split:"
        names = ("column", "branches", "counts", "weighted", "gain", *["price"] * self.is_priced)
        names += ("split info", "gain ratio") * self.by_ratio
        yield self.ask.table(names, map(self._candidate, choice.candidates), choice.total, "column")
        if self.growth.tree.ways[choice.node]:
            yield from self._winner(choice.candidates[0], choice.sums)
        else:
            yield "No split gains enough, or the tree has all its leaves, so this is a leaf."

    def _cuts(self, one: Candidate, cuts: Cuts, sums: Floats) -> Blocks:
        halves = np.stack([cuts.below, sums - cuts.below], axis=1)
        places, best = 3 if self.classes and self.growth.is_small else None, self._mixed(halves[cuts.best])

        def line(at: int) -> tuple[str, ...]:
            below, above = (number(value, places) for value in impurities(halves[at], self.criterion))
            left, right = map(self._counts, halves[at])
            mixed = self._mixed(halves[at])
            remark = "best" if at == cuts.best else "too few rows on a side" * (mixed < best * (1 - 1e-9))
            return cuts.words[at], left, below, right, above, number(mixed, places), remark

        name = named(one.column.name) + f", with its gaps {cuts.gaps}" * bool(cuts.gaps)
        if len(halves) == cuts.total:
            yield f"The cuts of {name}:"
        else:
            yield f"Of the {cuts.total:,} cuts of {name}, those around the best:"
        names = ("cut", "below", self.impurity, "above", self.impurity, "weighted", "")
        yield self.ask.table(names, map(line, range(len(halves))))

    def _candidate(self, one: Candidate) -> tuple[Any, ...]:
        branches = short(" | ".join(one.branches[:30]), 44)
        counts = short(" | ".join(map(self._counts, one.sums[:30])), 36)
        figures = [self._mixed(one.sums), one.gain, *[one.price] * self.is_priced]
        ratio = [one.information, one.merit if np.isfinite(one.merit) else "too little gain"]
        return named(one.column.name), branches, counts, *figures, *ratio * self.by_ratio

    def _winner(self, one: Candidate, sums: Floats) -> Blocks:
        values, mixed = impurities(one.sums, self.criterion), number(self._mixed(one.sums))
        yield f"{named(one.column.name)} wins, and makes {counted(len(values), 'branch', 'branches')}:"
        for at in range(self.ask.rows(len(values))):
            yield self._impurity(one.sums[at], short(one.branches[at], 40))
        yield Equation(f"weighted {self.impurity}", weighted(one.sums[:, SIZE], values), mixed)
        yield Equation("gain", f"{number(self._mixed(sums[None]))} − {mixed}", number(one.gain))
        if self.by_ratio:
            net = f"({term(one.gain)} − {term(one.price)})" if one.price else term(one.gain)
            yield Equation("gain ratio", f"{net} / {number(one.information)}", number(one.merit))

    def _mixed(self, branches: Floats) -> float:
        """The weighted impurity of some branches, from their sums."""
        return float(np.average(impurities(branches, self.criterion), weights=branches[:, SIZE]))

    def _impurity(self, sums: Floats, of: str) -> Equation:
        if self.classes:
            return impurity_of(sums[COUNTS:], self.criterion, of)
        return Equation(f"variance({of})", number(self._mixed(sums[None])))

    def _counts(self, sums: Floats) -> str:
        return series(sums[COUNTS:].round(9), most=6) if self.classes else number(sums[SIZE])
