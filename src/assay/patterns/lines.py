"""Lines of words as baskets."""

from dataclasses import replace

from assay._runtime.arrays import Ints
from assay._runtime.errors import AssayError
from assay.data.baskets import Baskets
from assay.io.baskets_lines import Lines


def line_baskets(lines: Lines) -> Baskets:
    """A basket for each line."""
    if "-1" in lines.words and "-2" in lines.words:
        raise AssayError(f"{lines.source} holds sequences of events, not baskets. Use assay sequences.")
    return replace(Baskets.from_codes(lines.rows, lines.words), notes=lines.notes)


def header_note(first: Ints, counts: Ints, size: int) -> tuple[str, ...]:
    """A note if the first of `size` baskets looks like a header, given its items' counts and all items'."""
    if (first == 1).all() and (counts == 1).sum() - len(first) < 0.2 * size and size > 5:
        return ("The first basket shares no item with any other. If it is a header, give --header-row 1.",)
    return ()
