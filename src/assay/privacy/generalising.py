"""A quasi-identifier as an axis to cut, and the words that cover a part's values."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints
from assay.data import Column, Kind
from assay.data.parsing import as_text
from assay.privacy.counting import codes_of, tallied
from assay.privacy.hierarchies import Paths, tiers_of
from assay.privacy.mondrian import Axis

ANY = "*"
_MOST_LISTED = 6


@dataclass(frozen=True)
class Loss:
    """In a `column`, a share `exact` of the cells is as it was, and a share `hidden` says nothing.

    `spread` is the mean share of the column's other values that a cell now also stands for.
    """

    column: str
    exact: float
    hidden: float
    spread: float


@dataclass(frozen=True, eq=False)
class Quasi:
    """`labels` spells each code of `axis`, with null last for a gap. `branches` is a hierarchy."""

    values: pl.Series
    axis: Axis
    labels: pl.Series
    branches: list[pl.Series]
    most_listed: int

    @classmethod
    def of(cls, column: Column, values: pl.Series, paths: Paths, *, rare: bool) -> "Quasi":
        """Numbers, dates and ranks are cut into ranges; labels along `paths`, or else into sets.

        A set of `rare` labels is not spelled out, as each may be one person's.
        """
        codes = codes_of(values)
        labels = as_text(values.gather(_one_row_each(codes)))
        if values.dtype == pl.Datetime:
            labels = labels.str.strip_suffix(".000000")
        known, ordered = labels.count(), not paths and is_ordered(column)
        tiers = tiers_of(labels.head(known).to_list(), paths) if paths else []
        order = np.append(_order(column, labels.head(known), tiers), np.arange(known, len(labels)))
        branches = [
            pl.Series(tier).extend_constant(None, len(labels) - known).gather(order) for tier in tiers
        ]
        # Missing values are a branch of their own, to be parted from the rest first.
        marks = [labels.is_null(), *branches] if ordered or branches else []
        steps = np.array([mark.rle_id().to_numpy() for mark in marks], np.int64).reshape(-1, len(labels))
        # Two branches of one name under different parents stay apart.
        axis = Axis(np.argsort(order)[codes], len(labels), ordered, np.cumsum(steps, axis=0))
        return cls(values, axis, labels.gather(order), branches, 1 if rare else _MOST_LISTED)

    def generalised(self, parts: Ints) -> tuple[pl.Series, Loss]:
        """The column with each part's values made one, and what that loses."""
        size, known, sizes = self.axis.size, self.labels.count(), np.bincount(parts)
        owners, codes = np.divmod(tallied(parts * size + self.axis.codes, len(sizes) * size)[0], size)
        gaps = np.bincount(owners[codes == known], minlength=len(sizes)) > 0
        exact = np.bincount(owners) == 1
        words, covered = self._cover(owners[codes < known], codes[codes < known], len(sizes))
        hidden = (words == ANY).fill_null(False).to_numpy() & ~exact
        words = (words + " or missing").zip_with(pl.Series(gaps & ~hidden), words)
        spread = np.where(hidden, 1, (covered + gaps - 1) / max(1, size - 1))
        loss = Loss(
            self.values.name, *(float(np.average(one, weights=sizes)) for one in (exact, hidden, spread))
        )
        return self.values if exact.all() else words.gather(parts).alias(self.values.name), loss

    def _cover(self, owners: Ints, codes: Ints, count: int) -> tuple[pl.Series, Ints]:
        """For each part: words for its values, null if it has none, and how many values they stand for."""
        words, covered = pl.Series([None] * count, dtype=pl.String), np.zeros(count, np.int64)
        if not len(owners):
            return words, covered
        present, starts, different = np.unique(owners, return_index=True, return_counts=True)
        low, high = codes[starts], codes[starts + different - 1]
        if self.axis.ordered:
            own, covered[present] = (
                self.labels.gather(low) + " to " + self.labels.gather(high),
                high - low + 1,
            )
        elif self.branches:
            own, covered[present] = self._common_branch(low, high)
        else:
            own, covered[present] = self._listed(owners, codes, different), different
        return words.scatter(present, self.labels.gather(low).zip_with(pl.Series(low == high), own)), covered

    def _common_branch(self, low: Ints, high: Ints) -> tuple[pl.Series, Ints]:
        words, covered = pl.Series([ANY] * len(low)), np.full(len(low), self.labels.count())
        for names, tier in zip(self.branches, self.axis.tiers[1:], strict=True):
            shared = tier[low] == tier[high]
            words = names.gather(low).zip_with(pl.Series(shared), words)
            covered = np.where(shared, np.bincount(tier)[tier[low]], covered)
        return words, np.where(low == high, 1, covered)

    def _listed(self, owners: Ints, codes: Ints, different: Ints) -> pl.Series:
        members = pl.DataFrame({"part": owners, "label": self.labels.gather(codes)})
        lists = members.group_by("part", maintain_order=True).agg(pl.col("label").head(_MOST_LISTED))["label"]
        few = (different <= self.most_listed) & (different < self.labels.count())
        return lists.list.join(" or ").set(pl.Series(~few), ANY)


def is_ordered(column: Column) -> bool:
    """Whether a range of a column's values means something."""
    numbers = column.parsing.storage in ("integer", "float") and not column.categorical
    return numbers or column.continuous or column.kind == Kind.ORDINAL


def _one_row_each(codes: Ints) -> Ints:
    rows = np.empty(int(codes.max()) + 1, np.int64)
    rows[codes] = np.arange(len(codes))
    return rows


def _order(column: Column, labels: pl.Series, tiers: list[tuple[str, ...]]) -> Ints:
    """The sorted values in the order of their axis: branch by branch, or by rank."""
    if tiers:
        return np.array(sorted(range(len(labels)), key=list(zip(*tiers, strict=True)).__getitem__), np.int64)
    if column.kind == Kind.ORDINAL:
        ranks = {str(level): rank for rank, level in enumerate(column.levels)}
        return np.argsort([ranks.get(label, len(ranks)) for label in labels], kind="stable")
    return np.arange(len(labels))
