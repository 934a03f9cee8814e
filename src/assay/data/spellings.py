"""One category spelled several ways."""

import re
import unicodedata
from collections.abc import Callable, Mapping

_MOST_COMPARED = 1000
_SHORTEST_TYPO = 5


def clear_variants(counts: Mapping[str, int]) -> dict[str, str]:
    """Each label that differs from a commoner one only in case or spacing, with that one."""
    # In genotypes and unit symbols, such as Aa and mW, the case is the meaning.
    symbols = {
        label.casefold()
        for label in counts
        if re.fullmatch(r"[a-z][A-Z]|(?P<letter>[A-Z])(?i:(?P=letter))(?<=[a-z])", label)
    }
    words = {label: count for label, count in counts.items() if label.casefold() not in symbols - {"no"}}
    return _variants(words, folded)


def folded(label: str) -> str:
    """A label without its differences of case and spacing."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())


def likely_variants(counts: Mapping[str, int]) -> dict[str, str]:
    """Labels that differ from a commoner one in accents or punctuation, or are a rare slip of one letter."""
    return _typos(counts) | _variants(counts, _letters)


def _variants(counts: Mapping[str, int], key: Callable[[str], str]) -> dict[str, str]:
    commonest: dict[str, str] = {}
    ranked = sorted(counts, key=lambda label: (-counts[label], label.isupper(), label))
    meant = {label: commonest.setdefault(key(label), label) for label in ranked}
    return {label: usual for label, usual in meant.items() if label != usual}


def _letters(label: str) -> str:
    if re.search(r"[0-9]", label):
        return label
    plain = unicodedata.normalize("NFKD", label.casefold())
    return re.sub(r"[\s._'’\u0300-\u036f]|(?<=\w)-(?=\w)", "", plain) or label


def _typos(counts: Mapping[str, int]) -> dict[str, str]:
    words = [
        label for label in counts if len(label) >= _SHORTEST_TYPO and not re.search(r"[0-9]|\b\w\b", label)
    ]
    words.sort(key=lambda label: (-counts[label], label))
    if not words or counts[words[0]] < 10 * counts[words[-1]]:
        return {}
    from rapidfuzz import distance, process

    common, rare = words[:_MOST_COMPARED], words[-10 * _MOST_COMPARED :]
    edits = process.cdist(rare, common, scorer=distance.OSA.distance, processor=str.casefold, score_cutoff=1)
    pairs = ((rare[row], common[column]) for row, column in zip(*(edits == 1).nonzero(), strict=True))
    return {
        typo: word
        for typo, word in reversed(list(pairs))
        if counts[word] >= 10 * counts[typo] and _is_slip(typo, word)
    }


def _is_slip(typo: str, word: str) -> bool:
    """Short words that swap one letter for another, as Iceland and Ireland do, are usually both real."""
    return len(word) > 7 or len(typo) != len(word) or sorted(typo.casefold()) == sorted(word.casefold())
