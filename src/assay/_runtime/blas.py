"""Small matrix products on one thread. BLAS's own threads ignore `n_jobs`, and crawl when a core is busy."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

from assay._runtime.sharing import SharedSetting


@SharedSetting
def serial_blas() -> Iterator[None]:
    """Hold BLAS to one thread. It also serves as a decorator."""
    with _pools().limit(limits=1):
        yield


@cache
def _pools() -> Any:
    return ThreadpoolController().select(user_api="blas")
