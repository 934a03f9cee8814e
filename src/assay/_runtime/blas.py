"""Small matrix products on one thread. BLAS's own threads ignore `n_jobs`, and crawl when a core is busy."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any

from threadpoolctl import ThreadpoolController

_lock = Lock()
# The limit is the whole process's, so the first caller sets it and the last one lifts it.
_holders: list[Any] = []


@contextmanager
def serial_blas() -> Iterator[None]:
    """Hold BLAS to one thread. It also serves as a decorator."""
    with _lock:
        _holders.append(None if _holders else _pools().limit(limits=1))
    try:
        yield
    finally:
        with _lock:
            if limit := _holders.pop():
                limit.restore_original_limits()


@cache
def _pools() -> Any:
    return ThreadpoolController().select(user_api="blas")
