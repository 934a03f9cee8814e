"""A cluster in words, and as a rule."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay._runtime.lazy import lazy
from assay._runtime.words import counted, figure, listed, percent, printable, short
from assay.conditions import Rule
from assay.conditions.condition import spell
from assay.data import Column, Kind, Matrix
from assay.data.prose import Prose
from assay.discover.meanings import Theme, texts_of, theme
from assay.distance.scaling import moments
from assay.patterns.tabular.catalogue import Catalogue
from assay.patterns.tabular.words import with_words
from assay.quality.profile import Profile

_TRAITS, _NOTABLE, _CONDITIONS, _GAIN = 3, 0.3, 4, 0.01
_SAMPLE_ROWS = 50_000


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
    themes: tuple[Theme, ...] = ()

    @property
    def examples(self) -> list[str]:
        """The most typical of its embedded texts."""
        return [text for one in self.themes for text in one.examples]

    @property
    def text(self) -> str:
        """The size, and what sets the cluster apart."""
        plain = "no word stands out" if self.themes else "like the whole"
        return f"{counted(self.size, 'row')} ({percent(self.share)}): {listed(self.traits) or plain}."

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
            **(
                {"words": [word for one in self.themes for word in one.words], "examples": self.examples}
                if self.themes
                else {}
            ),
        }


def describe(profile: Profile, matrix: Matrix, numbers: Ints) -> list[Segment]:
    """The clusters, which are numbered from 1. What to say is chosen on a sample, and counted on all rows."""
    rows = _sample(numbers)
    bins = profile.bins.select([profile.matrix.positions[column.name] for column in matrix.columns], rows)
    members = [numbers[rows] == number for number in range(1, numbers.max() + 1)]
    bins, segments = with_words(bins, matrix, rows, members)[0], []
    catalogue = Catalogue.of(bins, members, profile.n_jobs, smallest=1).without_lacking()
    columns = [_Overall(one, matrix[one.name]) for one in matrix.columns if not isinstance(one, Prose)]
    texts = [
        (one, matrix[one.name][rows], one.corpus.vocabulary(matrix[one.name][rows]))
        for one in texts_of(matrix)
    ]
    for number, outcome in enumerate(catalogue.outcomes, 1):
        rule, inside = _rule(catalogue, int(outcome)), numbers == number
        selected, own = rule.mask(matrix), np.flatnonzero(inside)
        counts = int(selected.sum()), int((selected & inside).sum())
        themes = tuple(theme(one, codes, inside[rows], words) for one, codes, words in texts)
        traits = (*(one.trait for one in themes if one.trait), *_traits(columns, own))
        segments.append(Segment(number, len(own), len(own) / len(numbers), traits, rule, *counts, themes))
    return segments


def _sample(numbers: Ints) -> Ints:
    """About 50,000 rows, with one at least of every cluster."""
    if len(numbers) <= _SAMPLE_ROWS:
        return np.arange(len(numbers))
    members = np.zeros(numbers.max() + 2, np.int64)
    members[numbers] = np.arange(len(numbers))
    return np.union1d(np.random.default_rng(0).choice(len(numbers), _SAMPLE_ROWS, replace=False), members)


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


@dataclass(frozen=True, eq=False)
class _Overall:
    """A column over the whole table, to compare a cluster with."""

    column: Column
    values: Floats

    def trait(self, rows: Ints) -> tuple[float, str]:
        """How far some rows differ from the whole, in deviations, and the words for that."""
        own = self.values[rows]
        if not len(own := own[~np.isnan(own)]):
            return 0.0, ""
        if self.column.categorical:
            return _label(self.column, _shares(self.column, own), self._usual)
        return _amount(self.column, own, *self._usual) if self._usual[1] else (0.0, "")

    @lazy
    def _usual(self) -> Floats:
        """The shares of a column's levels, or its mean and deviation."""
        if self.column.categorical:
            return _shares(self.column, self.values[self.values >= 0])
        return np.concatenate(moments(self.values[None]))


def _traits(columns: list[_Overall], rows: Ints) -> tuple[str, ...]:
    some = rows[:: len(rows) // _SAMPLE_ROWS + 1]
    strongest = sorted(columns, key=lambda column: -column.trait(some)[0])[:_TRAITS]
    found = sorted((column.trait(rows) for column in strongest), key=lambda trait: -trait[0])
    return tuple(
        words for rank, (strength, words) in enumerate(found) if strength >= (_NOTABLE if rank else 1e-9)
    )


def _shares(column: Column, codes: Floats) -> Floats:
    return np.bincount(codes.astype(np.int64), minlength=len(column.levels)) / len(codes)


def _label(column: Column, within: Floats, overall: Floats) -> tuple[float, str]:
    """How many deviations the most raised level is above its usual share, and the words for that."""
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
