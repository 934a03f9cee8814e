"""Telling a row of units, just below the names, from a first record with unreadable cells."""

import re

from assay.io.header import VALUE, WORD, Head

_UNIT = re.compile(
    r"[(\[].*[)\]]|[%‰$£€¥°µμ].{0,8}|\w{1,4}[/·][\w²³^-]{1,6}|USD|EUR|GBP|CHF|JPY"
    r"|[nkcmdMG]?(g|m|s|l|L|W|Wh|Hz|Pa|V|A|J|N|B|bar|mol)[23²³]?"
    r"|(?i:units?|text|years?|yrs?|months?|weeks?|days?|h|hours?|min|minutes|sec|seconds|count|pcs|percent"
    r"|pct|ppm|ppb|deg\w*|lbs?|ft|in|mph|t|tons|tonnes|mmhg|bpm|kcal|rpm|psi|dollars|euros?"
    r"|[dmy]+[-/.][dmy]+[-/.][dmy]+|hh:mm(:ss)?)"
)


def is_units(head: Head, index: int) -> bool:
    """Whether a row has no value, and units where values belong."""
    if index >= len(head.rows) - 1 or VALUE in head.classes[index]:
        return False
    if set(head.rows[index]) - {None} == {"-"}:
        return True
    typed = set(head.typed)
    cells = [
        (cell or "", position in typed)
        for position, cell in enumerate(head.rows[index])
        if head.classes[index][position] == WORD
    ]
    words, labels = ([cell for cell, is_typed in cells if is_typed == side] for side in (True, False))
    known = [word for word in words if _UNIT.fullmatch(word)]
    if labels:
        # A record has its labels, so the case for units must be strong.
        return bool(known) and (
            all(map(_UNIT.fullmatch, labels)) or (len(set(known)) > 1 and 2 * len(known) > len(words))
        )
    return bool(known) or (len(set(words)) == len(words) > 0 and len(head.rows[index]) > 1)
