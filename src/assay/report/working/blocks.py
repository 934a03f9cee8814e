"""Working as plain data. Every text may hold a user's own, so only a renderer adds markup."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_NUMBER = re.compile(r"-?[\d.,]+(e[-+]\d+)?%?|-?∞|[?…]?")


@dataclass(frozen=True)
class Title:
    """The start of one method's working."""

    text: str


@dataclass(frozen=True)
class Step:
    """The heading of a step."""

    text: str


@dataclass(frozen=True, init=False)
class Equation:
    """Equal things: a name or a formula, its substitution, and the result."""

    sides: tuple[str, ...]

    def __init__(self, *sides: str) -> None:
        object.__setattr__(self, "sides", tuple(dict.fromkeys(filter(None, sides))))


@dataclass(frozen=True)
class Table:
    """Cells under `names`. `rest` says what is left out."""

    names: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    rest: str = ""

    @property
    def numbers(self) -> list[int]:
        """The positions of the columns that hold only numbers."""
        columns = enumerate(zip(*self.rows, strict=True))
        return [at for at, cells in columns if all(map(_NUMBER.fullmatch, cells))]


# A bare string is a paragraph.
Block = Title | Step | Equation | Table | str
Blocks = Iterator[Block]
