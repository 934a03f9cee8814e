"""What a word is. Splitting a text and searching it with a pattern agree, in every engine.

A word is a run of letters and digits of one group of scripts, in any case. An apostrophe ends a word, and
may also join two into one more: "don't" holds "don", "t" and "don't".
"""

import re
from functools import cache
from itertools import groupby, pairwise

# Latin, Greek and Cyrillic; then Armenian, Hebrew, Arabic, the scripts from India to Ethiopia, and East Asia.
_SCRIPTS = (
    "0-9a-zà-öø-ԯḀ-ῼ",
    "\u0561-\u0587\u05d0-\u05ea\u0621-\u06d3\u0900-\u0963\u0966-\u135a\u3041-\u9fff\uac00-\ud7a3",
)
_APOSTROPHES = "'’"
TOKEN = f"(?i)[{_SCRIPTS[0]}]+(?:[{_APOSTROPHES}][{_SCRIPTS[0]}]+)*|[{_SCRIPTS[1]}]+"


def folded(token: str) -> str:
    """The one spelling of a token in all its cases."""
    if token.isascii():
        return token.lower()
    return re.sub("(?<=.)σ$", "ς", "".join(map(_fold, token)).replace("’", "'"))


def words_in(token: str) -> list[str]:
    """The words that a text with this token contains."""
    if "'" not in token and "’" not in token:
        return [folded(token)]
    parts = re.split(f"[{_APOSTROPHES}]", token)
    return [folded(word) for word in (*parts, *map("'".join, pairwise(parts)))]


def words_of_text(text: str) -> set[str]:
    """All the words that one text contains."""
    return {word for token in re.findall(TOKEN, text) for word in words_in(token)}


def is_word(text: str) -> bool:
    """Whether `text` is one word, as `words_in` gives them."""
    return bool(re.fullmatch(TOKEN, text)) and text in words_in(text)


def pattern(word: str) -> str:
    """The regular expression that a whole text matches if it contains a word, for Polars and DuckDB."""
    other, spelled = f"[^{_script(word)}]", word.replace("'", f"[{_APOSTROPHES}]")
    return f"(?is)^(.*{other})?{spelled}({other}.*)?$"


def plain_pattern(word: str) -> str:
    """The word between two signs, as character classes alone, for engines that fold case in other ways."""
    other = f"[^{_in_every_case(_script(word))}]"
    letters = (_APOSTROPHES if one == "'" else _cases().get(_fold(one), one) for one in word)
    return other + "".join(f"[{spellings}]" for spellings in letters) + other


def _script(word: str) -> str:
    return _SCRIPTS[0] if re.match(f"(?i)[{_SCRIPTS[0]}]", word) else _SCRIPTS[1]


def _fold(letter: str) -> str:
    """Unicode's simple case folding, which keeps one letter for one."""
    return next(one for one in (letter.casefold(), letter.lower(), letter) if len(one) == 1)


@cache
def _cases() -> dict[str, str]:
    """Every spelling of each folded letter that has several."""
    cases: dict[str, str] = {}
    for letter in map(chr, range(0xD800)):
        if (fold := _fold(letter)) != letter:
            cases[fold] = cases.get(fold, fold) + letter
    return cases


@cache
def _in_every_case(script: str) -> str:
    letters = {code for low, high in re.findall("(.)-(.)", script) for code in range(ord(low), ord(high) + 1)}
    letters |= {ord(one) for case in _cases().values() if letters & {*map(ord, case)} for one in case}
    runs = (
        [code for _, code in run] for _, run in groupby(enumerate(sorted(letters)), lambda at: at[1] - at[0])
    )
    return "".join(chr(run[0]) + f"-{chr(run[-1])}" * (len(run) > 1) for run in runs)
