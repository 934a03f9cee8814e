"""Sets as rows: a yes-or-no column for each item, and a last one that counts the items with none."""

from collections.abc import Set
from typing import Any

import numpy as np

from assay._runtime.errors import AssayError
from assay._runtime.memory import require_memory
from assay.data import Column, Kind, Matrix

_OTHERS = Column("other items", Kind.NUMERIC, levels=("counts the items that no fitted set has",))


def holds_sets(rows: Any) -> bool:
    """Whether `rows` is a list, an array or a pandas series of sets."""
    flat = isinstance(rows, list | tuple) or (getattr(rows, "ndim", 0) == 1 and rows.dtype == object)
    return flat and len(rows) > 0 and all(isinstance(row, Set) for row in rows)


def are_items(columns: tuple[Column, ...]) -> bool:
    """Whether these are the columns of a `set_matrix`."""
    return bool(columns) and columns[-1] == _OTHERS


def set_matrix(sets: Any, columns: tuple[Column, ...] | None = None) -> Matrix:
    """The matrix of some sets, on their own items or on fitted `columns`, whose levels are items."""
    if isinstance(sets, Matrix):
        return sets
    if not holds_sets(sets):
        raise AssayError("the fitted rows were sets, so these must be a list of sets too.")
    if columns is None:
        # Sorting keeps the order of sums, and so their last digits, the same in every process.
        items = sorted({item for members in sets for item in members}, key=repr)
        columns = (*(Column(str(item), Kind.NUMERIC, levels=(item,)) for item in items), _OTHERS)
    require_memory(25.0 * len(sets) * len(columns), "a column for each item of the sets", "Use fewer sets.")
    places = {column.levels[0]: place for place, column in enumerate(columns[:-1])}
    values = np.zeros((len(columns), len(sets)))
    for row, members in enumerate(sets):
        known = [places[item] for item in members if item in places]
        values[known, row], values[-1, row] = 1, len(members) - len(known)
    return Matrix(columns, values)
