"""Partitions on a dask.distributed cluster. Scheduling, retries and spilling are Dask's.

Work travels as bytes that only a worker unpacks, so the scheduler does not need assay.
"""

import logging
import operator
import pickle
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from importlib import import_module
from typing import Any

import cloudpickle
import dask
import distributed
import polars as pl
from distributed.comm import CommClosedError

from assay._runtime.errors import AssayError
from assay._runtime.version import __version__
from assay.distributed.driver import ahead

_CONNECT_SECONDS, _WORKERLESS_SECONDS, _POLL_SECONDS = 10, 60, 2
_LOOPBACK = "127.0.0.1"
Calls = list[tuple[Any, ...]]


@contextmanager
def connected(scheduler: Any, cores: int) -> Iterator[Any]:
    """A client whose workers all run this assay. One that the caller gave stays open."""
    with ExitStack() as stack:
        if isinstance(scheduler, distributed.Client):
            client = scheduler
        else:
            stack.enter_context(_quiet())
            client = _client(stack.enter_context(_local(cores)) if scheduler == "local" else scheduler)
            stack.callback(client.close)
        _check_workers(client)
        yield client


def map_described(client: Any, work: Callable[..., Any], calls: Calls) -> Iterator[Any]:
    """The outcome of each call, in order. Only a few wait to be fetched at any time."""
    with _faults(client):
        shared = _shared(client, work)

        def start(*call: Any) -> Any:
            return client.submit(operator.call, shared, cloudpickle.dumps(call), pure=False)

        for future in ahead(start, calls, 2 * sum(client.nthreads().values()) + 2):
            yield _outcome(client, future)


def map_delayed(client: Any, work: Callable[..., Any], calls: Calls) -> Iterator[Any]:
    """The same where each call begins with a `Delayed`. They go as one graph, since they may share steps."""
    shared = partial(_unpacked, work) if client is None else _shared(client, work)
    tasks = [dask.delayed(operator.call)(shared, cloudpickle.dumps(rest), part) for part, *rest in calls]
    if client is None:
        yield from dask.compute(*tasks)
        return
    _check_workers(client)
    with _faults(client):
        futures = client.compute(tasks)[::-1]
        while futures:
            yield _outcome(client, futures.pop())


def _shared(client: Any, work: Callable[..., Any]) -> Any:
    # A task rather than scattered data: Dask can make it again if the worker that holds it is lost.
    return client.submit(pickle.loads, cloudpickle.dumps(partial(_unpacked, work)), pure=False)


def _unpacked(work: Callable[..., Any], arguments: bytes, *computed: Any) -> Any:
    return work(*computed, *pickle.loads(arguments))


def _outcome(client: Any, future: Any) -> Any:
    while not future.done():
        with suppress(TimeoutError):
            return future.result(timeout=_POLL_SECONDS)
        _await_workers(client)
    return future.result()


def _await_workers(client: Any) -> None:
    deadline = time.monotonic() + _WORKERLESS_SECONDS
    while not client.nthreads():
        if time.monotonic() > deadline:
            raise AssayError(
                f"the Dask scheduler has had no worker for {_WORKERLESS_SECONDS} seconds. "
                f"Start one with: dask worker {client.scheduler.address}"
            )
        time.sleep(0.2)


def _check_workers(client: Any) -> None:
    def versions() -> tuple[str, str]:
        # A local function travels as code, so it runs where assay is absent.
        return import_module("assay").__version__, import_module("polars").__version__

    with _faults(client):
        _await_workers(client)
        answers = client.run(versions, on_error="return")
    for address, answer in sorted(answers.items()):
        if isinstance(answer, ImportError):
            raise AssayError(f"the Dask worker {address} cannot import assay. {_INSTALL}")
        if isinstance(answer, tuple | list) and tuple(answer) != (__version__, pl.__version__):
            raise AssayError(
                f"the Dask worker {address} has assay {answer[0]} and Polars {answer[1]}. {_INSTALL}"
            )


_INSTALL = f"Install assay {__version__} and Polars {pl.__version__} on every worker."


@contextmanager
def _faults(client: Any) -> Iterator[None]:
    try:
        yield
    except distributed.KilledWorker:
        raise AssayError(
            "one partition ended every Dask worker that tried it, probably for lack of memory. "
            "Give the workers more, or make partitions smaller with a lower --memory."
        ) from None
    except ImportError as error:
        raise AssayError(f"a Dask worker cannot import {error.name}. {_INSTALL}") from None
    except Exception as error:
        lost = isinstance(error, CancelledError | CommClosedError) or client.status != "running"
        if isinstance(error, AssayError) or not lost:
            raise
        raise AssayError("lost the connection to the Dask scheduler. Check that it is running.") from None


def _client(scheduler: Any) -> Any:
    try:
        if not scheduler:
            raise ValueError
        return distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError):
        raise AssayError(
            f'cannot reach a Dask scheduler at "{scheduler}". '
            "Give the address that `dask scheduler` printed, such as tcp://host:8786, or local."
        ) from None


def _local(cores: int) -> Any:
    """A worker process for each core. Nothing listens beyond this machine."""
    return distributed.LocalCluster(
        host=_LOOPBACK,
        n_workers=cores,
        threads_per_worker=1,
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": f"{_LOOPBACK}:0"},
        silence_logs=logging.CRITICAL,
        env={"POLARS_MAX_THREADS": "1"},
    )


@contextmanager
def _quiet() -> Iterator[None]:
    """Dask logs a traceback for each fault that assay goes on to put in one sentence."""
    logger = logging.getLogger("distributed")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        logger.setLevel(level)
