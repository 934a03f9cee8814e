"""Rows on a plane, for a chart."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh

from assay._runtime.arrays import Floats, Ints
from assay.data import Kind
from assay.distance.formula import SQUARE, SUM
from assay.distance.space import Space

_ROWS = 1500


@dataclass(frozen=True, eq=False)
class Projection:
    """`places[axis, row]` of some `rows`, with a title for each axis."""

    rows: Ints
    places: Floats
    titles: tuple[str, str]

    @classmethod
    def of(cls, space: Space) -> "Projection":
        """Up to 1,500 rows by classical scaling (Torgerson, 1952), or as they are if they are two numbers."""
        rows = np.sort(np.random.default_rng(0).permutation(space.rows)[:_ROWS])
        some, columns = space.take(rows), space.columns
        numbers = all(column.kind == Kind.NUMERIC for column in columns) and space.whitening is None
        if len(some.points) == len(columns) == 2 and numbers:
            return cls(rows, some.points, (columns[0].name, columns[1].name))
        already_squared = space.how.ending == SUM and (space.how.terms == SQUARE).any()
        squares = some.distances() ** (1 if already_squared else 2)
        products = (squares.mean(axis=0) + squares.mean(axis=1)[:, None] - squares.mean() - squares) / 2
        spreads, axes = eigh(np.pad(products, (0, 1)), subset_by_index=[len(rows) - 1, len(rows)])
        places = (axes[:-1] * np.sqrt(spreads.clip(min=0))).T[::-1]
        return cls(rows, places, ("First principal axis", "Second principal axis"))
