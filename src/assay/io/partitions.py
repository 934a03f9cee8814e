"""A table's unparsed cells, in partitions."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from typing import Any, TypeVar

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints
from assay._runtime.errors import AssayError
from assay.data.frames import to_frame, with_named_index
from assay.data.names import distinct_names
from assay.data.notes import merged
from assay.data.parsing import as_text
from assay.data.places import Places
from assay.distributed.driver import Driver, is_dask
from assay.distributed.parts import Parts
from assay.distributed.sampling import Draw
from assay.io.grid import Raw, short_rows, skipped
from assay.io.locations import check_columns, with_keys
from assay.io.options import ReadOptions
from assay.io.parts import JsonLines, Loaded, Part
from assay.io.splitting import Origin, Split, split
from assay.io.witnesses import Witnesses

Outcome = TypeVar("Outcome")
Rewriting = Callable[[pl.DataFrame], pl.DataFrame]

# The sample on which kinds are decided. It ignores the budget, so that the budget changes no column.
_TELLING_ROWS, _TELLING_CELLS, _FEWEST_TELLING = 200_000, 4_000_000, 2000


@dataclass(frozen=True, eq=False)
class Partitions:
    """The partitions of a `split`, with their `heights`. `raw` has no rows, only their types and account."""

    split: Split
    driver: Driver
    raw: Raw
    heights: list[int]
    witnesses: dict[str, Witnesses]
    rewriting: Rewriting | None = None

    @classmethod
    def open(cls, source: Any, options: ReadOptions, driver: Driver) -> "Partitions":
        """The partitions of a source, after one look at every cell."""
        return _surveyed(split(source, options, driver), driver, None)

    def rewritten(self, rewriting: Rewriting) -> "Partitions":
        """The partitions with each one's cells passed through `rewriting`."""
        return _surveyed(self.split, self.driver, rewriting)

    @property
    def paths(self) -> tuple[str, ...]:
        """The files that are read."""
        return self.split.paths

    @property
    def rows(self) -> int:
        """The number of rows."""
        return sum(self.heights)

    def map(
        self, work: Callable[[pl.DataFrame, Ints], Outcome], columns: list[str] | None = None, label: str = ""
    ) -> Iterator[Outcome]:
        """`work` of each partition's cells and of their row numbers in the whole input, in order."""
        return self.parts(work, columns).each(lambda outcome: outcome, label)

    def parts(
        self, work: Callable[[pl.DataFrame, Ints], Outcome], columns: list[str] | None = None
    ) -> Parts[Outcome]:
        """`map`, put off until a pass is made."""
        dtypes = {name: self.raw.frame.schema[name] for name in columns or self.raw.frame.columns}
        spans = list(zip(accumulate(self.heights, initial=0), self.heights, strict=False))
        numbered = partial(_numbered, work, dtypes, self.rewriting)
        return Parts(self.driver, self.split.parts, (numbered,), (self.split.origins, spans))

    def sample(self, size: int, seed: int = 0) -> tuple[pl.DataFrame, Ints]:
        """The cells of a uniform sample, and their row numbers."""
        draw = Draw(self.rows, size, seed)
        frames, numbers = zip(*self.map(partial(_candidates, draw), label="sampling"), strict=True)
        chosen = draw.chosen(every := np.concatenate(numbers))
        return pl.concat(frames, rechunk=True).filter(chosen), every[chosen]

    @property
    def telling_rows(self) -> int:
        """The size of the sample on which to decide how the cells are read."""
        return int(np.clip(_TELLING_CELLS // self.raw.frame.width, _FEWEST_TELLING, _TELLING_ROWS))

    def with_witnesses(self, sample: pl.DataFrame) -> pl.DataFrame:
        """A sample in which a few cells give way to those of the whole input that it lacks."""
        if sample.height == self.rows:
            return sample
        room = sample.height // 50

        def completed(cells: pl.Series) -> pl.Series:
            witnesses, usual = self.witnesses[cells.name], cells.head(-room - 1)
            new = witnesses.cells.filter(~witnesses.cells.is_in(usual.drop_nulls().implode()))
            new = replace(witnesses, cells=new).few(room).head(room)
            new = new.extend_constant(None, witnesses.filled < self.rows and not usual.has_nulls())
            spare = cells.tail(room + 1)
            spare = spare.filter(~spare.is_in(new.drop_nulls().implode()).fill_null(False))
            return pl.concat([usual, new, spare, usual.head(room)], rechunk=True).head(len(cells))

        return pl.DataFrame([completed(cells) for cells in sample])


def with_target(table: Any, target: Any) -> tuple[Any, str]:
    """A Dask dataframe with one more column, and that column's name."""
    if not is_dask(target):
        raise AssayError(
            "with a Dask dataframe, the target must be a Dask series, such as one of its columns."
        )
    name = distinct_names([*map(str, table.columns), str(target.name or "target")])[-1]
    return table.assign(**{name: target}), name


def _loaded(part: Any, origin: Origin, columns: list[str] | None, rewriting: Rewriting | None) -> Loaded:
    is_described = isinstance(part, Part)
    loaded = (
        part.read(None if rewriting else columns)
        if is_described
        else Loaded(to_frame(with_named_index(part)))
    )
    frame = with_keys(loaded.frame, origin.keys)
    return replace(loaded, frame=rewriting(frame) if rewriting else frame)


def _numbered(
    work: Callable[[pl.DataFrame, Ints], Outcome],
    dtypes: Mapping[str, pl.DataType],
    rewriting: Rewriting | None,
    part: Any,
    origin: Origin,
    span: tuple[int, int],
) -> Outcome:
    frame, (before, height) = _loaded(part, origin, list(dtypes), rewriting).frame, span
    if frame.height != height:
        raise AssayError(f"{origin.source} changed while it was being read.")
    absent = pl.repeat(None, height, eager=True)
    columns = [
        _as(frame.get_column(name, default=absent), dtype).alias(name) for name, dtype in dtypes.items()
    ]
    return work(pl.DataFrame(columns), np.arange(before + 1, before + height + 1))


def _candidates(draw: Draw, cells: pl.DataFrame, row_numbers: Ints) -> tuple[pl.DataFrame, Ints]:
    drawn = draw.candidates(row_numbers)
    return compact(cells.filter(drawn)), row_numbers[drawn]


def compact(frame: pl.DataFrame) -> pl.DataFrame:
    """A copy of a few rows. Without it their texts would hold on to those of the whole partition."""
    return pl.read_ipc(frame.write_ipc(None, compat_level=pl.CompatLevel.oldest()).getvalue())


def _look(rewriting: Rewriting | None, part: Any, origin: Origin) -> tuple[Loaded, int, dict[str, Witnesses]]:
    loaded = _loaded(part, origin, None, rewriting)
    witnesses = {cells.name: Witnesses.of(cells) for cells in loaded.frame}
    return replace(loaded, frame=loaded.frame.clear()), loaded.frame.height, witnesses


def _surveyed(found: Split, driver: Driver, rewriting: Rewriting | None) -> Partitions:
    heights: list[int] = []
    witnesses: dict[str, Witnesses] = {}
    changes, skips, short = list(found.changes), Counter[tuple[str, str]](), Places()
    looks = driver.map(partial(_look, rewriting), found.parts, found.origins, label="reading")
    for part, origin, (loaded, height, own) in zip(found.parts, found.origins, looks, strict=True):
        if heights and not isinstance(part, JsonLines):
            check_columns(list(own), origin.source, list(witnesses), found.origins[0].source)
        witnesses |= {name: _joined(witnesses.get(name), one) for name, one in own.items()}
        changes += loaded.changes
        skips.update(loaded.skipped)
        short += Places.of(loaded.short + sum(heights) + 1)
        heights.append(height)
    if not witnesses or not sum(heights):
        raise AssayError(f"{found.source} has {'column names but no rows' if witnesses else 'no columns'}.")
    habits, slips = short_rows(short, sum(heights))
    changes += [change for nouns in sorted(skips, reverse=True) for change in skipped(skips[nouns], *nouns)]
    frame = pl.DataFrame([one.cells.clear().alias(name) for name, one in witnesses.items()])
    raw = Raw(frame, found.source, found.separator, [*merged(changes), *habits], [*found.problems, *slips])
    return Partitions(found, driver, raw, heights, witnesses, rewriting)


def _joined(earlier: Witnesses | None, later: Witnesses) -> Witnesses:
    """Both partitions' witnesses, in a type that holds them all."""
    if earlier is None or not (earlier.filled and later.filled):
        return earlier if earlier and not later.filled else later
    dtypes = {earlier.cells.dtype, later.cells.dtype}
    widest = pl.Float64() if all(dtype.is_numeric() for dtype in dtypes) else pl.String()
    dtype = dtypes.pop() if len(dtypes) == 1 else widest
    return replace(earlier, cells=_as(earlier.cells, dtype)) + replace(later, cells=_as(later.cells, dtype))


def _as(cells: pl.Series, dtype: pl.DataType) -> pl.Series:
    if cells.dtype == dtype:
        return cells
    if not cells.count():
        return pl.repeat(None, len(cells), dtype=dtype, eager=True).alias(cells.name)
    return as_text(cells) if dtype == pl.String else cells.cast(dtype)
