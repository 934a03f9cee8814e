"""Steps that choose rows: by a condition, for having no gap, or at random."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints
from assay._runtime.errors import AssayError
from assay._runtime.memory import require_memory
from assay._runtime.parameters import check_amount, check_count
from assay.data import Column, Kind, Schema
from assay.data.parsing import finite
from assay.data.table import Table
from assay.io.selection import rows_where
from assay.prepare.columns import take
from assay.prepare.expressions import checked, columns_in
from assay.prepare.steps.base import Selection

_BALANCES = {"none": "false", "under": "true undersample down downsample", "over": "oversample up upsample"}


@dataclass(frozen=True)
class Keep(Selection):
    """Keeps the rows that meet the SQL condition `where`, and only the `columns`, if either is given."""

    name = "keep"
    where: str | None = None
    columns: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.where is not None:
            columns_in(self.where)

    def rows(self, frame: pl.DataFrame) -> Ints:
        """The rows that meet the condition."""
        positions = np.arange(frame.height)
        if self.where is None:
            return positions
        table = Table(frame, Schema(tuple(map(_ranked, frame))), "the table", positions + 1)
        return np.flatnonzero(rows_where(table, checked(self.where)).to_numpy())

    def apply(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The chosen rows and columns."""
        frame = super().apply(frame)
        named = {values.name: values for values in (take(frame, name) for name in self.columns)}
        return pl.DataFrame(named) if named else frame


@dataclass(frozen=True)
class Drop(Selection):
    """Drops each row with a gap in `columns`, or else in any column but those in `skip`."""

    name = "drop"
    columns: tuple[str, ...] = ()
    skip: tuple[str, ...] = ()

    def rows(self, frame: pl.DataFrame) -> Ints:
        """The rows without a gap."""
        skipped = {take(frame, name).name for name in self.skip}
        complete = np.ones(frame.height, np.bool_)
        for name in self.columns or [name for name in frame.columns if name not in skipped]:
            complete &= finite(take(frame, name)).is_not_null().to_numpy()
        return np.flatnonzero(complete)


@dataclass(frozen=True)
class Sample(Selection):
    """Draws `n` rows or a `fraction` of them. Strata keep their shares, or get equal ones under `balance`."""

    name = "sample"
    row_local = False
    n: int | None = None
    fraction: float | None = None
    replace: bool = False
    stratify: tuple[str, ...] = ()
    balance: str = "none"
    seed: int = 0

    def __post_init__(self) -> None:
        self._settle("balance", _BALANCES)
        check_count("the seed", self.seed, 0)
        check_count("the size of a sample", 1 if self.n is None else self.n)
        check_amount("fraction", self.fraction or 0)
        if self.n is not None and self.fraction is not None:
            raise AssayError("give the size of the sample or its fraction, not both.")
        if self.n is None and self.fraction is None and not self.replace and self.balance == "none":
            raise AssayError("give the size of the sample, as a number of rows or a fraction.")
        if self.balance != "none" and not self.stratify:
            raise AssayError("to balance classes, name their column with stratify, or with --target.")

    def rows(self, frame: pl.DataFrame) -> Ints:
        """The drawn rows, in the table's order. A gap is a stratum of its own, and no class to balance."""
        strata = self._strata(frame)
        if not strata:
            return np.arange(0)
        random = np.random.default_rng(self.seed)
        quotas = self._quotas(np.array([len(rows) for rows in strata]), random)
        require_memory(8.0 * quotas.sum() * (frame.width + 2), "this sample", "Draw fewer rows.")
        return np.sort(
            np.concatenate([self._draw(*pair, random) for pair in zip(strata, quotas, strict=True)])
        )

    def _strata(self, frame: pl.DataFrame) -> list[Ints]:
        if not self.stratify:
            return [np.arange(frame.height)] if frame.height else []
        keys = pl.DataFrame({str(at): finite(take(frame, name)) for at, name in enumerate(self.stratify)})
        rows = keys.with_row_index() if self.balance == "none" else keys.with_row_index().drop_nulls()
        groups = rows.group_by(keys.columns, maintain_order=True).agg("index")
        return [stratum.to_numpy().astype(np.int64) for stratum in groups["index"]]

    def _quotas(self, sizes: Ints, random: np.random.Generator) -> Ints:
        rows = int(sizes.sum())
        usual = {"none": rows, "under": sizes.min() * len(sizes), "over": sizes.max() * len(sizes)}
        wanted = int(self.n or (usual[self.balance] if self.fraction is None else self.fraction * rows + 0.5))
        require_memory(16.0 * wanted, "this sample", "Draw fewer rows.")
        quotas = _shares(wanted, sizes if self.balance == "none" else np.ones_like(sizes), random)
        if (quotas > sizes).any() and not self.replace and self.balance != "over":
            short = (quotas - sizes).argmax()
            raise AssayError(
                f"cannot draw {quotas[short]:,} of {sizes[short]:,} rows. Draw fewer, or with replacement."
            )
        return quotas

    def _draw(self, rows: Ints, count: int, random: np.random.Generator) -> Ints:
        if self.replace:
            return random.choice(rows, count)
        # Oversampling keeps every row, and repeats each about as often as the others.
        copies, rest = divmod(count, len(rows))
        return np.concatenate([np.tile(rows, copies), random.choice(rows, rest, replace=False)])


def is_drop(strategy: object) -> bool:
    """Whether a strategy for gaps is that of `Drop`."""
    return str(strategy).lower().replace("-", "_") in ("drop", "drop_rows", "dropna", "delete", "listwise")


def _shares(total: int, weights: Ints, random: np.random.Generator) -> Ints:
    """Whole shares of `total`. The largest remainders are rounded up, and equal ones at random."""
    shares, remainders = np.divmod(weights * total, weights.sum())
    shares[np.lexsort((random.random(len(shares)), -remainders))[: total - shares.sum()]] += 1
    return np.asarray(shares)


def _ranked(values: pl.Series) -> Column:
    if isinstance(values.dtype, pl.Enum):
        return Column(values.name, Kind.ORDINAL, levels=tuple(values.dtype.categories))
    return Column(values.name, Kind.NOMINAL)
