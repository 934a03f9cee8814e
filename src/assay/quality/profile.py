"""The profile of a table: each column's statistics, how columns go together, and ranked problems."""

import copy
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats, Ints
from assay._runtime.blocks import run_blocks
from assay._runtime.errors import AssayError
from assay._runtime.words import counted, printable
from assay.data.column import Kind
from assay.data.matrix import Matrix
from assay.data.names import as_names
from assay.data.notes import Change, Problem, merged, ranked
from assay.data.table import Table
from assay.distributed.driver import driving
from assay.io.opening import gathered, open_table
from assay.io.options import ReadOptions
from assay.quality import repeats
from assay.quality.examination import Examination
from assay.quality.gaps import Gaps, examine_gaps
from assay.quality.pairs import Pair, measure_pairs
from assay.quality.restatements import Restatement, find_restatements
from assay.quality.summary import Summary
from assay.splits.bins import Bins


def profile(
    source: Any,
    *,
    as_is: str | Iterable[str] = (),
    memory: str | float | None = None,
    scheduler: Any = None,
    **options: Any,
) -> "Profile":
    """Describe a table and say what is wrong with it.

    `source` and `options` are those of `assay.read`. In the columns named by `as_is`, no value is taken
    for a placeholder and no spellings are merged. A source that needs more than `memory`, such as "2GB",
    is read in partitions; so is any source with a Dask `scheduler`, which is an address, "local" or a client.
    """
    reading = ReadOptions.of(options)
    with driving(memory, scheduler, reading.n_jobs) as driver:
        table = gathered(open_table(source, reading, driver))
        if isinstance(table, Table):
            return Profile.of(table, as_is, reading.n_jobs)
        from assay.quality.whole_profile import profile_of_partitions

        return profile_of_partitions(table, as_is)


@dataclass(frozen=True, eq=False, repr=False)
class Profile:
    """`matrix` and `bins` hold the table as later steps see it. The costlier parts are computed on demand."""

    table: Table
    columns: list[Summary]
    changes: tuple[Change, ...]
    matrix: Matrix
    bins: Bins
    column_problems: tuple[Problem, ...]
    n_jobs: int | None = None

    @classmethod
    def of(cls, table: Table, as_is: str | Iterable[str] = (), n_jobs: int | None = None) -> "Profile":
        """Examine each column, in O(n log n)."""
        if table.frame.is_empty():
            raise AssayError(f"{table.source} has column names but no rows.")
        untouched = {table.name_of(name) for name in as_names(as_is)}
        values, codes = np.empty(table.frame.shape[::-1]), np.empty(table.frame.shape[::-1], np.uint8)

        def examine(position: int) -> Examination:
            column, cells = table.schema.columns[position], table.frame.to_series(position)
            examined = Examination(
                column, cells, values[position], table.row_numbers, repair=column.name not in untouched
            )
            codes[position] = examined.binning.codes(values[position])
            return examined

        seen = run_blocks(examine, range(len(values)), n_jobs=n_jobs, label="examining columns")
        return cls(
            table,
            [one.summary for one in seen],
            merged([*table.changes, *(change for one in seen for change in one.changes)]),
            Matrix(tuple(one.column for one in seen), values),
            Bins(tuple(one.binning for one in seen), codes),
            tuple(problem for one in seen for problem in one.problems),
            n_jobs,
        )

    @property
    def rows(self) -> int:
        """The number of rows."""
        return self.matrix.rows

    @property
    def sample_rows(self) -> int | None:
        """The rows of the sample that estimates come from, if the table was too large to hold."""
        return None

    @property
    def overview(self) -> str:
        """The table's size and state, in a sentence."""
        size = f"{counted(self.rows, 'row')} and {counted(len(self.columns), 'column')}"
        serious = sum(problem.serious for problem in self.problems)
        problems = counted(len(self.problems), "problem") if self.problems else "no problem found"
        return f"{size}, with {problems}" + (f", {serious:,} of them serious." if serious else ".")

    @cached_property
    def gaps(self) -> dict[str, Gaps]:
        """The pattern of missing values in each column that has any."""
        return examine_gaps(self.matrix, self.bins, self.table.row_numbers, self.n_jobs)

    @cached_property
    def restatements(self) -> list[Restatement]:
        """The columns that restate each other."""
        return find_restatements(self.matrix, self.columns, self.bins, self.n_jobs)

    @cached_property
    def repeats(self) -> Ints:
        """The positions of the rows that repeat an earlier row exactly."""
        return repeats.repeated_rows(self.table.frame.get_columns(), self.columns)

    @cached_property
    def copied_rows(self) -> Ints:
        """The rows that are copies of a record, if under another id, and so are no new evidence."""
        used = [
            position
            for position, summary in enumerate(self.columns)
            if summary.column.kind != Kind.IDENTIFIER
        ]
        # An id that repeats along with its rows tells the copies from records that merely agree.
        for positions in (range(len(self.columns)), used) if len(self.repeats) else (used,):
            columns = [self.table.frame.to_series(position) for position in positions]
            summaries = [self.columns[position] for position in positions]
            rows = repeats.repeated_rows(columns, summaries)
            if len(rows) and repeats.are_copies(
                rows, columns, summaries, [self.bins.binnings[position] for position in positions]
            ):
                return rows
        return np.arange(0)

    @cached_property
    def records(self) -> Ints:
        """The rows that are not copies, in an order that ignores the file's. So then does any draw."""
        order, is_copy = repeats.content_order(self.matrix.values), np.zeros(self.rows, np.bool_)
        is_copy[self.copied_rows] = True
        return order[~is_copy[order]]

    def discounting(self, rows: Ints) -> "Profile":
        """This profile, with some more rows given no weight in tests, as copies are."""
        if not len(rows):
            return self
        thinner = copy.copy(self)
        vars(thinner).pop("records", None)
        vars(thinner)["copied_rows"] = np.union1d(self.copied_rows, rows)
        return thinner

    def sample(self, most: int, known: Floats | None = None) -> Ints:
        """Up to `most` of `records`, spread evenly; only those with a value in `known`, if that is given."""
        rows = self.records if known is None else self.records[~np.isnan(known)[self.records]]
        return rows if len(rows) <= most else rows[np.arange(most) * len(rows) // most]

    @cached_property
    def _pairs(self) -> tuple[list[Pair], int]:
        return measure_pairs(self.matrix, self.bins, self.n_jobs)

    @property
    def pairs(self) -> list[Pair]:
        """Up to 1,000 pairs of columns, most strongly related first."""
        return self._pairs[0]

    @property
    def pair_rows(self) -> int:
        """The rows that `pairs` were measured on: all, or an even sample of a large table."""
        return self._pairs[1]

    @cached_property
    def problems(self) -> list[Problem]:
        """Everything found wrong, most harmful first."""
        between = [
            *(gaps.problem for gaps in self.gaps.values()),
            *(found.problem for found in self.restatements),
        ]
        return ranked([*self.table.problems, *self.column_problems, *between, *self._table_problems()])

    def _table_problems(self) -> Iterable[Problem]:
        if len(self.repeats):
            text = f"{counted(len(self.repeats), 'row repeats', 'rows repeat')} an earlier row exactly."
            likely = (
                "copies of one record: remove them at the source"
                if len(self.copied_rows)
                else "different records that happen to agree"
            )
            yield Problem("duplicates", (), text, f"They are kept. They are probably {likely}.").at(
                self.table.row_numbers[self.repeats]
            )
        if len(self.columns) >= 10 and self.rows < 5 * len(self.columns):
            text = (
                f"{counted(len(self.columns), 'column')} are too many for {counted(self.rows, 'row')}: "
                "chance patterns will be common."
            )
            yield Problem("wide", (), text, "Gather more rows, or keep fewer columns with --columns.")

    def column_records(self, summaries: list[Summary]) -> list[dict[str, Any]]:
        """Columns in the form that JSON output takes, with the pattern of their gaps."""
        columns = [summary.to_dict() for summary in summaries]
        for column in columns:
            if gaps := self.gaps.get(column["name"]):
                column["gaps"] = {"pattern": gaps.pattern, "depends_on": list(gaps.depends_on)}
        return columns

    def to_dict(self) -> dict[str, Any]:
        """What `assay profile --json` prints."""
        return {
            "source": self.table.source,
            "rows": self.rows,
            "sample_rows": self.sample_rows,
            "columns": self.column_records(self.columns),
            "problems": [problem.to_dict() for problem in self.problems],
            "changes": [change.to_dict() for change in self.changes],
            "pairs": [pair.to_dict() for pair in self.pairs],
            "pair_rows": self.pair_rows,
        }

    def to_polars(self) -> pl.DataFrame:
        """One row for each column. The statistics are those of numeric columns, and `mode` is text."""
        names = ["min", "q1", "median", "q3", "max", "mean", "variance", "std", "skew"]
        records = [
            {
                **summary.to_dict(),
                **{
                    name: value if isinstance(value := summary.statistics.get(name), int | float) else None
                    for name in names
                },
                "mode": None if "mode" not in summary.statistics else str(summary.statistics["mode"]),
            }
            for summary in self.columns
        ]
        schema = {
            "name": pl.String,
            "kind": pl.String,
            "missing": pl.Int64,
            "distinct": pl.Int64,
            "mode": pl.String,
        }
        return pl.DataFrame(records, schema={**schema, **dict.fromkeys(names, pl.Float64)})

    def __repr__(self) -> str:
        lines = [self.overview]
        lines += [
            (
                f"  {summary.column.name}: {summary.column.kind}, {summary.distinct:,} distinct, "
                f"{summary.missing:,} missing"
            )
            for summary in self.columns[:50]
        ]
        lines += [problem.text for problem in self.problems[:20]]
        return "\n".join(map(printable, lines))

    def _repr_html_(self) -> str:
        problems = pl.DataFrame(
            {"problem": [str(problem) for problem in self.problems]}, {"problem": pl.String}
        )
        with pl.Config(fmt_str_lengths=500, tbl_rows=50, float_precision=3):
            return self.to_polars()._repr_html_() + problems._repr_html_()
