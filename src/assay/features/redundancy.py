"""Columns that others all but restate, and that add nothing about the target."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from assay._runtime.arrays import Floats, Ints, Mask
from assay.data import Kind, Matrix
from assay.features.coded import Coded, part_of
from assay.features.goal import Goal
from assay.features.links import p_values_given
from assay.measures.dependence import column_totals, information_gain, used_shape
from assay.measures.impurity import entropy
from assay.quality.pairs import spread_rows
from assay.splits.counts import cross_table

_RESTATED, _DETERMINED, _HOPELESS = 0.9, 0.95, 0.05
_CHANCE, _ADDS = 0.01, 0.001
_MOST_SOURCES, _MOST_NUMBERS, _MOST_CROSSED = 6, 5000, 150
_CELLS, _FEWEST_ROWS, _CROSSED_ROWS = 4_000_000, 2000, 10_000
_BANDS, _PARTS = 5, 100


class Restated(NamedTuple):
    """The columns that say what one does, and the share of its variance or entropy that they hold."""

    sources: tuple[int, ...]
    share: float


def find_redundant(matrix: Matrix, goal: Goal | None, columns: Ints, fixed: Mask) -> dict[int, Restated]:
    """Those of `columns` that can go, given the rest. Of equals the first stays, as does any `fixed` one."""
    numbers = [at for at in columns if matrix.columns[at].kind != Kind.NOMINAL][:_MOST_NUMBERS]
    found = _weighted_sums(matrix, goal, np.sort(np.array(numbers, np.int64)), fixed)
    rest = [at for at in columns if at not in found][:_MOST_CROSSED]
    return found | _determined(matrix, goal, np.sort(np.array(rest, np.int64)), fixed)


def standardised(matrix: Matrix) -> Floats:
    """`scores[column, row]` with gaps at 0. The outer hundredths are drawn in, lest one wild row decide."""
    scores = np.zeros(matrix.values.shape)
    for score, column, values in zip(scores, matrix.columns, matrix.values, strict=True):
        known = ~np.isnan(values)
        if len(ordered := np.sort(values[known])):
            edge = math.ceil(len(ordered) / 100) if column.continuous and len(ordered) > 10 else 0
            edge *= ordered[edge] < ordered[-1 - edge]
            low, high = ordered[edge], ordered[-1 - edge]
            shares = (values[known].clip(low, high) - low) / ((high - low) or 1.0)
            score[known] = shares - shares.mean()
            score /= math.sqrt(score @ score / len(score)) or 1.0
    return scores


def share_told(table: Floats) -> float:
    """The share of the entropy of a table's columns that its rows tell, less what chance gives."""
    (rows, columns), totals = used_shape(table), column_totals(table)
    chance = (rows - 1) * (columns - 1) / (2 * math.log(2) * totals.sum())
    return max(0.0, information_gain(table) - chance) / (entropy(totals) or 1.0)


def _weighted_sums(matrix: Matrix, goal: Goal | None, columns: Ints, fixed: Mask) -> dict[int, Restated]:
    if len(columns) < 2:
        return {}
    rows = spread_rows(matrix.rows, max(_FEWEST_ROWS, _CELLS // len(columns)))
    scores = standardised(part_of(matrix, columns, rows))
    correlations, stays = scores @ scores.T / len(rows), np.ones(len(columns), bool)
    responses, found = None if goal is None else goal.take(rows).responses(), {}
    for at in np.flatnonzero(~fixed[columns])[::-1]:
        stays[at] = False
        sources, share = _sources(correlations, at, stays, len(rows))
        if sources and not (responses is not None and _adds(scores[at], scores[sources], responses)):
            found[int(columns[at])] = Restated(tuple(columns[sources].tolist()), share)
        else:
            stays[at] = True
    return found


def _sources(correlations: Floats, column: int, allowed: Mask, rows: int) -> tuple[list[int], float]:
    """A few columns whose weighted sum restates one, chosen greedily; none if chance could do as well."""
    left, spare = correlations[column].copy(), correlations.diagonal().copy()
    sources: list[int] = []
    directions, share = np.empty((0, len(left))), 0.0
    while share < _RESTATED:
        gains = allowed * left**2 / spare.clip(1e-9)
        if gains[best := int(gains.argmax())] < _HOPELESS or len(sources) == _MOST_SOURCES:
            return [], share
        direction = (correlations[best] - directions[:, best] @ directions) / math.sqrt(spare[best])
        left, spare = left - direction * direction[column], spare - direction**2
        sources, directions, share = [*sources, best], np.vstack([directions, direction]), share + gains[best]
    log_chance = (rows - len(sources) - 1) / 2 * math.log(max(1 - share, 1e-12))
    surprising = log_chance + (len(sources) + 1) * math.log(len(left)) < math.log(_CHANCE)
    return sources if surprising else [], min(float(share), 1.0)


def _adds(score: Floats, sources: Floats, responses: Floats) -> bool:
    """Whether what the sources leave of a column goes with what they leave of the target."""
    both = np.vstack([score, responses])
    left = both - np.linalg.lstsq(sources.T, both.T)[0].T @ sources
    # What is left of an exact sum comes from drawing in its tails.
    own = left[0] * (np.median(np.abs(left[0] - np.median(left[0]))) > 1e-3 * np.abs(score).mean())
    products = own * left[1:]
    sizes = np.abs(products.sum(axis=1)) / np.sqrt((products**2).sum(axis=1)).clip(1e-12)
    return bool(2 * len(sizes) * ndtr(-sizes.max()) < _ADDS)


def _determined(matrix: Matrix, goal: Goal | None, columns: Ints, fixed: Mask) -> dict[int, Restated]:
    """Labels that follow from another column, as a region does from a town."""
    labels = [at for at, column in enumerate(columns) if matrix.columns[column].categorical]
    if not labels:
        return {}
    rows = spread_rows(matrix.rows, _CROSSED_ROWS)
    coded = Coded.of(part_of(matrix, columns, rows), min(_PARTS, max(2, len(rows) // 20)))
    bands, found = None if goal is None else goal.take(rows).bands(_BANDS), dict[int, Restated]()

    def adds(one: int, given: int) -> bool:
        pair = np.array([[one, given]])
        return bands is not None and bool(p_values_given(coded, coded, bands, pair, 1)[0] < _ADDS)

    for coarse in reversed(labels):
        for fine in range(len(columns)):
            if fine == coarse or columns[fine] in found or columns[coarse] in found:
                continue
            table = cross_table(
                coded.codes[fine], coded.codes[coarse], coded.sizes[fine], coded.sizes[coarse]
            )
            if (share := share_told(table)) >= _DETERMINED and not adds(coarse, fine):
                # If the finer labels tell no more about the target, the coarser are the simpler choice.
                needless = bands is not None and not coded.ordered[fine] and not adds(fine, coarse)
                goes, stays = (
                    (fine, coarse)
                    if needless and share_told(table.T.copy()) < share - 0.05
                    else (coarse, fine)
                )
                if not fixed[columns[goes]]:
                    found[int(columns[goes])] = Restated(
                        (int(columns[stays]),), share if goes == coarse else math.nan
                    )
    return found
