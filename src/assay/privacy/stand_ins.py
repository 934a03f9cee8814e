"""The columns from which a protected one can be told, so that a model may use it unseen."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from assay._runtime.arrays import Floats, Ints
from assay._runtime.errors import AssayError
from assay._runtime.words import percent, quoted, score
from assay.conditions import Condition
from assay.data import Kind, Matrix
from assay.measures.dependence import chi_square, used_shape
from assay.privacy.protected import FEWEST_ROWS, Division
from assay.quality.profile import Profile
from assay.splits.bins import MISSING

_LEAST_STRENGTH, _ALPHA = 0.3, 0.01
_MOST_ROWS, _TREE_CELLS, _TREE_ROWS = 200_000, 400_000, 20_000


@dataclass(frozen=True)
class StandIn:
    """`strength` is Cramér's V with the protected column, less what chance gives. `example` shows it."""

    column: str
    strength: float
    example: str

    @property
    def text(self) -> str:
        """The stand-in in a sentence."""
        return f"{quoted(self.column)} (strength {score(self.strength)}): {self.example}."


def find_stand_ins(profile: Profile, division: Division, columns: list[str]) -> list[StandIn]:
    """Those of `columns` that go with the groups strongly, and by more than chance; strongest first."""
    rows, found = profile.sample(_MOST_ROWS), []
    for position in (profile.matrix.positions[name] for name in columns):
        if profile.matrix.columns[position].kind == Kind.TEXT:
            continue
        counts = _counts(_codes(profile, position, rows), division.codes[rows], len(division.names))
        strength, p_value = _strength(counts)
        if strength >= _LEAST_STRENGTH and p_value * len(columns) < _ALPHA:
            example = _example(profile, position, counts, division)
            found.append(StandIn(profile.matrix.columns[position].name, strength, example))
    return sorted(found, key=lambda one: -one.strength)


def _codes(profile: Profile, position: int, rows: Ints) -> Ints:
    """Each row's label or bin, counted from 1; 0 where it has none. Rare labels stay apart."""
    if profile.matrix.columns[position].categorical:
        return np.asarray(np.nan_to_num(profile.matrix.values[position, rows] + 1), np.int64)
    bins = profile.bins.codes[position, rows].astype(np.int64)
    return np.where(bins == MISSING, 0, bins + 1)


def _counts(codes: Ints, groups: Ints, width: int) -> Floats:
    cells = np.bincount(codes * width + groups, minlength=(int(codes.max()) + 1) * width)
    return cells.reshape(-1, width).astype(np.float64)


def _strength(counts: Floats) -> tuple[float, float]:
    """Cramér's V with chi-square's expectation taken off (after Bergsma 2013), and its p-value."""
    shape, statistic = used_shape(counts), chi_square(counts)
    if not (freedom := (shape[0] - 1) * (shape[1] - 1)):
        return 0.0, 1.0
    excess = max(0.0, statistic - freedom) / max(1.0, counts.sum() * (min(shape) - 1) - freedom)
    return math.sqrt(min(1.0, excess)), float(special.chdtrc(freedom, statistic))


def _example(profile: Profile, position: int, counts: Floats, division: Division) -> str:
    """The label, or the side of a cut, whose rows lean most clearly towards one group."""
    column, cuts = profile.matrix.columns[position], profile.bins.binnings[position].cuts
    below = np.cumsum(counts[1:], axis=0)[:-1]
    sides = counts if column.categorical else np.vstack([counts[:1], below, counts[1:].sum(axis=0) - below])
    sizes, overall = sides.sum(axis=1, keepdims=True), counts.sum(axis=0) / counts.sum()
    leaning = (sides - sizes * overall) / np.sqrt(sizes * overall * (1 - overall) + 1e-9)
    leaning[sizes[:, 0] < FEWEST_ROWS] = -np.inf
    side, group = map(int, np.unravel_index(leaning.argmax(), leaning.shape))
    if side == 0:
        condition = Condition(column, "missing")
    elif column.categorical:
        condition = Condition(column, "in", (column.to_value(side - 1),))
    else:
        cut = column.to_value(cuts[(side - 1) % len(below)])
        condition = Condition(column, "<=" if side <= len(below) else ">", (cut,))
    share = sides[side, group] / max(1.0, sizes[side, 0])
    return (
        f"where {condition}, {division.column} is {division.names[group]} in "
        f"{percent(share)} of rows, against {percent(overall[group])} overall"
    )


def told_together(profile: Profile, division: Division, columns: list[str]) -> str:
    """How well a tree tells the groups from all of `columns`, in a sentence. Several weak hints add up."""
    from assay.evaluate import validate
    from assay.predict.tree import DecisionTree

    if not columns or len(division.names) < 2:
        return ""
    rows = profile.sample(min(_TREE_ROWS, max(1000, _TREE_CELLS // len(columns))))
    positions = np.array([profile.matrix.positions[name] for name in columns])
    values = profile.matrix.values[np.ix_(positions, rows)]
    matrix = Matrix(tuple(profile.matrix.columns[position] for position in positions), values)
    try:
        tree = DecisionTree(n_jobs=profile.n_jobs)
        told = validate(tree, matrix, division.codes[rows], cv=3, n_jobs=profile.n_jobs).headline
    except AssayError:
        return ""
    if not told.beats_baseline:
        return f"A tree on all the columns in use tells {division.column} no better than guessing."
    return (
        f"A tree on all the columns in use tells {division.column} with {told.title} {score(told.value)}, "
        f"where guessing gives {score(told.baseline)}."
    )
