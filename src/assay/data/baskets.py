"""Baskets: sparse rows of item codes, and the vocabulary that names them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, count, pairwise
from numbers import Integral
from typing import Any

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints
from assay._runtime.errors import AssayError, suggestion
from assay._runtime.ragged import Ragged, code_counts, grouped, offsets_of, recoded
from assay._runtime.words import counted, quoted
from assay.data.spellings import clear_variants

Item = str | int


@dataclass(frozen=True, repr=False, eq=False)
class Baskets:
    """Sets of items. Memory follows the number of purchases.

    `rows` holds each basket's distinct codes, in no set order; `vocabulary` holds the items, sorted.
    Baskets made from a table also have `columns`: for each item, the number of the column it came from.
    `notes` say what reading did to the input.
    """

    rows: Ragged
    vocabulary: pl.Series
    columns: Ints | None = None
    notes: tuple[str, ...] = field(default=())

    @classmethod
    def from_codes(cls, rows: Ragged, labels: pl.Series) -> "Baskets":
        """Baskets whose cells index `labels`. Equal labels are one item; a null label is no item."""
        vocabulary, codes = sorted_vocabulary(labels)
        return cls(recoded(rows, codes), vocabulary)

    def with_one_spelling(self) -> "Baskets":
        """These baskets with words that differ only in case or spacing made one item, and a note of it."""
        variants, notes = (
            spelling_variants(self.vocabulary, self.counts) if self.columns is None else ({}, ())
        )
        if not variants:
            return self
        return replace(
            self.from_codes(self.rows, self.vocabulary.replace(variants)), notes=self.notes + notes
        )

    @classmethod
    def from_lists(cls, baskets: Iterable[Iterable[Any]]) -> "Baskets":
        """Baskets from collections of items. Items stay integers if all are; otherwise they are text."""
        lists = [_as_collection(basket) for basket in baskets]
        offsets = offsets_of(np.fromiter(map(len, lists), np.int64, len(lists)))
        codes: dict[Any, int] = defaultdict(count().__next__)
        try:
            cells = np.fromiter(map(codes.__getitem__, chain.from_iterable(lists)), np.uint32, offsets[-1])
        except TypeError as error:
            raise AssayError(f"an item must be text or a number, not a collection ({error}).") from error
        return cls.from_codes(Ragged(offsets, cells), _labels(list(codes)))

    @classmethod
    def from_pairs(cls, baskets: Ints, items: pl.Series, size: int) -> "Baskets":
        """`size` baskets from one row for each purchase: the basket's number and the item."""
        items = items if items.dtype.is_integer() else items.cast(pl.String)
        vocabulary, codes = sorted_vocabulary(items)
        rows = grouped(baskets[codes >= 0], codes[codes >= 0], size)
        return cls(recoded(rows, np.arange(len(vocabulary))), vocabulary)

    @classmethod
    def from_sparse(cls, matrix: Any, items: Sequence[Item] | None = None) -> "Baskets":
        """Baskets from a SciPy sparse matrix with a row for each. Items are column numbers unless named."""
        if items is not None and len(items) != matrix.shape[1]:
            raise AssayError(f"{counted(len(items), 'name')} given for {counted(matrix.shape[1], 'column')}.")
        held = (matrix > 0).tocsr()
        rows = Ragged(held.indptr.astype(np.int64), held.indices.astype(np.uint32))
        return cls.from_codes(rows, _labels(list(range(matrix.shape[1]) if items is None else items)))

    def __len__(self) -> int:
        return len(self.rows.offsets) - 1

    def __repr__(self) -> str:
        sizes = counted(len(self), "basket"), counted(len(self.vocabulary), "item")
        return f"<Baskets: {', '.join(sizes)}, {counted(len(self.rows.cells), 'purchase')}>"

    @cached_property
    def counts(self) -> Ints:
        """For each item, the number of baskets that hold it."""
        return code_counts(self.rows, len(self.vocabulary))

    @cached_property
    def size_counts(self) -> Ints:
        """For each number of items, the number of baskets of that size."""
        return np.bincount(np.diff(self.rows.offsets), minlength=1)

    def to_lists(self) -> list[list[Item]]:
        """Each basket's items, sorted."""
        names, cells = self.vocabulary.to_list(), self.rows.cells.tolist()
        return [[names[code] for code in sorted(cells[a:b])] for a, b in pairwise(self.rows.offsets.tolist())]


def spelling_variants(vocabulary: pl.Series, counts: Ints) -> tuple[dict[str, str], tuple[str, ...]]:
    """The usual item for each word that differs from it only in case or spacing, and a note of them."""
    if vocabulary.dtype != pl.String:
        return {}, ()
    # In short codes, and in any with a digit, the case may be the meaning.
    is_word = vocabulary.str.contains(r"^\D{3,}$")
    words = zip(vocabulary.filter(is_word), counts[is_word.to_numpy()].tolist(), strict=True)
    if not (variants := clear_variants(dict(words))):
        return {}, ()
    example = "{} for {}".format(*map(quoted, next(iter(variants.items()))))
    many = counted(len(variants), "variant")
    return variants, (f"Counted {many} in case or spacing as the usual item, such as {example}.",)


def code_of(item: Item, vocabulary: pl.Series) -> int:
    """The place of `item` in `vocabulary`; 7 finds "7", and "plan=basic" the condition "plan is basic"."""
    names = vocabulary.cast(pl.String)
    for spelling in (str(item), " is ".join(part.strip() for part in str(item).split("=", 1))):
        if (code := names.index_of(spelling)) is not None:
            return code
    raise AssayError(f"there is no item {quoted(item)}. {suggestion(str(item), names)}")


def sorted_vocabulary(labels: pl.Series) -> tuple[pl.Series, Ints]:
    """The distinct labels in order, whole numbers first and by value; and each one's place, or -1."""
    item = pl.col("item")
    distinct = labels.drop_nulls().unique().to_frame("item")
    vocabulary = distinct.sort(item.cast(pl.Int64, strict=False), item, nulls_last=True)["item"]
    vocabulary = vocabulary.rechunk()  # Naming a result from several chunks is four times slower.
    places = pl.int_range(len(vocabulary), eager=True)
    codes = labels.replace_strict(vocabulary, places, default=-1, return_dtype=pl.Int64)
    return vocabulary, codes.fill_null(-1).to_numpy(writable=True)


def _as_collection(basket: Any) -> Any:
    if isinstance(basket, list | tuple | set | frozenset):
        return basket
    if isinstance(basket, str | bytes) or not isinstance(basket, Iterable):
        raise AssayError(f"expected a list of items, such as ['bread', 'milk'], but found {quoted(basket)}.")
    return list(basket)


def _labels(items: list[Any]) -> pl.Series:
    present = [None if item is None or (isinstance(item, float) and item != item) else item for item in items]
    if present and all(
        item is None or (isinstance(item, Integral) and abs(int(item)) < 2**63) for item in present
    ):
        return pl.Series([None if item is None else int(item) for item in present], dtype=pl.Int64)
    return pl.Series([None if item is None else str(item) for item in present], dtype=pl.String)
