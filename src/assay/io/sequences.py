"""Reading sequences: SPMF text, one sequence to a line, or an event log."""

import logging
import os
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints
from assay._runtime.errors import AssayError
from assay._runtime.ragged import Ragged
from assay._runtime.words import listed, quoted
from assay.data.baskets import Baskets
from assay.data.sequences import Sequences
from assay.io.baskets_lines import Lines, read_lines
from assay.io.baskets_text import rereadable
from assay.io.options import ReadOptions

_END_OF_EVENT, _END_OF_SEQUENCE = "-1", "-2"


def read_sequences(
    source: Any, *, id: str | None = None, time: str | None = None, item: str | None = None, **options: Any
) -> Sequences:
    """Read sequences from a file, a table, or lists of events.

    A file without named columns has a sequence on each line: SPMF text, where -1 ends an event, or plain
    items, each an event. For an event log name the columns `id`, `time` and `item`: equal times within an
    id form one event, and without `time` each row is one, in the order given. Other options are those of
    `assay.read`. What was done to the input is in the result's `notes`, and logged to the "assay" logger.
    """
    sequences = _load(source, id, time, item, ReadOptions.of(options))
    for note in sequences.notes:
        logging.getLogger("assay").info("%s", note)
    return sequences


def as_sequences(source: Any) -> Sequences:
    """`source` if it is sequences already; otherwise what `read_sequences` makes of it."""
    return _checked(source) if isinstance(source, Sequences) else read_sequences(source)


def _load(source: Any, id: str | None, time: str | None, item: str | None, options: ReadOptions) -> Sequences:
    if id is not None and item is not None:
        return _with_one_spelling(_from_log(source, id, time, item, options))
    if id or time or item:
        raise AssayError("an event log needs both --id and --item, and --time unless its rows are in order.")
    if not isinstance(source, str | os.PathLike) and not hasattr(source, "columns"):
        return _checked(Sequences.from_lists(source))
    with rereadable(source) as again:
        if lines := read_lines(again, options, certain=options.header_row == 0, repeats_allowed=True):
            return _with_one_spelling(_checked(_from_lines(lines)))
        from assay.io.reader import load_table

        table = load_table(again, options)
    columns = listed(map(quoted, table.frame.columns), most=12)
    raise AssayError(
        f"{table.source} is a table. Name its --id, --time and --item columns, from {columns}. "
        "If each line is a sequence, give --header-row 0."
    )


def _with_one_spelling(sequences: Sequences) -> Sequences:
    events = sequences.events.with_one_spelling()
    return replace(sequences, events=events, notes=(*sequences.notes, *events.notes))


def _checked(sequences: Sequences) -> Sequences:
    if not len(sequences.events.rows.cells):
        raise AssayError("there are no items in these sequences.")
    return sequences


def _from_lines(lines: Lines) -> Sequences:
    words, (offsets, cells) = lines.words, lines.rows
    marked = _END_OF_EVENT in words
    if marked and words.str.contains(r"^<\d+>$").any():
        raise AssayError(
            f"{lines.source} has times such as <1>. Give it as an event log, with --id, --time and --item."
        )
    labels = words.replace([_END_OF_EVENT, _END_OF_SEQUENCE], None)
    is_item = labels.is_not_null().to_numpy()[cells]
    places = np.flatnonzero(is_item)
    # An event starts at each item after a mark or at the start of a line; without marks, at every item.
    opens = np.append(True, ~is_item[:-1]) if marked else np.ones(len(cells), np.bool_)
    opens[offsets[:-1]] = True
    starts = np.flatnonzero(opens[places])
    ends = (
        np.flatnonzero((words == _END_OF_SEQUENCE).fill_null(False).to_numpy()[cells])
        if marked
        else offsets[:0]
    )
    events = Baskets.from_codes(Ragged(np.append(starts, len(places)), cells[places]), labels)
    bounds = np.searchsorted(places[starts], _sequence_starts(offsets, ends, places))
    return Sequences(events, bounds, notes=lines.notes)


def _sequence_starts(offsets: Ints, ends: Ints, places: Ints) -> Ints:
    """Each line starts a sequence, as does a -2 that has more items after it on its line."""
    line_ends = offsets[np.searchsorted(offsets, ends, "right")]
    inner = ends[np.searchsorted(places, ends) < np.searchsorted(places, line_ends)]
    return np.union1d(offsets, inner) if len(inner) else offsets


def _from_log(source: Any, id: str, time: str | None, item: str, options: ReadOptions) -> Sequences:
    from assay.io.baskets_long import read_log

    frame, notes = read_log(source, [id, item], [] if time is None else [time], options)
    ids, items = frame.to_series(0), frame.to_series(1)
    if time is None:
        in_order = Sequences.from_log(ids, pl.int_range(len(frame), eager=True), items)
        return replace(in_order, times=None, clock="none", notes=tuple(notes))
    times = frame.to_series(2)
    if times.dtype == pl.String and times.str.contains("^[0-9]{1,18}$").all():
        times = times.cast(pl.Int64)  # Leading zeros mark a code, but not in a column named as the time.
    if not (times.dtype.is_numeric() or times.dtype.is_temporal()):
        why = " ".join(note for note in notes if quoted(times.name) in note) or f"One is {quoted(times[0])}."
        raise AssayError(f"the cells of {quoted(times.name)} are not all dates, times or numbers. {why}")
    return replace(Sequences.from_log(ids, times, items), notes=tuple(notes))
