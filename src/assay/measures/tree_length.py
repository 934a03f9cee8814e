"""The description length of a tree and its errors (Tan, Steinbach, Karpatne and Kumar, 2019, chapter 3)."""

import math
from typing import NamedTuple


class TreeCode(NamedTuple):
    """The bits that name an error's row, an inner node's column and a leaf's class."""

    error: float
    test: float
    leaf: float

    @classmethod
    def of(cls, rows: float, columns: int, classes: int) -> "TreeCode":
        """The code for a table of this shape."""
        return cls(math.log2(rows), math.log2(columns), math.log2(classes))

    def length(self, errors: float, tests: int, leaves: int) -> float:
        """The bits of a tree and its errors."""
        return errors * self.error + tests * self.test + leaves * self.leaf
