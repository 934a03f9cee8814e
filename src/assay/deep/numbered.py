"""Columns such as pixel0 to pixel783, whose names say that they are places in one image or series."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_FEWEST = 3


def numbered(names: Sequence[str]) -> NDArray[Any]:
    """The longest runs of names that differ only in their numbers, as `[run, place, ...]`; maybe none.

    Runs of one length, such as x0 to x99 and y0 to y99, are channels. Names with several numbers, such as
    pixel_3_7, give an axis for each.
    """
    families = defaultdict(list)
    for name in names:
        if _NUMBER.search(name):
            families[_NUMBER.sub("#", name.replace("-", "")).casefold()].append(name)
    longest = max(map(len, families.values()), default=0)
    grids = [_grid(family) for family in families.values() if len(family) == longest >= _FEWEST]
    if not grids:
        return np.empty((0, 0), object)
    return np.stack(grids if len({grid.shape for grid in grids}) == 1 else [grid.ravel() for grid in grids])


def _grid(family: list[str]) -> NDArray[Any]:
    """Names in the order of their numbers, since a file may sort pixel10 before pixel2."""
    places = {tuple(map(float, _NUMBER.findall(name))): name for name in family}
    if len(places) < len(family) or len(set(map(len, places))) > 1:
        return np.array(family, object)
    sides = [count for axis in zip(*places, strict=True) if (count := len(set(axis))) > 1]
    ordered = np.array([places[place] for place in sorted(places)], object)
    return ordered.reshape(sides) if math.prod(sides) == len(family) else ordered
