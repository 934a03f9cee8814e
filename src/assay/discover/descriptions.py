"""A cluster in words, and as a rule."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from assay._runtime.arrays import Floats, Ints, Mask
from assay._runtime.words import counted, figure, listed, percent, printable, short
from assay.conditions import Rule
from assay.conditions.condition import spell
from assay.data import Column, Kind, Matrix
from assay.distance.scaling import moments
from assay.patterns.tabular.catalogue import Catalogue
from assay.splits.bins import Bins

_TRAITS, _NOTABLE, _CONDITIONS, _GAIN = 3, 0.3, 4, 0.01


@dataclass(frozen=True, repr=False)
class Segment:
    """A cluster of `size` rows, a `share` of all. Its `rule` has `selected` rows, `hits` of them its own."""

    number: int
    size: int
    share: float
    traits: tuple[str, ...]
    rule: Rule
    selected: int
    hits: int

    @property
    def text(self) -> str:
        """The size, and what sets the cluster apart."""
        return (
            f"{counted(self.size, 'row')} ({percent(self.share)}): {listed(self.traits) or 'like the whole'}."
        )

    @property
    def fit(self) -> str:
        """How well the rule matches the cluster."""
        others = counted(self.selected - self.hits, "other row")
        return f"selects {percent(self.hits / self.size)} of the cluster and {others}"

    def __repr__(self) -> str:
        return printable(f"{self.number}. {self.text}")

    def to_dict(self) -> dict[str, Any]:
        """The form that JSON holds. `where` selects `rows` rows."""
        return {
            "cluster": self.number,
            "size": self.size,
            "text": self.text,
            "rule": str(self.rule),
            "columns": self.rule.columns,
            "where": self.rule.to_sql(),
            "rows": self.selected,
            "hits": self.hits,
        }


def describe(matrix: Matrix, bins: Bins, numbers: Ints, n_jobs: int | None) -> list[Segment]:
    """The clusters, which are numbered from 1."""
    members = [numbers == number for number in range(1, numbers.max() + 1)]
    catalogue, (means, deviations), segments = (
        Catalogue.of(bins, members, n_jobs, smallest=1),
        moments(matrix.values),
        [],
    )
    for number, (inside, outcome) in enumerate(zip(members, catalogue.outcomes, strict=True), 1):
        rule = _rule(catalogue, int(outcome))
        selected = rule.mask(matrix)
        counts = int(selected.sum()), int((selected & inside).sum())
        traits = _traits(matrix, inside, means, deviations)
        segments.append(Segment(number, int(inside.sum()), float(inside.mean()), traits, rule, *counts))
    return segments


def _rule(catalogue: Catalogue, outcome: int) -> Rule:
    """Up to four conditions, each the one that most raises the F1 score, and each then chosen again."""
    chosen: list[int] = []
    score = 2 * catalogue.sizes[outcome] / (catalogue.sizes[outcome] + catalogue.rows)
    while len(chosen) < _CONDITIONS and len(catalogue):
        condition, better = _best_addition(catalogue, chosen, outcome)
        if better < score + _GAIN:
            break
        chosen.append(condition)
        for _ in range(len(chosen)):
            condition, score = _best_addition(catalogue, chosen[1:], outcome)
            chosen = [*chosen[1:], condition]
    tightest = {
        int(catalogue.family[one]): one for one in sorted(chosen, key=lambda one: -catalogue.sizes[one])
    }
    return catalogue.rule(np.sort(np.array(list(tightest.values()), np.int64)))


def _best_addition(catalogue: Catalogue, chosen: list[int], outcome: int) -> tuple[int, float]:
    rows, hits = catalogue.count(np.array([[*chosen, 0], [*chosen, outcome]]), catalogue.usable)
    scores = 2 * hits / (rows + catalogue.sizes[outcome])
    return int(catalogue.usable[scores.argmax()]), float(scores.max())


def _traits(matrix: Matrix, inside: Mask, means: Floats, deviations: Floats) -> tuple[str, ...]:
    found = []
    for column, values, mean, deviation in zip(matrix.columns, matrix.values, means, deviations, strict=True):
        own = values[inside & ~np.isnan(values)]
        if len(own) and deviation:
            found.append(
                _label(column, own, values) if column.categorical else _amount(column, own, mean, deviation)
            )
    found.sort(key=lambda trait: -trait[0])
    return tuple(
        words
        for rank, (strength, words) in enumerate(found[:_TRAITS])
        if strength >= (_NOTABLE if rank else 1e-9)
    )


def _label(column: Column, own: Floats, values: Floats) -> tuple[float, str]:
    """How many deviations the most raised level is above its usual share, and the words for that."""
    within, overall = (
        np.bincount(codes.astype(np.int64), minlength=len(column.levels)) / len(codes)
        for codes in (own, values[values >= 0])
    )
    level = int((within - overall).argmax())
    strength = (within[level] - overall[level]) / math.sqrt(max(overall[level] * (1 - overall[level]), 0.05))
    name, value = short(column.name, 60), short(spell(column.levels[level]), 60)
    return float(
        strength
    ), f"{name} is {value} in {percent(within[level])} ({percent(overall[level])} overall)"


def _amount(column: Column, own: Floats, mean: float, deviation: float) -> tuple[float, str]:
    dated, level = column.kind == Kind.DATETIME, float(own.mean())
    word = (("early", "late") if dated else ("low", "high"))[int(level > mean)]
    digits = 3 + int(math.log10(max(1, abs(mean) / (10 * deviation))))
    here, overall = (figure(column.to_value(one) if dated else float(one), digits) for one in (level, mean))
    return abs(level - mean) / deviation, f"{word} {short(column.name, 60)} (mean {here}, {overall} overall)"
