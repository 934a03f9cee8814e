"""Many columns of floats as one array, since in a wide table each call to Polars or NumPy counts."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats
from assay.data.column import Column, Kind
from assay.data.parsing import Parsing

_CELLS = 2**17


@lru_cache(maxsize=2)
def array_columns(width: int) -> tuple[Column, ...]:
    """The columns of an array of floats. Each fold of a validation asks for the same ones."""
    parsing = Parsing("float")
    return tuple(Column(f"x{at}", Kind.NUMERIC, "", (), parsing) for at in range(width))


def from_columns(names: Sequence[str], block: Floats) -> pl.DataFrame:
    """The frame of `block[column, row]`, in which NaN is a gap."""
    floats = np.ascontiguousarray(block, np.float64)
    return pl.DataFrame([pl.Series(*pair, nan_to_null=True) for pair in zip(names, floats, strict=True)])


def in_blocks(columns: Sequence[pl.Series]) -> Iterator[tuple[slice, Floats]]:
    """Columns of floats, as many at a time as fit the cache: their positions, and `block[column, row]`."""
    size = max(1, _CELLS // max(len(columns[0]), 1)) if columns else 1
    for start in range(0, len(columns), size):
        some = slice(start, start + size)
        yield some, pl.DataFrame(columns[some]).to_numpy(order="fortran").T
