"""What a table would look like if one Gaussian cloud lay behind its labels, scales and capped numbers.

Answers that follow one trait pile up at all-no and all-yes, so there is a dip between them though the trait
has none. The simulated rows show how deep a dip that alone can make.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from assay._runtime.arrays import Floats
from assay.distance.scaling import Embedding, inverse, moments

_ROWS, _CELLS, _ROUNDS = 8000, 600_000, 4
# A column is capped if this share of it lies at each end, and coarse if it has at most so many values.
_PILE, _COARSE, _CAPPED_COARSE = 0.03, 12, 30


@dataclass(frozen=True, eq=False)
class _Reading:
    """How a column is read off a standard normal: it passes through `values` at `knots`, or `jumps` there."""

    knots: Floats
    values: Floats
    jumps: bool
    piled: bool = True

    @classmethod
    def of(cls, column: Floats, trait: Floats | None) -> "_Reading":
        """The reading of numbers or, in the order of their mean `trait`, of labels."""
        values, places, counts = np.unique(column, return_inverse=True, return_counts=True)
        if trait is not None:
            order = np.argsort(np.bincount(places, trait) / counts, kind="stable")
            values, counts = values[order], counts[order]
        knots = ndtri(np.cumsum(counts)[:-1] / len(column))
        capped = counts[[0, -1]].min() >= _PILE * len(column)
        if trait is not None or len(values) <= (_CAPPED_COARSE if capped else _COARSE):
            return cls(knots, values, True, len(values) > 1)
        if capped:
            return cls(knots[[0, -1]], values[[0, -1]], False)
        mean, deviation = moments(column[None])
        return cls((values[[0, -1]] - mean) / deviation, values[[0, -1]], False, False)

    def ranks(self, column: Floats) -> Floats:
        """A column as numbers that rise with the normal behind it."""
        if not self.jumps:
            return column
        order = np.argsort(self.values)
        return order[np.searchsorted(self.values[order], column)].astype(np.float64)

    def draw(self, normal: Floats) -> Floats:
        """The `ranks` that normal values stand for."""
        if self.jumps:
            return np.searchsorted(self.knots, normal).astype(np.float64)
        return np.asarray(np.interp(normal, self.knots, self.values))


def hidden_traits(coordinates: Floats, embedding: Embedding) -> dict[int, Floats]:
    """For each column of labels: the blend of other columns that tells most about it, in every row.

    It is the first axis of a correspondence analysis (Hill, 1974), which puts a scale's levels in order.
    """
    marks, traits = ~np.isnan(embedding.levels), {}
    weighted = coordinates * np.where(marks, inverse(np.sqrt(np.abs(embedding.means) / 2)), 1)[:, None]
    for column in np.unique(embedding.sources[marks]).tolist():
        own = embedding.sources == column
        if own.sum() <= 2:
            traits[column] = weighted[own][0]
            continue
        shared = weighted[own] @ weighted.T * ~own
        traits[column] = np.linalg.eigh(shared @ shared.T)[1][:, -1] @ shared @ weighted
    return traits


def one_trait_rows(
    values: Floats, traits: dict[int, Floats], generator: np.random.Generator
) -> Floats | None:
    """Rows of one cloud with the same correlations as `values`, or None if no column can pile up.

    The cloud's own correlations are found by simulation, as polychoric ones would be by integration.
    """
    columns = np.nan_to_num(values)
    readings = [_Reading.of(column, traits.get(position)) for position, column in enumerate(columns)]
    if not any(reading.piled for reading in readings):
        return None
    wanted = _correlations([reading.ranks(one) for reading, one in zip(readings, columns, strict=True)])
    noise = generator.standard_normal((len(values), int(np.clip(_CELLS // len(values), 2000, _ROWS))))
    angles = np.arcsin(wanted)
    for _ in range(_ROUNDS):
        ranks = [
            reading.draw(one)
            for reading, one in zip(readings, _correlated(np.sin(angles), noise), strict=True)
        ]
        # A yes-or-no correlation is nearly linear in the angle, so few rounds are needed.
        angles = np.clip(angles + 1.3 * (wanted - _correlations(ranks)), -np.pi / 2, np.pi / 2)
    pairs = zip(readings, ranks, strict=True)
    return np.array(
        [reading.values[one.astype(np.int64)] if reading.jumps else one for reading, one in pairs]
    )


def _correlations(columns: list[Floats]) -> Floats:
    means, deviations = moments(values := np.array(columns))
    scores = (values - means[:, None]) * inverse(deviations)[:, None]
    correlations = np.clip(scores @ scores.T / scores.shape[1], -1, 1)
    np.fill_diagonal(correlations, 1)
    return np.asarray(correlations)


def _correlated(correlations: Floats, noise: Floats) -> Floats:
    """Standard normals with these correlations, or near them if no such cloud exists."""
    spreads, axes = np.linalg.eigh(correlations)
    # The symmetric root changes smoothly from round to round, where the axes themselves may flip.
    root = axes * np.sqrt(spreads.clip(min=0)) @ axes.T
    return np.asarray(root / np.linalg.norm(root, axis=1, keepdims=True) @ noise)
