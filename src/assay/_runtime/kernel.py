"""The one decorator for compiled code."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.registry import cpu_target

from assay._runtime.cache import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile `function` on its first call, to serial code that releases the GIL.

    The cache is keyed by every source file that holds a `@kernel`. Numba freezes globals, so a
    constant or named tuple that a kernel reads must live in such a file.
    """
    folder = cache_folder()
    # Numba reads this setting while it decorates; restoring it leaves the caller's own code alone.
    previous = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(folder) if folder else previous
    try:
        compiler = numba.njit(
            nogil=True, cache=folder is not None, error_model="numpy", no_cfunc_wrapper=True
        )
        return cast(Function, compiler(function))
    finally:
        numba.config.CACHE_DIR = previous


def start() -> None:
    """Do the set-up that Numba otherwise does on the first call of any kernel."""
    cpu_target.target_context.refresh()


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains the pause, once, when a kernel is not in the cache."""

    given = False

    def on_start(self, started: Any) -> None:
        if self.given or not started.data["dispatcher"].py_func.__module__.startswith("assay."):
            return
        self.given = True
        logging.getLogger("assay").info(
            "compiling for this machine; later runs skip this step"
            if cache_folder()
            else "compiling for this machine; set ASSAY_CACHE_DIR to a writable folder to do so only once"
        )

    def on_end(self, ended: Any) -> None:
        """Numba requires this method; the end of a compilation needs no word."""


event.register("numba:compile", _CompileNotice())
