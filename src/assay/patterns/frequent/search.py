"""Runs the itemset search: prepares the baskets, shares out the first level, and keeps to the budget."""

import threading
from itertools import pairwise

import numpy as np

from assay._runtime.arrays import Int32s, Ints
from assay._runtime.bitsets import word_count
from assay._runtime.blocks import run_blocks, thread_count
from assay._runtime.ragged import recoded, transposed
from assay.patterns.budget import Budget
from assay.patterns.frequent import eclat
from assay.patterns.frequent.columns import Columns, blank_columns, dense_columns
from assay.patterns.frequent.scope import AnyScope, Scope
from assay.patterns.records import RECORD_CELLS, Batch, Records, batch_of
from assay.patterns.selection import Answer
from assay.patterns.thresholds import Lengths

KINDS = {"all": eclat.ALL, "closed": eclat.CLOSED, "maximal": eclat.MAXIMAL}
# From this share of ones, bitsets over all baskets beat building smaller ones for each item.
_DENSE = 0.1
_PURCHASES_PER_BLOCK = 16_000


def search(
    scope: AnyScope, kind: str, lengths: Lengths, min_count: int, limit: int, n_jobs: int | None
) -> Answer:
    """The itemsets in `scope` that reach `min_count`. Raises OverBudget on meeting more than `limit`."""
    if scope.size < min_count:
        return Records([], lengths)
    if not isinstance(scope, Scope):
        return scope.search(kind, lengths, min_count, limit)
    run = _Search(scope, KINDS[kind], lengths, min_count, Budget(limit))
    blocks = first_level_blocks(run.counts, thread_count(n_jobs))
    batches = run.of_all_baskets()
    for more in run_blocks(
        run.below, blocks, n_jobs=n_jobs, label="finding itemsets", on_stop=run.budget.cancel
    ):
        batches += more
    return Records(batches, lengths, run.codes)


def first_level_blocks(counts: Ints, threads: int) -> list[tuple[int, int]]:
    """Runs of items with about equal counts in all. The answer's order is the same however they are cut."""
    each = int(np.clip(counts.sum() // _PURCHASES_PER_BLOCK, 2, 16))
    shares = np.linspace(0, counts.sum(), threads * each + 1)[1:-1]
    return list(pairwise(sorted({0, *np.searchsorted(counts.cumsum(), shares).tolist(), len(counts)})))


class _Search:
    def __init__(self, scope: Scope, kind: int, lengths: Lengths, min_count: int, budget: Budget) -> None:
        self.budget, self.lengths, self.size = budget, lengths, scope.size
        varying = np.flatnonzero((scope.counts >= min_count) & (scope.counts < scope.size))
        varying = varying[np.argsort(scope.counts[varying], kind="stable")]
        constant = np.flatnonzero(scope.counts == scope.size)
        self.counts, self.codes = scope.counts[varying], np.concatenate([varying, constant, scope.required])
        ranks = np.full(len(scope.counts), -1)
        ranks[varying] = np.arange(len(varying))
        self.baskets = recoded(scope.rows, ranks)
        # Items that are in every basket begin each path.
        self.prefix = np.arange(len(varying), len(self.codes), dtype=np.int32) << 1
        self.prefix[: len(constant)] |= kind == eclat.ALL
        self.longest = len(self.prefix) + int(np.diff(self.baskets.offsets).max())
        sparse = len(self.baskets.cells) < _DENSE * len(varying) * scope.size
        most = lengths.most - (len(scope.required) if kind == eclat.ALL else 0)
        self.query = eclat.Query(kind, min_count, lengths.least, most, int(sparse))
        self.holders = transposed(self.baskets, len(varying)) if sparse else self.baskets
        self.shared = None if sparse else dense_columns(self.baskets, len(varying))
        self.local = threading.local()

    def of_all_baskets(self) -> list[Batch]:
        """The itemsets that every basket holds."""
        if self.query.kind == eclat.MAXIMAL and len(self.counts):
            return []
        return [self._batch(np.array([self.size, len(self.prefix), *self.prefix], np.int32), 0)]

    def below(self, block: tuple[int, int]) -> list[Batch]:
        """The itemsets whose rarest item is in `block`."""
        if not hasattr(self.local, "room"):
            self.local.room = self._make_room()
        columns, stack, out = self.local.room
        stack.nodes[0, eclat.NEXT], stack.registers[eclat.DEPTH] = block[0], 0
        batches, done = [], False
        while not done:
            stack.registers[eclat.WRITTEN :] = 0
            done = eclat.advance(self.baskets, self.holders, columns, self.query, stack, block[1], out)
            batches.append(
                self._batch(out[: stack.registers[eclat.WRITTEN]].copy(), stack.registers[eclat.BARREN])
            )
        return batches

    def _batch(self, records: Int32s, barren: int) -> Batch:
        batch = batch_of(records, self.lengths, self.longest)
        self.budget.spend(batch.sizes.sum() + barren, len(records))
        return batch

    def _make_room(self) -> tuple[Columns, eclat.Stack, Int32s]:
        items, depths, words = len(self.counts), self.longest + 2, word_count(self.size)
        stack = eclat.Stack(
            nodes=np.zeros((depths, 4), np.int64),
            covers=np.empty((depths, words), np.uint64),
            extensions=np.empty((depths, items), np.int64),
            path=np.resize(self.prefix, self.longest),
            registers=np.zeros(5, np.int64),
            tally=np.zeros(items, np.int32),
            company=np.zeros(items + 1, np.uint32),
        )
        stack.nodes[0] = 0, items, len(self.prefix), self.size
        stack.covers[0] = ~np.uint64(0)
        stack.extensions[0] = self.counts << 32 | np.arange(items)
        stack.registers[eclat.WORDS] = words
        columns = self.shared or blank_columns(self.baskets, items)
        return columns, stack, np.empty(RECORD_CELLS + self.longest, np.int32)
