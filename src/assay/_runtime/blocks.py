"""The block runner: threads, progress, time limits and Ctrl-C for every kernel."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from queue import Empty, SimpleQueue
from threading import Thread
from typing import TypeVar

from assay._runtime.errors import AssayError, TimeLimitError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
Watcher = Callable[[str, int, int], None]
_Finished = SimpleQueue[tuple[int, Outcome] | BaseException]

_STEPS_PER_BLOCK = 50_000_000
_POLL_SECONDS = 0.1
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)
_stopped: ContextVar[list[bool] | None] = ContextVar("stopped", default=None)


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
    waiting = deque(enumerate(blocks))
    finished: _Finished[Outcome] = SimpleQueue()
    stopped: list[bool] = []
    # Threads per call: none outlives the work, so the process may fork at any other time.
    workers = [
        Thread(target=_serve, args=(work, waiting, finished, stopped), name="assay")
        for _ in range(min(threads, len(blocks)))
    ]
    try:
        for worker in workers:
            worker.start()
        return _collect(finished, len(blocks), label, seconds)
    except BaseException:
        waiting.clear()
        stopped.append(True)
        if on_stop:
            on_stop()
        raise
    finally:
        for worker in filter(Thread.is_alive, workers):
            worker.join()


@contextmanager
def meanwhile(prepare: Callable[[], object]) -> Iterator[None]:
    """Call `prepare` on another thread while the block runs. It must be a head start, and no more."""
    thread = Thread(target=prepare, name="assay-start")
    thread.start()
    try:
        yield
    finally:
        thread.join()


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    """Have labelled runs in this thread call `watcher(label, done, total)` as they advance."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def advance(label: str, done: int, total: int) -> None:
    """Tell a long loop's progress. Within a block whose run has been stopped, end the loop."""
    if _stopped.get():
        raise KeyboardInterrupt
    if label and (watcher := _watcher.get()):
        watcher(label, done, total)


def _serve(
    work: Callable[[Item], Outcome],
    waiting: deque[tuple[int, Item]],
    finished: _Finished[Outcome],
    stopped: list[bool],
) -> None:
    _stopped.set(stopped)
    # A deque and a SimpleQueue take no lock in Python code, so Ctrl-C can never leave one held.
    while True:
        try:
            position, block = waiting.popleft()
        except IndexError:
            return
        try:
            finished.put((position, work(block)))
        except BaseException as error:
            waiting.clear()
            finished.put(error)


def _collect(finished: _Finished[Outcome], total: int, label: str, seconds: float | None) -> list[Outcome]:
    started = time.monotonic()
    outcomes: dict[int, Outcome] = {}
    while len(outcomes) < total:
        if seconds is not None and time.monotonic() - started > seconds:
            raise TimeLimitError(f"{label or 'the work'} did not finish within {seconds:g} seconds.")
        with suppress(Empty):
            news = finished.get(timeout=_POLL_SECONDS)
            if isinstance(news, BaseException):
                raise news
            outcomes[news[0]] = news[1]
        advance(label, len(outcomes), total)
    return [outcomes[position] for position in range(total)]
