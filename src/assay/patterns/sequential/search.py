"""Runs the sequence search: lays out the frequent items, shares out the first level, keeps to the budget."""

import threading

import numpy as np

from assay._runtime.arrays import Int32s, Ints, Mask
from assay._runtime.blocks import run_blocks, thread_count
from assay._runtime.ragged import Ragged, code_counts, offsets_of, owners, recoded, transposed
from assay.data.sequences import Sequences
from assay.patterns.budget import Budget
from assay.patterns.frequent.search import first_level_blocks
from assay.patterns.records import RECORD_CELLS, Batch, Records, batch_of
from assay.patterns.sequential import prefixspan
from assay.patterns.sequential.forecast import forecast
from assay.patterns.sequential.windows import Windows
from assay.patterns.thresholds import Lengths

_STEPS_BEFORE_FORECAST = 1_000_000_000
_FORECAST_MARGIN = 10


def sequence_counts(sequences: Sequences) -> Ints:
    """For each item, the number of sequences that hold it."""
    rows, items = sequences.events.rows, len(sequences.vocabulary)
    return code_counts(recoded(Ragged(rows.offsets[sequences.offsets], rows.cells), np.arange(items)), items)


def search(
    sequences: Sequences,
    counts: Ints,
    windows: Windows,
    lengths: Lengths,
    min_count: int,
    limit: int,
    n_jobs: int | None,
) -> Records:
    """The patterns that reach `min_count`, given the items' `counts`. Raises OverBudget past `limit`."""
    run = _Search(sequences, counts, windows, lengths, min_count, Budget(limit))
    blocks = first_level_blocks(counts[run.frequent], thread_count(n_jobs))
    # Common items have far more patterns after them, so they must not be left until last.
    blocks.sort(key=lambda block: -counts[run.frequent[slice(*block)]].max())
    found = run_blocks(run.after, blocks, n_jobs=n_jobs, label="finding sequences", on_stop=run.budget.cancel)
    # A stack takes the last item first; in that order the answer is the same however the blocks are cut.
    in_order = sorted(zip(blocks, found, strict=True), reverse=True)
    return Records([batch for _, batches in in_order for batch in batches], lengths)


def _sorted_events(events: Ragged, frequent: Mask) -> Ragged:
    kept = recoded(events, np.where(frequent, np.arange(len(frequent)), -1))
    if np.diff(kept.offsets).max(initial=0) <= 1:
        return kept
    return transposed(transposed(kept, len(frequent)), len(events.offsets) - 1)


class _Search:
    def __init__(
        self,
        sequences: Sequences,
        counts: Ints,
        windows: Windows,
        lengths: Lengths,
        min_count: int,
        budget: Budget,
    ) -> None:
        self.budget, self.lengths, self.counts = budget, lengths, counts
        self.frequent = np.flatnonzero(counts >= min_count)
        events = _sorted_events(sequences.events.rows, counts >= min_count)
        starts, event = events.offsets.astype(np.uint32), owners(events.offsets)
        bounds = events.offsets[sequences.offsets]
        sequence_end = np.repeat(bounds[1:].astype(np.uint32), np.diff(bounds))
        self.places = prefixspan.Places(
            events.cells, starts[event + 1], starts[windows.gap_end[event]], sequence_end
        )
        self.span_end = starts[windows.span_end[event]]
        self.longest = int(np.diff(bounds).max(initial=0))
        first_only = not windows.description and np.diff(events.offsets).max(initial=0) <= 1
        self.query = prefixspan.Query(min_count, lengths.most, int(first_only))
        self.occurrences = transposed(Ragged(np.arange(len(event) + 1), events.cells), len(counts))
        self.local, self.lock, self.steps = threading.local(), threading.Lock(), 0

    def after(self, block: tuple[int, int]) -> list[Batch]:
        """The patterns whose first item is in `block`."""
        stack, out = getattr(self.local, "room", None) or self._make_room()
        self._queue(self.frequent[slice(*block)], stack)
        batches = []
        while stack.registers[prefixspan.WAITING]:
            stack = _doubled(stack) if prefixspan.is_cramped(self.places, stack) else stack
            stack.registers[prefixspan.WRITTEN :] = 0
            prefixspan.advance(self.places, self.query, stack, out)
            records = out[: stack.registers[prefixspan.WRITTEN]].copy()
            self.budget.spend(batch_of(records, Lengths(), self.longest).sizes.sum(), len(records))
            batches.append(batch_of(records, self.lengths, self.longest))
            self._note_work(int(stack.registers[prefixspan.STEPS]))
        self.local.room = stack, out
        return batches

    def _note_work(self, steps: int) -> None:
        """A search that turns out to be long is sized up once, so that a hopeless one ends in seconds."""
        with self.lock:
            before, self.steps = self.steps, self.steps + steps
            if not before <= _STEPS_BEFORE_FORECAST < self.steps:
                return
        stack, out = self._make_room()
        self._queue(self.frequent, stack)
        hopeless = _FORECAST_MARGIN * self.budget.limit
        if forecast(self.places, self.query, stack, out, hopeless) > hopeless:
            self.budget.spend(hopeless)

    def _queue(self, items: Ints, stack: prefixspan.Stack) -> None:
        bounds = self.occurrences.offsets[[*items, items[-1] + 1]]
        ends, bounds = self.occurrences.cells[bounds[0] : bounds[-1]], bounds - bounds[0]
        if self.query.first_only:
            first = np.diff(self.places.sequence_end[ends], prepend=0) != 0
            first[bounds[:-1]] = True
            ends, bounds = ends[first], offsets_of(self.counts[items])
        stack.ends[: len(ends)], stack.deadlines[: len(ends)] = ends, self.span_end[ends]
        fields = items << 1, self.counts[items], np.ones_like(items), bounds[:-1], bounds[1:]
        stack.waiting[: len(items)] = np.column_stack(fields)
        stack.registers[prefixspan.WAITING] = len(items)

    def _make_room(self) -> tuple[prefixspan.Stack, Int32s]:
        codes = 2 * len(self.counts)
        matches = 4 * len(self.places.items) + 2 * codes
        stack = prefixspan.Stack(
            waiting=np.empty((2 * codes, 5), np.int64),
            ends=np.empty(matches, np.uint32),
            deadlines=np.empty(matches, np.uint32),
            path=np.empty(self.longest, np.int32),
            registers=np.zeros(3, np.int64),
            tally=np.zeros((codes, 4), np.uint32),
            met=np.empty(codes, np.uint32),
        )
        return stack, np.empty(RECORD_CELLS + self.longest, np.int32)


def _doubled(stack: prefixspan.Stack) -> prefixspan.Stack:
    """A stack with more room for whichever is short: waiting patterns, or their matches."""
    if stack.registers[prefixspan.WAITING] + len(stack.tally) > len(stack.waiting):
        return stack._replace(waiting=np.tile(stack.waiting, (2, 1)))
    return stack._replace(ends=np.tile(stack.ends, 2), deadlines=np.tile(stack.deadlines, 2))
