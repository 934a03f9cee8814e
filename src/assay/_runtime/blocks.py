"""The block runner: threads, progress, time limits and Ctrl-C for every kernel."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from assay._runtime.errors import AssayError, TimeLimitError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
Watcher = Callable[[str, int, int], None]

_STEPS_PER_BLOCK = 50_000_000
_POLL_SECONDS = 0.1
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def thread_count(n_jobs: int | None) -> int:
    """Threads for `n_jobs`: None and -1 mean all cores, -2 all but one, as in scikit-learn."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if n_jobs == 0:
        raise AssayError("the number of jobs cannot be 0. Give 1 or more, or -1 for all cores.")
    if n_jobs is None:
        return cores
    return n_jobs if n_jobs > 0 else max(1, cores + 1 + n_jobs)


def spans(total: int, steps_each: float) -> list[tuple[int, int]]:
    """Cut `range(total)` into blocks of at most about 100 ms, given the inner-loop steps per element.

    The cuts ignore the clock and the thread count, so results cannot depend on either.
    """
    size = max(1, int(_STEPS_PER_BLOCK / max(steps_each, 1)))
    return [(start, min(start + size, total)) for start in range(0, total, size)]


def run_blocks(
    work: Callable[[Item], Outcome],
    blocks: Sequence[Item],
    *,
    n_jobs: int | None = None,
    label: str = "",
    seconds: float | None = None,
    on_stop: Callable[[], None] | None = None,
) -> list[Outcome]:
    """Call `work` on each block, on a pool of threads, and return the outcomes in order.

    Ctrl-C, an error or the time limit drops the blocks that have not started, calls `on_stop` (which
    may tell long blocks to return) and waits for the running ones.
    """
    threads = thread_count(n_jobs)
    if len(blocks) <= 1 and on_stop is None:
        return [work(block) for block in blocks]
    # A pool per call: no thread outlives the work, so the process may fork at any other time.
    with ThreadPoolExecutor(threads, thread_name_prefix="assay") as pool:
        try:
            return _collect([pool.submit(work, block) for block in blocks], label, seconds)
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            if on_stop:
                on_stop()
            raise


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    """Have labelled runs in this thread call `watcher(label, done, total)` as they advance."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def _collect(futures: list[Future[Outcome]], label: str, seconds: float | None) -> list[Outcome]:
    watcher = _watcher.get() if label else None
    started = time.monotonic()
    outcomes: list[Outcome] = []
    while len(outcomes) < len(futures):
        if seconds is not None and time.monotonic() - started > seconds:
            raise TimeLimitError(f"{label or 'the work'} did not finish within {seconds:g} seconds.")
        following = futures[len(outcomes)]
        if following.done() or wait([following], _POLL_SECONDS).done:
            outcomes.append(following.result())
        if watcher:
            watcher(label, len(outcomes), len(futures))
    return outcomes
