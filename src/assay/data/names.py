"""Column names: finding the one that a user means, and the hints that a name gives."""

import re
from collections.abc import Iterable, Sequence

from assay._runtime.errors import AssayError, suggestion

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_IDENTIFYING = {"id", "key", "uuid", "guid"}
_CODING = {"zip", "zipcode", "postcode", "postal"}


def resolve(name: str, names: Sequence[str], source: str) -> str:
    """The column that `name` means: itself, or the only one that differs in case or outer spaces."""
    name = str(name)
    if name in names:
        return name
    alike = [known for known in names if known.strip().casefold() == name.strip().casefold()]
    if len(alike) == 1:
        return alike[0]
    raise AssayError(f'no column "{name}" in {source}. {suggestion(name, names)}')


def as_names(names: str | Iterable[str]) -> list[str]:
    """One name or several, as a list."""
    return [
        str(name)
        for name in (names if isinstance(names, Iterable) and not isinstance(names, str) else [names])
    ]


def words_of(name: str) -> list[str]:
    """The lower-case words of a name in any style: "customerID" gives customer and id."""
    return [word.lower() for word in _WORD.findall(name)]


def suggests_identifier(name: str) -> bool:
    """Whether the name ends in a word such as "id", or begins with "id"."""
    words = words_of(name)
    return bool(words) and (words[-1] in _IDENTIFYING or words[0] == "id")


def suggests_numbering(name: str) -> bool:
    """Whether the name ends as "order_no" and "account number" do."""
    return words_of(name)[-1:] in (["no"], ["nr"], ["num"], ["number"], ["ref"])


def suggests_code(name: str) -> bool:
    """Whether the name says that its numbers are labels, as postal codes are."""
    words = words_of(name)
    return bool(words) and (words[-1] in {*_CODING, "code"} or _CODING.issuperset(words))


def unpatterned(name: str) -> str:
    """`name`, unless it has the form ^...$: Polars takes that for a pattern, so it gets a final _."""
    return name + "_" if name.startswith("^") and name.endswith("$") else name


def distinct_names(names: Iterable[str | None]) -> list[str]:
    """Names made usable: a blank becomes column_N, and a repeat gets _2, _3 and so on."""
    wanted = [
        unpatterned(" ".join((name or "").split())) or f"column_{index}"
        for index, name in enumerate(names, 1)
    ]
    taken, copies, result = set(wanted), dict.fromkeys(wanted, 0), []
    for name in wanted:
        copies[name] += 1
        if copies[name] > 1:
            while f"{name}_{copies[name]}" in taken:
                copies[name] += 1
            name = f"{name}_{copies[name]}"
            taken.add(name)
        result.append(name)
    return result
