"""Edit distances between the distinct texts of a column."""

from typing import Any

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from assay._runtime.arrays import Floats
from assay._runtime.errors import AssayError
from assay._runtime.memory import require_memory
from assay.data import Column, Kind, Matrix
from assay.data.frames import to_frame
from assay.data.kinds import levels_of
from assay.data.parsing import as_text


def text_column(table: Any) -> tuple[Column, Floats]:
    """The distinct texts of a one-column table, exactly as written, and each row's position among them."""
    if isinstance(table, Matrix):
        columns, codes = table.columns, table.values[0]
    else:
        texts = [as_text(values) for values in to_frame(table)]
        columns = tuple(Column(one.name, Kind.NOMINAL, levels=tuple(levels_of(one))) for one in texts)
        codes = columns[0].encode(texts[0])
    if len(columns) != 1 or not columns[0].categorical or np.isnan(codes).any():
        raise AssayError("levenshtein compares one column of text, with no gaps.")
    return columns[0], codes


def edit_distances(left: Column, right: Column) -> Floats:
    """The fewest insertions, deletions and substitutions between each pair of levels."""
    require_memory(
        8.0 * len(left.levels) * len(right.levels),
        f"comparing {len(left.levels):,} by {len(right.levels):,} distinct texts",
        "Use fewer rows.",
    )
    queries, choices = ([str(level) for level in column.levels] for column in (left, right))
    return np.asarray(process.cdist(queries, choices, scorer=Levenshtein.distance, dtype=np.float64))
