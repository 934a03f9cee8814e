"""What the models that fit on every partition share: a sample to start from, and matrices of bounded size."""

from collections.abc import Iterator

import polars as pl

from assay.data import Column, Matrix
from assay.distance.encoding import encode
from assay.io.partitioned import PartitionedTable

SAMPLE_ROWS = 200_000
_CELLS_AT_ONCE = 4_000_000


def sample_frame(table: PartitionedTable, seed: int = 0) -> pl.DataFrame:
    """A uniform sample, whose columns of labels declare the levels of all rows."""
    frame = table.sample(SAMPLE_ROWS, seed).frame
    labels = {c.name: c.levels for c in table.schema if c.categorical and frame[c.name].dtype == pl.String}
    return pl.DataFrame(
        [
            cells.cast(pl.Enum(map(str, labels[cells.name]))) if cells.name in labels else cells
            for cells in frame
        ]
    )


def matrices(
    frame: pl.DataFrame, columns: tuple[Column, ...], width: int = 0
) -> Iterator[tuple[slice, Matrix]]:
    """A partition's rows in blocks, for work that makes `width` more numbers of each."""
    step = max(1, _CELLS_AT_ONCE // (len(columns) + width))
    for start in range(0, frame.height, step):
        yield slice(start, start + step), encode(frame.slice(start, step), columns)
