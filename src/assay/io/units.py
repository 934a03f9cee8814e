"""Telling a row of units, just below the names, from a first record with unreadable cells."""

import re

from assay.io.header import VALUE, WORD, Head

_BRACKETED = re.compile(r"[(\[].*[)\]]")
_UNIT = re.compile(
    r"[^\w<>=]+|[°µμ].{0,6}|\w{1,4}[/·][\w²³^-]{1,6}|[nkcmdMG]?(g|m|s|l|L|W|Wh|Hz|Pa|V|A|J|N|B|bar|mol)[23²³]?|[A-Z]{3}(?<!TBD)(?<!TBC)"
    r"|(?i:units?|years?|yrs?|months?|weeks?|days?|h|hours?|min|minutes|sec|seconds|count|pcs|percent|pct|ppm|ppb|deg\w*"
    r"|lbs?|ft|in|mph|t|tons|tonnes|mmhg|bpm|kcal|rpm|psi|dollars|euros?|[dmy]+[-/.][dmy]+[-/.][dmy]+|hh:mm(:ss)?)"
)


def is_units(head: Head, index: int) -> bool:
    """Whether a row has no value, and units where values belong."""
    if index >= len(head.rows) - 1 or VALUE in head.classes[index]:
        return False
    row, classes, typed = head.rows[index], head.classes[index], set(head.typed)
    words = [row[position] or "" for position in typed if classes[position] == WORD]
    if (
        any(map(_BRACKETED.fullmatch, words))
        or 2 * sum(bool(_UNIT.fullmatch(word)) for word in words) >= len(words) > 0
    ):
        return True
    # A record would have its labels, and would not have a different word under each number.
    return len(words) == classes.count(WORD) > 0 and len(typed) < len(row) and len(set(words)) == len(words)
