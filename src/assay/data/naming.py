"""The parts of a text that may name a person or a place, and the columns that hold little else."""

import polars as pl

from assay.data.lexicon import GIVEN_NAMES
from assay.data.names import words_of
from assay.data.words import TOKEN

_NAME = r"\p{Lu}[\pL'’-]+"
_TITLES = (
    "mr|mrs|ms|mx|dr|prof|sir|madam|herr|frau|mme|sra|named|name is|dear|hi|hello|regards|sincerely|signed"
    "|(?:spoke|speak|talked|talk) (?:to|with)|(?:handled|served|helped|seen) by"
)
_STREETS = "st|street|rd|road|ave|avenue|lane|ln|drive|way|blvd|boulevard|court|place|close|terrace|square"
_CUED = "|".join(
    [
        r"[\w.+-]*@[\w.-]+|(?:https?://|www\.)\S+|[\w-]+\.(?:com|org|net)\b",
        rf"\b(?:{_TITLES})[.,]?\s+[\pL'’-]+",
        rf"\b\d+\w?,? (?:[\pL.]+ ){{1,3}}(?:{_STREETS})\b",
        rf"\b(?:{'|'.join(sorted(GIVEN_NAMES))})\b(?: [\pL'’-]+)?",
        r"\bvan de[nr] \pL+",
        r"\w*\d\w*",
    ]
)
# German gives every noun a capital, so a word after an article is no name. "am" is English too.
_NOUN = (
    r"\b(?:[Dd](?:er|ie|as|en|em|es)|(?:[Ee]|[KkMm]e)in(?:e[mnrs]?)?|[Uu]nser(?:e[mnrs]?)?|zu[mr]|vom|beim)"
    r"(?: \p{Ll}+e[mnrs]?)? \p{Lu}\p{Ll}+"
)
_ABOUT_PEOPLE = {"name", "names", "surname", "address", "addr", "street", "email", "author", "authors"}
_SAMPLE_TEXTS = 500


def without_names(texts: pl.Series) -> pl.Series:
    """Texts less their addresses, links, numbers, known or titled names, and capitalised words.

    A capital means nothing at the start of a sentence, unless the next word has one too.
    """
    plain = texts.str.replace_all(f"(?i){_CUED}", "0")
    nouns = plain.str.extract_all(_NOUN).list.join(" ").str.to_lowercase()
    plain = plain.str.replace_all(_NOUN, "0") + " " + nouns
    # A text that is all in capitals tells nothing by them.
    plain = plain.zip_with(plain.str.contains(r"\p{Ll}"), plain.str.to_lowercase())
    plain = plain.str.replace_all(rf"\b{_NAME}(?:,? \p{{Lu}}\p{{Ll}}[\pL'’-]*)+", "0")
    return plain.str.replace_all(r"([\pL\d,] +[(\"“]?)\p{Lu}\p{Ll}[\pL'’-]*", "${1}0")


def is_prose(cells: pl.Series) -> bool:
    """Whether a column of free text holds sentences or phrases, and not names, addresses or titles."""
    texts = cells.drop_nulls().cast(pl.String).unique().sort()
    texts = texts.gather_every(len(texts) // _SAMPLE_TEXTS + 1)
    if _ABOUT_PEOPLE.intersection(words_of(cells.name)[-1:]):
        return False
    kept = without_names(texts).str.replace_all("0", " ")
    return 2 * kept.str.count_matches(TOKEN).sum() > texts.str.count_matches(TOKEN).sum()
