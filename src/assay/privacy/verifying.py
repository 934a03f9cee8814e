"""The check of a guarantee on a table, or on the bytes of a file. It shares no code with the partitioning."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from assay._runtime.errors import AssayError
from assay.io.options import ReadOptions
from assay.io.reader import open_raw
from assay.io.text import Location, suffix_of

_SEPARATORS = {".csv": ",", ".tsv": "\t"}


@dataclass(frozen=True)
class Guarantee:
    """Rows that agree in the columns at `quasi` are `k` or more, with `l` values in each of `sensitive`."""

    quasi: list[int]
    sensitive: list[int]
    k: int
    l: int  # noqa: E741

    def check(self, frame: pl.DataFrame) -> tuple[int, int | None, int]:
        """A table's own k, l and number of groups. It is an error if they fall short."""
        keys = [frame.to_series(place).alias(f"quasi {place}") for place in self.quasi]
        secrets = [_folded(frame.to_series(place)).alias(f"secret {place}") for place in self.sensitive]
        groups = (
            pl.DataFrame([*keys, *secrets])
            .group_by(key.name for key in keys)
            .agg(pl.len(), *(pl.col(one.name).drop_nulls().n_unique() for one in secrets))
        )
        k, diverse = (
            min(groups["len"], default=0),
            min((min(groups[one.name], default=0) for one in secrets), default=None),
        )
        if k < self.k or (diverse is not None and diverse < self.l):
            reached = f"k = {k}" + f" and l = {diverse}" * bool(secrets)
            raise AssayError(f"the result has only {reached}, so nothing was written. Try another format.")
        return k, diverse, groups.height

    def check_file(self, scratch: Path, path: Location, width: int) -> None:
        """The same check on what a recipient would read from the scratch file that is to become `path`."""
        if separator := _SEPARATORS.get(suffix_of(path)):
            frame = pl.read_csv(scratch.read_bytes(), separator=separator, infer_schema=False)
        else:
            header = 1 if suffix_of(path) == ".xlsx" else None
            frame = open_raw([scratch], ReadOptions(header_row=header)).frame
        if frame.width != width:
            raise AssayError(
                f"{Path(path).name} would not read back whole, so nothing was written. Try another format."
            )
        self.check(frame)


def _folded(values: pl.Series) -> pl.Series:
    words = values.cast(pl.String).str.to_lowercase().str.extract_all(r"\S+").list.join(" ")
    return words.replace("", None)
