"""Time zones, which `to_frame` turns into UTC, for the callers that need the local day and hour."""

from contextlib import suppress
from typing import Any

import polars as pl


def with_zones(frame: pl.DataFrame, given: Any) -> pl.DataFrame:
    """The frame that was made from the pandas table `given`, with its time zones back."""
    if not hasattr(given, "iloc") or given.shape[1:] != (frame.width,):
        return frame
    for name, dtype in zip(frame.columns, given.dtypes, strict=True):
        if zone := getattr(dtype, "tz", None):
            # Polars knows zones by name, so a bare offset stays in UTC.
            with suppress(pl.exceptions.PolarsError):
                frame = frame.with_columns(frame[name].dt.convert_time_zone(str(zone)))
    return frame


def local(values: pl.Series) -> pl.Series:
    """Moments as their own zone's clocks show them. Any other column is left as it is."""
    return values.dt.replace_time_zone(None) if getattr(values.dtype, "time_zone", None) else values
