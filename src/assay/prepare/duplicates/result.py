"""What a search for duplicates found."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints
from assay._runtime.lazy import lazy
from assay._runtime.parameters import check_choice
from assay._runtime.words import counted, listed, printable
from assay.data.table import Table
from assay.prepare.duplicates import evidence, merging
from assay.prepare.duplicates.alignment import one_below_other
from assay.prepare.duplicates.matching import Matching

_MOST_APART = 100


class Group(NamedTuple):
    """Rows of one entity, numbered from 1 in the first table and in the other.

    `probability` and `evidence` are those of the least certain row's best match.
    """

    group: int
    rows: list[int]
    other_rows: list[int]
    probability: float
    evidence: str


@dataclass(frozen=True, eq=False, repr=False)
class Duplicates:
    """The groups of one table, or of two. A row's position counts from 0 through both.

    `partners` maps the second table's columns to the first's. If nothing was compared, `reason` says why.
    """

    tables: tuple[Table, ...]
    partners: dict[str, str]
    matching: Matching | None = None
    reason: str = ""

    @property
    def rows(self) -> int:
        """The number of rows in all."""
        return sum(table.frame.height for table in self.tables)

    @lazy
    def labels(self) -> Ints:
        """Each row's group, numbered from 1 in order of appearance. A row with no duplicate has its own."""
        roots = self.matching.roots if self.matching else np.arange(self.rows)
        return np.cumsum(roots == np.arange(self.rows))[roots]

    @lazy
    def groups(self) -> list[Group]:
        """The groups of two or more rows, in order of appearance."""
        if self.matching is None:
            return []
        row, first, weakest = pl.col("row"), pl.col("first"), pl.col("probability").arg_min()
        grouped = self._account.filter(pl.col("group_size") > 1).group_by("group", maintain_order=True)
        found = grouped.agg(
            row.filter(first),
            row.filter(~first).alias("other"),
            pl.col("probability", "evidence").get(weakest),
        )
        return list(map(Group._make, found.iter_rows()))

    @property
    def summary(self) -> str:
        """The result in a sentence."""
        if self.matching is None:
            return f"No duplicates: {self.reason}."
        sizes = np.bincount(self.labels)
        groups, grouped = int((sizes > 1).sum()), int(sizes[sizes > 1].sum())
        if len(self.tables) > 1:
            parts = np.split(sizes[self.labels] > 1, [self.tables[0].frame.height])
            ours, theirs = (
                f"{part.sum():,} of {counted(len(part), 'row')} in {source}"
                for part, source in zip(parts, self.sources, strict=True)
            )
            return f"{ours} match {theirs}."
        if not groups:
            return f"No duplicates among {counted(self.rows, 'row')}."
        return (
            f"{grouped:,} of {self.rows:,} rows fall in {counted(groups, 'group')} of duplicates; "
            f"merging them would leave {counted(len(sizes) - 1, 'row')}."
        )

    @property
    def sources(self) -> list[str]:
        """The tables' names, made distinct."""
        names = [table.source for table in self.tables]
        return names if len(set(names)) == len(names) else [f"{names[0]} (1)", f"{names[1]} (2)"]

    @property
    def fields(self) -> list[dict[str, Any]]:
        """The columns compared, each with its role and learned weights."""
        return evidence.field_records(self.matching) if self.matching else []

    def kept_apart(self, most: int = _MOST_APART) -> list[dict[str, Any]]:
        """The most alike pairs that were judged different entities, such as relatives."""
        if self.matching is None:
            return []
        pairs = self.matching.pairs.take(evidence.kept_apart(self.matching)[:most])
        numbers = np.concatenate([table.row_numbers for table in self.tables])
        texts = evidence.describe([field.name for field in self.matching.weights.fields], pairs.levels)
        crossing = (pairs.left < self.tables[0].frame.height) & (pairs.right >= self.tables[0].frame.height)
        return [
            {"rows": [int(numbers[left]), int(numbers[right])], "evidence": text}
            for left, right, text, crosses in zip(pairs.left, pairs.right, texts, crossing, strict=True)
            if crosses or len(self.tables) == 1
        ]

    def stack(self, frames: Sequence[pl.DataFrame] | None = None) -> pl.DataFrame:
        """The rows of both tables, with paired columns as one. `frames` may give their cells as written."""
        frames = frames or [table.with_unread_cells() for table in self.tables]
        return frames[0] if len(frames) == 1 else one_below_other(frames[0], frames[1], self.partners)

    @property
    def compared(self) -> pl.DataFrame:
        """The cells as they were compared: a name in two parts is joined if the other table has it whole."""
        return pl.DataFrame(
            [field.written for field in self.matching.weights.fields] if self.matching else []
        )

    def to_polars(self) -> pl.DataFrame:
        """For each row: its `group`, `group_size`, and the row, probability and evidence of its best match.

        With two tables, `file` and `row` say where each row is from, and `match_file` where its match is.
        """
        linking = ("file", "row", "match_file") if len(self.tables) > 1 else ()
        return self._account.select(
            *linking[:2],
            "group",
            "group_size",
            *linking[2:],
            "match_row",
            pl.col("probability").round(4),
            "evidence",
        )

    def merge(
        self, rule: str = "complete", date: str | None = None, cells: pl.DataFrame | None = None
    ) -> pl.DataFrame:
        """One row for each group, in the order of their numbers, with gaps filled from any of its rows.

        `rule` settles conflicts: "recent" (by the column `date`, or the likeliest one), "complete",
        "commonest", or "mean" (commonest for what is no quantity). `cells` may give `stack()` as written.
        """
        check_choice("way to merge", rule, merging.RULES)
        values, fields = self.stack(), self.matching.weights.fields if self.matching else ()
        trusted = merging.trust_order(
            values, self.labels, rule, self._dates(date) if rule == "recent" else None
        )
        residents = merging.at_one_address(fields, trusted, rule)
        home = {field.name for field in fields if field.role in merging.HOME}
        averaged = {name for one in self.tables for name in merging.quantities(one)} if rule == "mean" else ()

        def merged(column: pl.Series) -> pl.Series:
            known = values[column.name]
            if column.name in averaged and column.name not in home and known.dtype.is_numeric():
                return merging.means(known, self.labels)
            return column.gather(
                merging.chosen_rows(known, residents if column.name in home else trusted, rule)
            )

        return pl.DataFrame([merged(column) for column in (values if cells is None else cells)])

    def _dates(self, given: str | None) -> pl.Series | None:
        if (name := merging.recency_column(self.tables, given)) is None:
            return None
        parsed = self.stack([one.frame for one in self.tables])
        return parsed[name if name in parsed else self.partners[name]]

    def to_dict(self) -> dict[str, Any]:
        """What `assay dedupe --json` prints."""
        return {
            "sources": self.sources,
            "rows": self.rows,
            "summary": self.summary,
            "entities": int(self.labels.max()) if self.matching else self.rows,
            "fields": self.fields,
            "groups": [group._asdict() for group in self.groups],
            "kept_apart": self.kept_apart(),
        }

    @lazy
    def _account(self) -> pl.DataFrame:
        numbers = pl.Series(np.concatenate([table.row_numbers for table in self.tables]))
        first = np.arange(self.rows) < self.tables[0].frame.height
        files = pl.Series(self.sources).gather((~first).astype(np.int64))
        rows = pl.DataFrame(
            {
                "position": np.arange(self.rows),
                "first": first,
                "file": files,
                "row": numbers,
                "group": self.labels,
            }
        )
        links = evidence.best_links(self.matching) if self.matching else pl.DataFrame(schema=evidence.LINKS)
        rows = rows.join(links, on="position", how="left", maintain_order="left")
        return rows.with_columns(
            group_size=np.bincount(self.labels)[self.labels],
            match_file=files.gather(rows["partner"]),
            match_row=numbers.gather(rows["partner"]),
        )

    def __len__(self) -> int:
        return len(self.groups)

    def __repr__(self) -> str:
        lines = [
            (
                f"  rows {listed([*group.rows, *(f'{row} (other)' for row in group.other_rows)])}: "
                f"{group.evidence}"
            )
            for group in self.groups[:10]
        ]
        return "\n".join(map(printable, [self.summary, *lines]))
