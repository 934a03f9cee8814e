"""The test that a text contains a word."""

from dataclasses import dataclass

import polars as pl

from assay._runtime.arrays import Mask
from assay._runtime.words import listed
from assay.conditions import sql
from assay.conditions.condition import Condition, cells_of
from assay.data import words
from assay.data.matrix import Matrix
from assay.data.prose import Prose, Word


@dataclass(frozen=True)
class Contains(Condition):
    """The text has the word in `values` ("in") or not ("not in"), or is "missing" or "present".

    A missing text contains no word.
    """

    column: Prose

    @property
    def word(self) -> str:
        """The word; empty for a test of gaps."""
        return str(self.values[0]) if self.values else ""

    @property
    def wanted(self) -> bool:
        """Whether the rows are those with the word, or with any text."""
        return self.operator in ("in", "present")

    @property
    def phrase(self) -> str:
        return phrase_of([self]) if self.word else super().phrase

    def mask(self, matrix: Matrix) -> Mask:
        met = Word.of(self.column, self.word).mask(matrix)
        return met if self.wanted else ~met

    def to_polars(self) -> pl.Expr:
        if not self.word:
            return super().to_polars()
        cells = cells_of(self.column.name).cast(pl.String)
        return cells.str.contains(words.pattern(self.word)).fill_null(False) == self.wanted

    def to_sql(self, spelling: sql.Spelling = sql.STANDARD) -> str:
        if not self.word:
            return super().to_sql(spelling)
        return "NOT " * (not self.wanted) + spelling.contains(self.column.name, self.word)

    def check_stored(self) -> None:
        """Raise ValueError unless the word is one, and so has no meaning in a pattern."""
        if self.word and not words.is_word(self.word):
            raise ValueError("not a word")


def in_own_terms(condition: Condition) -> Condition:
    """A condition on the column of a word, as one on its text. Any other stays as it is."""
    column = condition.column
    if not isinstance(column, Word) or len(condition.values) != 1:
        return condition
    wanted = bool(condition.values[0]) == (condition.operator == "in")
    if not column.word:
        return Contains(column.source, "present" if wanted else "missing")
    return Contains(column.source, "in" if wanted else "not in", (column.word,))


def phrase_of(tests: list[Contains]) -> str:
    """What some tests say of one text, as in: contains "late" and "refund" but not "thanks"."""
    held, lacked = (
        listed((f'"{one.word}"' for one in tests if one.word and one.wanted == wanted), len(tests), joint)
        for wanted, joint in ((True, "and"), (False, "or"))
    )
    gaps = [one for one in tests if not one.word]
    if held:
        return f"contains {held}" + f" but not {lacked}" * bool(lacked)
    if gaps and not (lacked and gaps[0].wanted):
        return gaps[0].phrase
    return "is filled in but " * bool(gaps) + f"does not contain {lacked}"
