"""The cells of a column that a sample could miss, and that decide how the column is read."""

from dataclasses import dataclass

import polars as pl

from assay.data import numbers

MOST_DISTINCT = 100_000
_MOST_ODD, _LONGEST_VALUE, _GLANCE = 500, 50, 200


@dataclass(frozen=True, eq=False)
class Witnesses:
    """Every different cell, if they are `complete`; otherwise the extremes, and one of each form."""

    cells: pl.Series
    filled: int
    complete: bool

    @classmethod
    def of(cls, cells: pl.Series) -> "Witnesses":
        """The witnesses of one partition."""
        glance = cells.head(_GLANCE)
        amounts = glance.cast(pl.Float64, strict=False) if cells.dtype in (pl.String, pl.Float64) else None
        # Fractions that rarely repeat are no labels, so there is no need to find the different ones.
        if amounts is not None and (amounts != amounts.floor()).sum() > _GLANCE / 2 < glance.n_unique():
            return cls(telling(cells), cells.count(), False)
        return cls._bounded(cells.unique().drop_nulls(), cells.count(), complete=True)

    def __add__(self, other: "Witnesses") -> "Witnesses":
        cells = pl.concat([self.cells, other.cells]).unique()
        return self._bounded(cells, self.filled + other.filled, complete=self.complete and other.complete)

    @classmethod
    def _bounded(cls, distinct: pl.Series, filled: int, *, complete: bool) -> "Witnesses":
        complete = complete and len(distinct) <= MOST_DISTINCT
        return cls(distinct if complete else telling(distinct), filled, complete)

    def few(self, most: int) -> pl.Series:
        """All the cells if they are at most `most`, and else the most telling; sorted."""
        return (self.cells if len(self.cells) <= most else telling(self.cells)).sort()


def telling(cells: pl.Series) -> pl.Series:
    """A few cells that together show every way in which `cells` are written."""
    cells = cells.drop_nulls()
    if cells.dtype != pl.String:
        return cells.gather(_extremes(cells)).unique()
    values = cells.cast(pl.Float64, strict=False)
    plain, odd = cells.filter(values.is_not_null()), cells.filter(values.is_null())
    return pl.concat([_telling_numbers(plain, values.drop_nulls()), _one_of_each_shape(odd)]).unique()


def _extremes(values: pl.Series) -> list[int]:
    """The positions of the least, the greatest, a fraction, an infinity and a time that is not midnight."""
    numbers_ = values.to_physical().cast(pl.Float64)
    if not len(values) or values.dtype == pl.Boolean:
        return list(values.arg_unique())
    finite = numbers_.is_finite()
    known = numbers_ if finite.all() else numbers_.set(~finite, None)
    found = [known.arg_min(), known.arg_max(), (known != known.floor()).arg_max(), finite.arg_min()]
    return [position for position in found if position is not None]


def _telling_numbers(cells: pl.Series, values: pl.Series) -> pl.Series:
    if not len(cells):
        return cells
    signed = cells.filter(cells < "1")
    codes = signed.filter(signed.str.contains(r"^0[0-9]|^\+[0-9]{8}")).head(3)
    # Cells such as 1.234 leave the decimal mark open, and any other with a point settles it.
    pointed = cells.filter(cells.str.contains(".", literal=True))
    clear = next(
        (found for some in (pointed.head(_GLANCE), pointed) if len(found := _unambiguous(some))),
        codes.clear(),
    )
    return pl.concat([cells.gather(_extremes(values)), codes, clear, pointed.head(1)])


def _unambiguous(cells: pl.Series) -> pl.Series:
    return cells.filter(~numbers.reads_either_way(cells)).head(1)


def _one_of_each_shape(cells: pl.Series) -> pl.Series:
    """Short cells by their digits and signs; words, such as markers for missing, by themselves."""
    short = cells.filter(cells.str.len_bytes() <= _LONGEST_VALUE).unique()
    if len(short) <= _MOST_ODD:
        return short
    cell = pl.col("cell")
    shape = cell.str.replace_many(list("012345678"), ["9"] * 9).alias("shape")
    groups = short.to_frame("cell").group_by(shape).agg(low=cell.min(), high=cell.max())
    # The shortest shapes are the likeliest to be markers, and the least likely to be ids.
    chosen = groups.bottom_k(_MOST_ODD // 2, by=[pl.col("shape").str.len_bytes(), "shape"])
    return pl.concat([chosen["low"], chosen["high"]]).alias(cells.name)
