"""Protected columns: keeping them out of a model, and the groups of rows that they make."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay._runtime.errors import AssayError
from assay._runtime.words import quoted
from assay.conditions import Condition, Rule
from assay.conditions.condition import spell
from assay.data import Column
from assay.data.names import as_names
from assay.data.notes import option
from assay.quality.profile import Profile
from assay.quality.set_aside import SetAside
from assay.splits.bins import Binning
from assay.splits.tally import Tally

FEWEST_ROWS = 5
_MOST_LABELS, _MOST_NUMBERS, _BANDS = 12, 8, 4


def protected_names(
    profile: Profile, protected: str | Iterable[str], target: str | None, keep: Iterable[str] = ()
) -> list[str]:
    """The columns that a user means, each once, if they can be protected."""
    names = list(dict.fromkeys(map(profile.table.name_of, as_names(protected))))
    kept = set(map(profile.table.name_of, keep))
    for name in names:
        summary = profile.columns[profile.matrix.positions[name]]
        if name == target or name in kept:
            raise AssayError(
                f"{quoted(name)} cannot be both {'kept' if name in kept else 'the target'} and protected."
            )
        if not (summary.column.categorical or summary.column.continuous):
            raise AssayError(
                f"{quoted(name)} differs in most rows, so it makes no groups to compare. Leave it out with "
                f"{option('--ignore', name)}, or give {option('--kind', f'{name}=nominal')}."
            )
    return names


def protected_aside(profile: Profile, names: list[str], spared: set[str]) -> dict[str, SetAside]:
    """The protected columns, and those not `spared` that are one of them under another name."""
    copies = {
        other: SetAside(other, "redundant", f"{quoted(other)} restates {quoted(name)}, which is protected.")
        for name in names
        for found in profile.restatements
        if found.copies and name in found.columns
        for other in found.columns
        if other not in spared
    }
    text = "{} is protected: it only sorts rows into groups to compare."
    return copies | {name: SetAside(name, "ignored", text.format(quoted(name))) for name in names}


@dataclass(frozen=True, eq=False)
class Division:
    """`codes` gives each row's position in `names`. Rows with no value are a group too."""

    column: str
    names: list[str]
    codes: Ints

    @classmethod
    def of(cls, profile: Profile, name: str) -> "Division":
        """A group for each common label, or for each quarter of many numbers or dates."""
        column, values = profile.matrix.columns[profile.matrix.positions[name]], profile.matrix[name]
        known = ~np.isnan(values)
        divide = _bands if column.continuous and len(np.unique(values[known])) > _MOST_NUMBERS else _labels
        names, places = divide(column, values[known])
        codes = np.full(len(values), len(names))
        codes[known] = places
        present, codes = np.unique(codes, return_inverse=True)
        return cls(name, [[*names, "missing"][code] for code in present], codes)


def _labels(column: Column, values: Floats) -> tuple[list[str], Ints]:
    distinct, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    commonest = np.sort(np.argsort(-counts, kind="stable")[:_MOST_LABELS])
    named = commonest[counts[commonest] >= FEWEST_ROWS]
    groups = np.full(len(distinct), len(named))
    groups[named] = np.arange(len(named))
    return [*(spell(column.to_value(code)) for code in distinct[named]), "any other value"], groups[places]


def _bands(column: Column, values: Floats) -> tuple[list[str], Ints]:
    cuts = Binning.of(column, Tally.of(values), _BANDS).cuts

    def words(low: float | None, high: float | None) -> str:
        bounds = [Condition(column, ">", (column.to_value(low),))] if low is not None else []
        bounds += [Condition(column, "<=", (column.to_value(high),))] if high is not None else []
        return Rule(tuple(bounds)).phrases[0][1].removeprefix("is ")

    return [words(*pair) for pair in pairwise([None, *cuts.tolist(), None])], np.searchsorted(cuts, values)
