"""Borders that run through the gap between two groups, where the nearest centre would cut one of them."""

from dataclasses import dataclass

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay.cluster.valleys import Cloud, neighbouring
from assay.distance.scaling import Embedding

_CUTS, _HALF_WIDTH, _ROUNDS = np.linspace(0.15, 0.85, 71), 0.06, 3
_BLOCK_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class Border:
    """Rows of two clusters go to the `right` one if they lie past 0 along `line`.

    The `axes` are centred on the border, so that a missing value pulls to neither side.
    """

    left: int
    right: int
    axes: Embedding
    line: Floats

    @classmethod
    def between(cls, cloud: Cloud, labels: Ints, left: int, right: int) -> "Border | None":
        """The border at the emptiest place between two centres, if that is clearly emptier than theirs."""
        start, stop = cloud.centres(labels)[[left, right]]
        rows, line = (labels == left) | (labels == right), stop - start
        # The places are blurred, or the space between two whole numbers would pass for the gap.
        places = np.sort(cloud.project(start, stop)[0][rows])
        size = int((labels == left).sum())
        cuts = np.append(_CUTS, places[size - 1 : size + 1].mean())
        crowds = np.searchsorted(places, cuts + _HALF_WIDTH) - np.searchsorted(places, cuts - _HALF_WIDTH)
        least, now = crowds[:-1].min(), crowds[-1]
        if now - least <= max(now / 2, 2 * np.sqrt(now + least)):
            return None
        emptiest = _CUTS[crowds[:-1] == least]
        return cls(left, right, cloud.embedding.centred(start + emptiest[len(emptiest) // 2] * line), line)

    def redraw(self, values: Floats, labels: Ints) -> None:
        """Move each row of the two clusters to its side."""
        for start in range(0, len(labels), _BLOCK_ROWS):
            own = labels[start : start + _BLOCK_ROWS]
            rows = np.flatnonzero((own == self.left) | (own == self.right))
            along = self.axes.along(self.line, np.take(values, start + rows, axis=1))
            own[rows] = np.where(along > 0, self.right, self.left)


def borders_of(cloud: Cloud, values: Floats, labels: Ints, groups: Ints) -> list[Border]:
    """The borders between `groups` of clusters, in order. Each moves two centres, so may be redrawn."""
    found, labels = [], labels.copy()
    for pair in neighbouring(cloud.centres(labels)):
        for _ in range(_ROUNDS if groups[pair[0]] != groups[pair[1]] else 0):
            if (border := Border.between(cloud, labels, *pair)) is None:
                break
            moved = labels.copy()
            border.redraw(values, moved)
            if np.array_equal(moved, labels) or not np.isin(pair, moved).all():
                break
            found.append(border)
            labels = moved
    return found
