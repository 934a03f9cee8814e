"""Direct identifiers that show by their shape, alone in a cell or inside a sentence."""

from collections.abc import Iterable
from itertools import pairwise

import polars as pl

from assay.privacy.vocabulary import GIVEN_NAMES, HONORIFICS, SURE_GIVEN_NAMES, SURNAMES, WORDY_SURNAMES

NAME, EMAIL, PHONE, CARD, OFFICIAL, ADDRESS, IP = (
    "name", "email", "phone", "card", "official number", "address", "IP address",
)  # fmt: skip
NORTH_AMERICAN = r"1?[2-9][0-9]{2}[2-9][0-9]{6}"
# Where several start at one place, the first wins. The shape with no name keeps dates and fractions whole.
_SHAPES = {
    EMAIL: r"[^\s@<>()\[\],;:\"=/]+@[^\s@<>()\[\],;:\"=/.0-9][^\s@<>()\[\],;:\"=/]*\.[A-Za-z]{2,}"
    r"|[^\s@<>()\[\],;:\"=/]+@[0-9][A-Za-z0-9.-]+\.[A-Za-z]{2,}",
    OFFICIAL: r"<[0-9]{3}-[0-9]{2}-[0-9]{4}>"
    r"|<[A-Z]{2}[0-9]{2}(?: ?[A-Z0-9]{4})(?: ?[0-9]{4}){2,6}(?: ?[0-9]{1,3})?>",
    CARD: r"<[0-9]{4}(?:[ -][0-9]{4}){3}>|<3[0-9]{3}[ -][0-9]{6}[ -][0-9]{4,5}>|<[2-6][0-9]{12,18}>",
    IP: r"<(?:(?:25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9][0-9])\.)(?:[12]?[0-9]?[0-9]\.){2}[12]?[0-9]?[0-9]>",
    PHONE: r"\+[1-9](?:[ ()./-]{0,2}[0-9]){8,14}|(?:\([0-9]{3}\) ?|<[0-9]{3}[ ./-])[0-9]{3}[ .-][0-9]{4}"
    rf"|<0[1-9](?:\.[0-9]{{2}}){{4}}>|<{NORTH_AMERICAN}>",
    "": r"<[0-9]{1,4}[./-][0-9]{1,2}[./-][0-9]{2,4}(?:[T ][0-9]{1,2}:|[^0-9./-]|$)|<[0-9]+\.[0-9]+",
    PHONE + " ": r"\(?<0[1-9](?:[ ()/-]{0,2}[0-9]){8,9}>|<0[1-9][0-9]{1,3}[ /-][0-9]{7,8}>"
    r"|<00[1-9](?:[ /-]?[0-9]){7,13}|<[0-9]{2,3}[ -][0-9]{3,5}[ -][0-9]{2,3}[1-9]>",
    ADDRESS: r"<[0-9]{1,5}[A-Za-z]? (?:[A-Z][A-Za-z'.]+ ){1,3}"
    r"(?:Street|St|Road|Rd|Avenue|Ave|Lane|Ln|Boulevard|Blvd|Terrace|Crescent)>",
}
_CAPITALISED = r"[A-ZÀ-ÞĀ-Ž][A-Za-zÀ-ž'’-]+"
_DOUBLED = [0, 2, 4, 6, 8, 1, 3, 5, 7, 9]
_SPANS = {"row": pl.UInt32, "text": pl.String, "kind": pl.String}


def _bounded(pattern: str) -> str:
    """A pattern in which < and > outside brackets stand for the edges of a word."""
    return pattern if "@" in pattern else pattern.replace("<", r"(?-u:\b)").replace(">", r"(?-u:\b)")


_PATTERNS = {kind: _bounded(pattern) for kind, pattern in _SHAPES.items()}
_ANY = "|".join(_PATTERNS.values())


def shaped_spans(cells: pl.Series) -> pl.DataFrame:
    """The `row`, `text` and `kind` of each e-mail address, telephone number and the like in some text."""
    if not cells.str.contains(r"@|[0-9][^0-9]{0,2}[0-9][^0-9]{0,2}[0-9]|[0-9] [A-Z]").any():
        return pl.DataFrame(schema=_SPANS)
    text = pl.col("text")
    kind = pl.coalesce(
        pl.when(text.str.contains(f"^(?:{pattern})$")).then(pl.lit(kind.strip()))
        for kind, pattern in _PATTERNS.items()
    )
    spans = _extracted(cells, _ANY).with_columns(kind=kind).filter(pl.col("kind") != "")
    bare = spans.filter(pl.col("kind") == CARD, text.str.contains("^[0-9]+$"))["text"].unique()
    return spans.filter(~text.is_in([digits for digits in bare if not passes_luhn(digits)]))


def name_spans(cells: pl.Series) -> pl.DataFrame:
    """The same for people's names: two or three capitalised words that begin with a given name or a title.

    In a label of a few words, as "Victoria Station" is, the last must be a known surname too.
    """
    runs = _extracted(cells, rf"(?:(?:Mrs?|Ms|Mx|Dr|Prof)\.? |{_CAPITALISED} (?:[A-Z]\.? )?)+{_CAPITALISED}")
    if runs.is_empty():
        return pl.DataFrame(schema=_SPANS)
    runs = runs.with_columns(
        prose=cells.gather(runs["row"]).str.contains(r"(?:^|\s)[a-z]+\s.*\s|\s.*\s[a-z]{2}")
    )
    names = [
        (run, prose, _name_in(run, prose)) for run, prose in runs.select("text", "prose").unique().rows()
    ]
    found = pl.DataFrame(names, {"text": pl.String, "prose": pl.Boolean, "name": pl.String}, orient="row")
    named = runs.join(found.drop_nulls(), on=["text", "prose"])
    return named.select("row", text="name", kind=pl.lit(NAME))


def _name_in(run: str, prose: bool) -> str | None:
    words = run.split(" ")
    folded = [word.lower().rstrip(".").removesuffix("'s") for word in words]
    surnames = [word in SURNAMES or (word in WORDY_SURNAMES and not run.isupper()) for word in folded]
    for place, word in enumerate(folded[:-1]):
        titled = word in HONORIFICS
        if ((titled or word in GIVEN_NAMES) and any(surnames[place + 1 : place + 3])) or (
            prose and (titled or word in SURE_GIVEN_NAMES)
        ):
            return " ".join(words[place:])
    return None


def _extracted(cells: pl.Series, pattern: str) -> pl.DataFrame:
    found = cells.str.extract_all(pattern).alias("text").to_frame().with_row_index("row")
    return found.filter(pl.col("text").list.len() > 0).explode("text")


def spans_in(cells: pl.Series, known: Iterable[pl.Series] = (), *, guess_names: bool = True) -> pl.DataFrame:
    """Every direct identifier in some text. `known` are named by their kind, and found as they are."""
    guessed = [name_spans(cells)] if guess_names else []
    return pl.concat([shaped_spans(cells), *guessed, *(_known_spans(cells, one) for one in known)])


def _known_spans(cells: pl.Series, known: pl.Series) -> pl.DataFrame:
    found = cells.str.extract_many(known.implode(), ascii_case_insensitive=True, leftmost=True)
    spans = pl.DataFrame({"text": found, "cell": cells}).with_row_index("row")
    spans = spans.filter(pl.col("text").list.len() > 0).explode("text")
    # "Al Cox" is not in "Royal Coxswain".
    whole = [_stands_alone(text, cell) for text, cell in spans.select("text", "cell").rows()]
    return spans.filter(pl.Series(whole, dtype=pl.Boolean)).select("row", "text", kind=pl.lit(known.name))


def _stands_alone(text: str, cell: str) -> bool:
    pieces = cell.split(text)
    edges = (before[-1:] + after[:1] for before, after in pairwise(pieces))
    return any(not any(letter.isascii() and letter.isalpha() for letter in edge) for edge in edges)


def masked(cells: pl.Series, spans: pl.DataFrame) -> pl.Series:
    """Text with each of its spans replaced by its kind in brackets."""
    if spans.is_empty():
        return cells
    longest_first = spans.sort(-pl.col("text").str.len_bytes().cast(pl.Int64), "text", "kind").unique(
        "text", keep="first", maintain_order=True
    )
    masks = "[" + longest_first["kind"] + "]"
    return cells.str.replace_many(longest_first["text"].to_list(), masks.to_list(), leftmost=True)


def passes_luhn(digits: str) -> bool:
    """Whether a number ends in the check digit that card numbers have."""
    values = [int(digit) for digit in reversed(digits)]
    return (sum(values[::2]) + sum(_DOUBLED[value] for value in values[1::2])) % 10 == 0
