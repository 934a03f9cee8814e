"""A later table's columns, matched to the names that were learned."""

from collections.abc import Sequence

import polars as pl


def with_names(frame: pl.DataFrame, names: Sequence[str]) -> pl.DataFrame:
    """`frame` with each name that differs from an absent one only in case or outer spaces spelled as that."""
    absent = {name.strip().casefold(): name for name in sorted(set(names) - set(frame.columns))}
    if not absent:
        return frame
    known = set(names)
    return pl.DataFrame(
        [
            values
            if values.name in known
            else values.alias(absent.pop(values.name.strip().casefold(), values.name))
            for values in frame
        ]
    )
