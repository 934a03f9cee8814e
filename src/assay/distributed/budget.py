"""How much memory a run may use."""

import re

from assay._runtime.errors import AssayError
from assay._runtime.memory import free_memory
from assay._runtime.words import quoted

_SHARE_OF_FREE = 0.5
_LEAST, _MOST = 10**4, 2**50
_SIZE = re.compile(r"\s*([0-9]+\.?[0-9]*|\.[0-9]+)\s*(?:([kmgt])(i?))?b?\s*", re.IGNORECASE)


def budget_of(memory: str | float | None) -> int:
    """The bytes that a size such as "2GB" or "512MiB" names; by default, half of what is free."""
    if memory is None:
        return int(min(free_memory() * _SHARE_OF_FREE, _MOST))
    size = memory if isinstance(memory, int | float) else _bytes(str(memory))
    if not size >= _LEAST:
        raise AssayError(f"--memory takes a size with its unit, such as 2GB or 500MB, not {quoted(memory)}.")
    return int(min(size, _MOST))


def _bytes(text: str) -> float:
    if not (found := _SIZE.fullmatch(text)):
        return 0
    number, prefix, binary = found.groups()
    return float(number) * float(1024 if binary else 1000) ** " kmgt".index((prefix or " ").lower())
