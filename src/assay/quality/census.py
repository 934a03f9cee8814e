"""Every column of a partitioned table, appraised on all its rows. One pass tallies, and one finds rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from assay._runtime.blocks import run_blocks
from assay.data import Column, Schema
from assay.data.names import as_names
from assay.data.places import Places
from assay.data.table import Table
from assay.io.partitioned import PartitionedTable
from assay.quality.appraisal import Appraisal, Flag
from assay.quality.examination import tally_of
from assay.quality.summary import Summary, moments_of
from assay.splits.digest import Digest, Distinct
from assay.splits.tally import Tally

_FROM_SAMPLE = ("distinct", "q1", "median", "q3", "mode", "histogram")
# The places of each flag, and under None those of the gaps, by column.
Located = dict[tuple[str, Flag | None], Places]


@dataclass(frozen=True, eq=False)
class Names:
    """What is kept of an identifier or a text."""

    rows: int
    variety: Distinct

    def __add__(self, other: "Names") -> "Names":
        return Names(self.rows + other.rows, self.variety + other.variety)


@dataclass(frozen=True, eq=False)
class Census:
    """`sample` is described by the repaired columns, of which `summaries` and `digests` count all `rows`."""

    rows: int
    sample: Table
    summaries: list[Summary]
    appraisals: dict[str, Appraisal]
    digests: dict[str, Digest]

    @classmethod
    def of(
        cls, table: PartitionedTable, as_is: str | Iterable[str] = (), seed: int = 0, size: int = 0
    ) -> "Census":
        """Take the census, and on the way a sample of `size` rows, or of the table's usual size."""
        untouched = {table.name_of(name) for name in as_names(as_is)}
        sample, counts = table.sample_and_sum(size or table.sample_size, seed, _counts, "counting values")
        digests = {name: one for name, one in counts.items() if isinstance(one, Digest)}

        def appraise(name: str) -> Appraisal:
            column, digest = table.schema[name], digests[name]
            own = Tally.of(np.zeros(0) if digest.exact else column.encode(sample.frame[name]))
            column, tally = (
                _present(column, digest.tally(own)) if table.selects else (column, digest.tally(own))
            )
            return Appraisal(column, tally, table.rows, repair=name not in untouched)

        appraisals = dict(
            zip(digests, run_blocks(appraise, list(digests), n_jobs=table.driver.threads), strict=True)
        )
        for name, found in appraisals.items():
            digests[name] = digests[name].without(
                [found.column.to_number(one) for one in found.column.placeholders]
            )
        summaries = [
            _summary(appraisals[one.name], digests[one.name])
            if isinstance(count := counts[one.name], Digest)
            else _summary_of_names(one, count, table.rows)
            for one in table.schema
        ]
        sample = replace(sample, schema=Schema(tuple(one.column for one in summaries)))
        return cls(table.rows, sample, summaries, appraisals, digests)

    @property
    def locator(self) -> "Locator":
        """What finds the rows of each problem in a partition."""
        flags = {name: found.flags for name, found in self.appraisals.items()}
        wanted = [one for one in self.summaries if one.missing or flags.get(one.column.name)]
        return Locator([(one.column, flags.get(one.column.name, [])) for one in wanted])


@dataclass(frozen=True, eq=False)
class Locator:
    """The columns that have gaps or flags."""

    flags: list[tuple[Column, list[Flag]]]

    @property
    def columns(self) -> list[str]:
        """The columns that it reads."""
        return [column.name for column, _ in self.flags]

    def __call__(self, table: Table) -> Located:
        found = Located()
        for column, flags in self.flags:
            cells = table.frame[column.name]
            gaps = np.isnan(column.encode(cells)) if column.placeholders else cells.is_null().to_numpy()
            found[column.name, None] = Places.of(table.row_numbers[gaps])
            for flag, marks in zip(flags, flagged(column, flags, cells), strict=True):
                found[column.name, flag] = Places.of(table.row_numbers[marks])
        return found


def flagged(column: Column, flags: Sequence[Flag], cells: pl.Series) -> list[np.typing.NDArray[np.bool_]]:
    """Which of a repaired column's cells have each flag."""
    return (
        list(
            map(
                partial(Flag.marks, cells=cells, values=replace(column, placeholders=()).encode(cells)), flags
            )
        )
        if flags
        else []
    )


def _counts(table: Table) -> dict[str, Digest | Names]:
    def count(column: Column, cells: pl.Series) -> Digest | Names:
        if column.categorical or column.continuous:
            digest = Digest(tally_of(column, column.encode(cells)))
            return digest.bounded() if column.continuous else digest
        return Names(cells.count(), Distinct.of(cells.drop_nulls().hash().to_numpy()))

    return {
        column.name: count(column, cells) for column, cells in zip(table.schema, table.frame, strict=True)
    }


def _present(column: Column, tally: Tally) -> tuple[Column, Tally]:
    """A column without the levels that only rows which were not selected have, and its tally."""
    if not column.categorical:
        return column, tally
    levels = tuple(column.levels[int(code)] for code in tally.values)
    return replace(column, levels=levels), Tally(np.arange(len(levels), dtype=np.float64), tally.counts)


def _summary(found: Appraisal, digest: Digest) -> Summary:
    summary = found.summary
    if digest.exact:
        return summary
    statistics = summary.statistics | (moments_of(digest.moments) if "mean" in summary.statistics else {})
    return replace(summary, distinct=digest.distinct, statistics=statistics, approximate=_FROM_SAMPLE)


def _summary_of_names(column: Column, names: Names, rows: int) -> Summary:
    approximate = () if names.variety.exact else ("distinct",)
    return Summary(column, rows - names.rows, min(names.variety.size, names.rows), approximate=approximate)
