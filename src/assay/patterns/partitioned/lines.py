"""Baskets from partitions of lines."""

import operator
from dataclasses import replace
from typing import NamedTuple

from assay.data.baskets import Baskets, Item
from assay.distributed.parts import Parts
from assay.io.baskets_lines import LineFormat
from assay.io.baskets_parts import Split
from assay.patterns.lines import header_note, line_baskets
from assay.patterns.partitioned.baskets import PartitionedBaskets


class _Lines(NamedTuple):
    baskets: Baskets
    blank: int


def from_lines(parts: Parts[Split], form: LineFormat) -> PartitionedBaskets:
    """A basket for each line."""
    read = parts.map(_read_lines).kept("reading baskets")
    baskets = PartitionedBaskets.merged(read.map(operator.itemgetter(0)))
    changes, blanks, firsts = zip(*read.each(_account, "reading baskets"), strict=True)
    first: list[Item] = next((items for items in firsts if items is not None), [])
    counts = baskets.counts[baskets.vocabulary.is_in(first).to_numpy()]
    notes = *dict.fromkeys(note for notes in changes for note in notes), *form.notes(sum(blanks))
    return replace(baskets, notes=(*notes, *header_note(counts, baskets.counts, len(baskets))))


def _read_lines(split: Split) -> _Lines:
    return _Lines(line_baskets(split[0]), split[1])


def _account(read: _Lines) -> tuple[tuple[str, ...], int, list[Item] | None]:
    """A partition's notes, blank lines and first basket."""
    baskets = read.baskets
    if not len(baskets):
        return baskets.notes, read.blank, None
    return (
        baskets.notes,
        read.blank,
        baskets.vocabulary[baskets.rows.cells[: baskets.rows.offsets[1]]].to_list(),
    )
