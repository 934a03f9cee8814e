"""The candidate splits of a tree's nodes."""

from typing import Any

import numpy as np

from assay._runtime.arrays import Floats
from assay._runtime.words import counted, listed, short
from assay.predict.tree.growth import CRITERIA
from assay.predict.tree.sums import impurities
from assay.report.working.ask import Ask, rest
from assay.report.working.blocks import Blocks, Equation, Step, Table
from assay.report.working.counts import FORMULAS, IMPURITIES, impurity_of, weighted
from assay.report.working.numerals import named, number, series
from assay.report.working.tree_growth import Candidate, Choice, Cuts, Growth
from assay.splits.scoring import COUNTS, SIZE


def splits(growth: Growth, model: Any, ask: Ask) -> Blocks:
    """The choice at each of the first nodes."""
    writer = _Writer(growth, model.classes_.tolist() if hasattr(model, "classes_") else None, ask)
    yield from writer.rules()
    for choice in growth.choices:
        yield from writer.node(choice)
    yield rest(growth.tried - len(growth.choices), "node")
    yield "" if growth.tried else "The rows are too few or too much alike for any split to be tried."


class _Writer:
    def __init__(self, growth: Growth, classes: list[Any] | None, ask: Ask) -> None:
        self.growth, self.classes, self.ask = growth, classes, ask
        self.criterion, self.by_ratio = CRITERIA[growth.plan.criterion], growth.plan.criterion == "gain_ratio"
        self.impurity = IMPURITIES[self.criterion] if classes else "variance"

    def rules(self) -> Blocks:
        yield Equation(self.impurity, FORMULAS[self.criterion] if self.classes else "Σ (y − mean)² / n")
        yield Equation("gain", f"{self.impurity} of the node − weighted {self.impurity} of its branches")
        yield (
            Equation("gain ratio", "(gain − price) / entropy of the branches' sizes") if self.by_ratio else ""
        )
        figures = [(one.gain, one.net_gain) for choice in self.growth.choices for one in choice.candidates]
        self.is_priced = any(gain != net for gain, net in figures)
        yield "A price is charged for picking one of a column's many cuts or groupings." * self.is_priced
        yield f"Counts are in the order {series(self.classes)}." if self.classes else ""

    def node(self, choice: Choice) -> Blocks:
        where = short(listed(self.growth.path(choice.node)), 200) or "all rows"
        yield Step(f"Split node {choice.node}: {where} ({number(choice.sums[SIZE])} rows)")
        yield self._impurity(choice.sums, "node")
        for one in choice.candidates:
            yield from self._cuts(one, one.cuts, choice.sums) if one.cuts else ()
        if not choice.candidates:
            yield "No column can divide these rows into branches that are large enough, so this is a leaf."
            return
        yield "Each column's best split:"
        yield self._candidates(choice)
        if self.growth.tree.ways[choice.node]:
            yield from self._winner(choice.candidates[0], choice.sums)
        else:
            yield "No split gains enough, or the tree has all its leaves, so this is a leaf."

    def _cuts(self, candidate: Candidate, cuts: Cuts, sums: Floats) -> Blocks:
        sides = [cuts.below, sums - cuts.below]
        values = [impurities(side, self.criterion) for side in sides]
        mixed = sum(side[:, SIZE] * value for side, value in zip(sides, values, strict=True)) / sums[SIZE]
        remarks = np.where(mixed < mixed[cuts.best] - 1e-9, "too few rows on a side", "")
        places = 3 if self.classes and self.growth.is_small else None
        lines = (
            (
                word,
                *(
                    part
                    for side, value in zip(sides, values, strict=True)
                    for part in (self._counts(side[at]), number(value[at], places))
                ),
                number(mixed[at], places),
                "best" if at == cuts.best else str(remarks[at]),
            )
            for at, word in enumerate(cuts.words)
        )
        name = named(candidate.column.name)
        whole = len(cuts.words) == cuts.total
        yield (
            f"The cuts of {name}:"
            if whole
            else f"Of the {cuts.total:,} cuts of {name}, those around the best:"
        )
        yield self.ask.table(("cut", "≤", self.impurity, ">", self.impurity, "weighted", ""), lines)

    def _candidates(self, choice: Choice) -> Table:
        def line(one: Candidate) -> tuple[Any, ...]:
            mixed = one.sums[:, SIZE] @ impurities(one.sums, self.criterion) / choice.sums[SIZE]
            ratio = one.merit if np.isfinite(one.merit) else "gain too low"
            return (
                named(one.column.name),
                short(" | ".join(one.branches[:30]), 44),
                short(" | ".join(map(self._counts, one.sums[:30])), 36),
                mixed,
                round(one.gain, 13),
                *[one.gain - one.net_gain] * self.is_priced,
                *[one.information, ratio] * self.by_ratio,
            )

        names = ("column", "branches", "counts", "weighted", "gain", *["price"] * self.is_priced)
        names += ("sizes", "gain ratio") * self.by_ratio
        return self.ask.table(names, map(line, choice.candidates), choice.total, "column")

    def _winner(self, one: Candidate, sums: Floats) -> Blocks:
        name, values = named(one.column.name), impurities(one.sums, self.criterion)
        measure = "gain ratio, of those that gain at least the mean" if self.by_ratio else "gain"
        yield f"{name} has the highest {measure}{' less price' * (self.is_priced and not self.by_ratio)}, and makes {counted(len(values), 'branch', 'branches')}:"
        for branch, own in list(zip(one.branches, one.sums, strict=True))[: self.ask.rows(len(values))]:
            yield self._impurity(own, short(branch, 40))
        before, mixed = impurities(sums[None], self.criterion)[0], one.sums[:, SIZE] @ values / sums[SIZE]
        yield Equation(f"weighted {self.impurity}", weighted(one.sums[:, SIZE], values), number(mixed))
        yield Equation("gain", f"{number(before)} − {number(mixed)}", number(round(one.gain, 13)))
        if self.by_ratio:
            working = f"({number(one.gain)} − {number(one.gain - one.net_gain)}) / {number(one.information)}"
            yield Equation("gain ratio", working, number(one.merit))

    def _impurity(self, sums: Floats, of: str) -> Equation:
        if self.classes:
            return impurity_of(sums[COUNTS:], self.criterion, of)
        return Equation(f"variance({of})", number(impurities(sums[None], self.criterion)[0]))

    def _counts(self, sums: Floats) -> str:
        return series(sums[COUNTS:].round(9), most=6) if self.classes else number(sums[SIZE])
