import sqlite3
import unicodedata

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assay.conditions import Rule
from assay.conditions.contains import Contains
from assay.data import Column, Kind, Schema, words
from assay.data.prose import Prose
from assay.prepare.expressions import checked
from tests.duck import connect

REVIEW = Prose.of(Column('the "review"', Kind.TEXT))
WORDS = ["refund", "don't", "don", "été", "καλός", "ошибка", "straße", "sk", "İyi", "שלום", "सेवा", "μm"]
PIECES = [
    *WORDS,
    "REFUND",
    "Don’T",
    "ÉTÉ",
    "ΚΑΛΌΣ",
    "Ошибка",
    "STRAẞE",
    "ſ\u212a",
    "iyi",
    "µm",
    "s",
    "7",
    "好",
]
SIGNS = [" ", "", "\n", "-", "_", "'", "’", "!", "…", "\u0301", "\x85", "\u00a0", "😀", "।", "%", "*", "\\"]
TEXTS = st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from(SIGNS)).map("".join), max_size=4).map(
    "".join
)


def selections(rule, texts):
    """The rows that each rendering selects."""
    frame = pl.DataFrame({REVIEW.name: pl.Series(texts, dtype=pl.String)}).with_row_index("row")
    query = f"SELECT row FROM t WHERE {rule.to_sql()} ORDER BY row"
    return [
        np.flatnonzero(rule.mask(Schema((REVIEW,)).encode(frame))).tolist(),
        frame.filter(rule.to_polars())["row"].to_list(),
        [row for (row,) in connect(frame).execute(query).fetchall()],
        frame.sql(f"SELECT row FROM self WHERE {checked(rule.to_sql())}")["row"].to_list(),
    ]


def has(word):
    return Contains(REVIEW, "in", (word,))


def lacks(word):
    return Contains(REVIEW, "not in", (word,))


@pytest.mark.parametrize(
    ("word", "yes", "no"),
    [
        (
            "refund",
            ["Refund!", "a\nREFUND\nb", "non-refund", "«refund»", "refund's"],
            ["refunds", "refund2", "érefund"],
        ),
        ("don't", ["I DON’T", "'don't'"], ["dont", "don t", "don'ts"]),
        ("café", ["CAFÉ…", "café好"], ["cafe", "cafés"]),
        ("καλός", ["ΚΑΛΌΣ."], ["καλόςς"]),
    ],
)
def test_a_word_is_whole_and_in_any_case(word, yes, no):
    texts = [*yes, *no, None]
    assert selections(Rule((has(word),)), texts) == [list(range(len(yes)))] * 4
    assert selections(Rule((lacks(word),)), texts) == [list(range(len(yes), len(texts)))] * 4


@settings(max_examples=25)
@given(st.lists(TEXTS | st.none(), min_size=20, max_size=40), st.sampled_from(WORDS), st.sampled_from(WORDS))
def test_every_rendering_selects_the_same_rows(texts, first, second):
    mask, *others = selections(Rule((has(first), lacks(second))), texts)
    assert others == [mask] * 3


@pytest.mark.parametrize("word", ["sk", "שלום"])
def test_engines_agree_on_which_signs_end_a_word(word):
    # Each engine knows its own edition of Unicode, so the signs are those that all editions have.
    signs = map(chr, [*range(1, 0x3100), *range(0xA000, 0xAC10), 0xD7A3, 0xFF01])
    texts = [word + sign for sign in signs if unicodedata.ucd_3_2_0.category(sign) != "Cn"] + [word + "😀"]
    mask, *others = selections(Rule((has(word),)), texts)
    lite, glob = sqlite3.connect(":memory:"), f"*{words.plain_pattern(word)}*"
    globbed = [
        row
        for row, text in enumerate(texts)
        if lite.execute("SELECT ? GLOB ?", (f" {text} ", glob)).fetchone()[0]
    ]
    assert 0 < len(mask) < len(texts)
    assert [*others, globbed] == [mask] * 4


def test_wording():
    gap, filled = Contains(REVIEW, "missing"), Contains(REVIEW, "present")
    said = {
        (has("a"),): 'contains "a"',
        (lacks("a"), lacks("b")): 'does not contain "a" or "b"',
        (has("a"), lacks("b"), filled, has("c")): 'contains "a" and "c" but not "b"',
        (lacks("a"), filled): 'is filled in but does not contain "a"',
        (lacks("a"), gap): "is missing",
    }
    assert [str(Rule(tests)) for tests in said] == [f"{REVIEW.name} {text}" for text in said.values()]
    assert selections(Rule((lacks("a"), filled)), ["a", "b", None]) == [[1]] * 4


def test_a_stored_word_cannot_be_a_pattern():
    has("don't").check_stored()
    with pytest.raises(ValueError, match="not a word"):
        has("(a+)+").check_stored()
