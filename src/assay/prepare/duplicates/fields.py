"""A column as it is compared: its distinct values in a standard spelling, and how common each is."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats, Int32s, Ints
from assay._runtime.lazy import lazy
from assay.data.parsing import as_text
from assay.prepare.duplicates.headings import KEYS, NAMES, Role
from assay.prepare.duplicates.slips import lengths
from assay.prepare.duplicates.vocabulary import BLANKS, FILLER

_LONGEST = 300
_OWN_ROWS = 5
_STRANGERS = 100
_PERSONAL = (*NAMES, *KEYS, Role.BIRTH, Role.PHONE, Role.ADDRESS, Role.LABEL)
_UNSEEN_WORD = 0.1
_UNSPACED = (Role.BIRTH, Role.CODE, Role.ID, Role.PHONE, Role.DATE)


@dataclass(frozen=True, eq=False)
class Field:
    """`values` is sorted and starts with the blank, so a row's code is its rank, and 0 is missing."""

    written: pl.Series
    role: Role
    values: pl.Series
    codes: Int32s
    numeric: bool
    counts: Ints

    @classmethod
    def of(cls, cells: pl.Series, role: Role) -> "Field":
        """The field of a column, in O(n log n)."""
        numeric = cells.dtype.is_numeric() and role not in _UNSPACED
        distinct = cells.unique()
        repeating = len(distinct) * 2 < len(cells)
        texts = as_text(distinct if repeating else cells)
        values, codes = distinct_ranks(texts if numeric else standardise(texts, role))
        if repeating:
            places = pl.DataFrame({"cell": distinct, "code": codes})
            found = cells.to_frame("cell").join(
                places, "cell", "left", nulls_equal=True, maintain_order="left"
            )
            codes = found["code"].to_numpy()
        return cls(cells, role, values, codes, numeric, np.bincount(codes, minlength=len(values)))

    @property
    def name(self) -> str:
        """The column's name."""
        return self.written.name

    def counted_by(self, groups: Ints) -> "Field":
        """This field with each value counted once for a group, however many of its rows have it."""
        held = np.unique(groups * len(self.values) + self.codes) % len(self.values)
        return replace(self, counts=np.bincount(held, minlength=len(self.values)))

    def cells(self, rows: Ints) -> pl.Series:
        """The values of some rows."""
        return self.values[self.codes[rows]]

    @lazy
    def lengths(self) -> Ints:
        """The characters in each value."""
        return lengths(self.values)

    @lazy
    def phrases(self) -> bool:
        """Whether any value has several words."""
        return bool(self.values.str.contains(" ", literal=True).any())

    @property
    def strangers(self) -> int:
        """Imagined rows with other values. A name is rare even if it fills half of a list of six."""
        return _STRANGERS if self.role in _PERSONAL else 0

    @lazy
    def collision(self) -> float:
        """The chance that two filled rows agree, the pair in question aside."""
        counts = self.counts[1:].astype(float)
        rows = counts.sum() + self.strangers
        return float(max((counts * (counts - 1)).sum() - 2, 1) / max(rows * (rows - 1), 2))

    @lazy
    def chances(self) -> Floats:
        """For each value, the chance that an unrelated row has it, judged by the rows other than a pair."""
        filled = max(int(self.counts[1:].sum()) + self.strangers, 1)
        unseen = min(self.collision, 1 / filled)
        if self.role != Role.NAME:
            return np.minimum(np.maximum(self.counts - 2, 0) / filled + unseen, 1.0)
        # A whole name seldom recurs but in duplicates, so its words tell better how common it is.
        return np.maximum(self.counts - _OWN_ROWS, 0) / filled + np.minimum(unseen, self._by_words(filled))

    def rows_with(self, words: pl.Series) -> Ints:
        """The number of rows that hold each of some words."""
        known, rows = self._word_counts
        places = known.search_sorted(words).clip(0, len(known) - 1)
        return np.where((known[places] == words).to_numpy(), rows[places].to_numpy(), 0)

    @lazy
    def _words(self) -> pl.DataFrame:
        words = pl.DataFrame({"word": self.values.str.split(" "), "rows": self.counts})
        return words.with_row_index("value").explode("word")

    @lazy
    def _word_counts(self) -> pl.DataFrame:
        return self._words.group_by("word").agg(pl.col("rows").sum()).sort("word")

    def _by_words(self, filled: int) -> Floats:
        """The chance of each value if its four rarest words were drawn apart, as other values have them."""
        share = (pl.col("rows").sum().over("word") - pl.col("rows") + _UNSEEN_WORD) / filled
        shares = self._words.select("value", share=share).sort("value", "share")
        value = shares["value"].to_numpy()
        rarest = np.arange(len(value)) - np.searchsorted(value, value) < 4
        return np.exp(np.bincount(value[rarest], np.log(shares["share"].to_numpy()[rarest])))

    @property
    def wordy(self) -> bool:
        """Whether values are compared word by word, rather than as one code or number."""
        return not self.numeric and self.role not in (*_UNSPACED, Role.EMAIL)

    @property
    def identifying(self) -> bool:
        """Whether the field is varied enough to sort by, and of a kind that duplicates mostly share."""
        if self.role in _PERSONAL:
            return True
        return (self.wordy or self.role == Role.REGION) and self.collision < 0.03


def distinct_ranks(texts: pl.Series) -> tuple[pl.Series, Int32s]:
    """The blank and the sorted distinct texts, and each text's position among them."""
    padded = pl.concat([pl.Series([""]), texts.fill_null("")])
    ranks = padded.rank("dense").to_numpy().astype(np.int32) - 1
    holders = np.empty(ranks.max() + 1, np.int64)
    holders[ranks] = np.arange(len(ranks))
    return padded[holders], ranks[1:]


def standardise(cells: pl.Series, role: Role) -> pl.Series:
    """Cells without case, accents and punctuation. Those that say nothing become blank."""
    text = pl.col("cell").str.slice(0, _LONGEST).str.to_lowercase()
    if cells.str.contains(r"[^\x00-\x7f]").any():
        text = text.str.normalize("NFKD").str.replace_all(r"[\u0300-\u036f’]", "").str.replace_all("ß", "ss")
    if role == Role.NAME and cells.str.contains(",", literal=True).any():
        # "Ellery, Mary" is turned round, so that a given name always comes first.
        text = text.str.replace(r"^([^\s,]+),([^,]+)$", "$2 $1")
    if role == Role.EMAIL:
        text = text.str.replace_all(r"\s|\+[^@]*", "").str.extract(r"(.+@.+)")
    elif role == Role.PHONE:
        # The last nine digits leave out the country and trunk prefixes, which are written in many ways.
        text = text.str.replace(r"(x|ext)\W*\d+$", "").str.replace_all(r"\D", "").str.slice(-9)
    elif role in _UNSPACED:
        text = text.str.replace_all(r"[\W_]", "").str.strip_chars_start("0")
    else:
        text = text.str.replace_all("'", "", literal=True).str.replace_all(r"[\W_]+", " ").str.strip_chars()
    plain = cells.to_frame("cell").select(text).to_series()
    if role in (Role.NAME, Role.LABEL):
        plain = plain.str.replace_all(r"(\d)([a-z]{1,3})\b", "$1 $2")
        bare = plain.str.replace_all(FILLER, "").str.replace_all("  +", " ").str.strip_chars()
        plain = bare.zip_with(bare != "", plain)
    return plain.set(plain.is_in(BLANKS).fill_null(False), "")
