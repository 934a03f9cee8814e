"""The driver: it runs a step's work on each partition, and hands back the outcomes in order."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from assay._runtime.blocks import advance, thread_count
from assay._runtime.errors import AssayError
from assay._runtime.lazy import lazy
from assay.distributed.budget import budget_of

Outcome = TypeVar("Outcome")
Pending = TypeVar("Pending")

# Larger partitions are no faster, and more of them at once than this only cost memory.
_LARGEST_PARTITION, _MOST_IN_FLIGHT = 2**28, 2**30
# Smaller ones save nothing beside what Python itself takes, and each has a fixed cost in time.
_SMALLEST_PARTITION, _WORTH_A_THREAD = 2**23, 2**26


def is_dask(source: object) -> bool:
    """Whether `source` is a Dask collection, told without loading Dask."""
    return hasattr(type(source), "__dask_graph__")


@contextmanager
def driving(
    memory: str | float | None = None, scheduler: Any = None, n_jobs: int | None = None
) -> Iterator["Driver"]:
    """A driver within `memory`. `scheduler` is a Dask scheduler's address, "local", or a `Client`."""
    with ExitStack() as stack:
        driver = Driver(budget_of(memory), thread_count(n_jobs), stack)
        if scheduler is not None:
            driver.client = stack.enter_context(_cluster().connected(scheduler, driver.threads))
        yield driver


class Driver:
    """Runs partitions on threads, as many at a time as `memory` allows, or else through a Dask `client`."""

    def __init__(self, memory: int, threads: int, cleanup: ExitStack) -> None:
        self.memory, self.threads, self._cleanup = memory, threads, cleanup
        self.client: Any = None
        in_flight = min(memory // 4, _MOST_IN_FLIGHT)
        self._at_once = min(threads, max(2, in_flight // _WORTH_A_THREAD))
        self.partition_bytes = max(_SMALLEST_PARTITION, min(_LARGEST_PARTITION, in_flight // self._at_once))

    @property
    def remote(self) -> bool:
        """Whether the work runs in other processes."""
        return self.client is not None

    def streams(self, need: float) -> bool:
        """Whether a job that takes `need` bytes in one piece is to be done in partitions."""
        return self.remote or need > self.memory

    @lazy
    def scratch(self) -> Path:
        """A private folder on this machine, which is removed with the driver."""
        from tempfile import TemporaryDirectory

        return Path(self._cleanup.enter_context(TemporaryDirectory(prefix="assay-")))

    def map(
        self, work: Callable[..., Outcome], parts: Sequence[Any], *more: Iterable[Any], label: str = ""
    ) -> Iterator[Outcome]:
        """`work` of each part, and of its item in each of `more`. A Dask `Delayed` stands for its value."""
        calls = list(zip(parts, *more, strict=True))
        if parts and is_dask(parts[0]):
            outcomes = _cluster().map_delayed(self.client or _current_client(), work, calls)
        elif self.remote:
            outcomes = _cluster().map_described(self.client, work, calls)
        else:
            outcomes = self._on_threads(work, calls)
        for done, outcome in enumerate(outcomes, 1):
            advance(label, done, len(calls))
            yield outcome

    def _on_threads(self, work: Callable[..., Outcome], calls: list[tuple[Any, ...]]) -> Iterator[Outcome]:
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(self._at_once, "assay") as pool:
            for future in ahead(partial(pool.submit, work), calls, self._at_once):
                yield future.result()


def ahead(start: Callable[..., Pending], calls: Iterable[tuple[Any, ...]], most: int) -> Iterator[Pending]:
    """Each call once it has been started, with up to `most` later ones started too."""
    started: deque[Pending] = deque()
    for call in calls:
        started.append(start(*call))
        if len(started) > most:
            yield started.popleft()
    while started:
        yield started.popleft()


def _current_client() -> Any:
    """The client that Dask itself would use for a collection, if there is one."""
    try:
        return sys.modules["distributed"].default_client()
    except (KeyError, ValueError):
        return None


def _cluster() -> Any:
    try:
        from assay.distributed import cluster
    except ImportError:
        raise AssayError(
            'a cluster needs the dask extra. In assay\'s folder, run: pip install ".[dask]"'
        ) from None
    return cluster
