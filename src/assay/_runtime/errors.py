"""The errors and warnings that assay addresses to its user."""

from collections.abc import Iterable
from difflib import get_close_matches


class AssayError(ValueError):
    """Bad input or usage. The message says what is wrong, where, and what to do."""


class TimeLimitError(AssayError):
    """A computation ran past its time limit."""


class AssayWarning(UserWarning):
    """The input was read, but part of it needs a person's decision."""


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the known name nearest to `name`, or else the first few."""
    by_folded = {option.casefold(): option for option in known}
    if close := get_close_matches(name.casefold(), by_folded, n=1):
        return f'Did you mean "{by_folded[close[0]]}"?'
    shown = ", ".join(f'"{option}"' for option in list(by_folded.values())[:8])
    return f"Choose from {shown}{', ...' if len(by_folded) > 8 else '.'}"
