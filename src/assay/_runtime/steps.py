"""Kernels for the innermost loops of a search, which never allocate.

Numba counts references to every array view, with an atomic operation that costs more than a short
intersection does. Code that allocates nothing can be compiled without that bookkeeping.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

from assay._runtime.kernel import Function, kernel

# In a kernel, `int` keeps a narrow or unsigned type, and so a callee would compile once more for it.
widened = cast(Callable[[Any], int], np.int64)


def kernel_loop(function: Function) -> Function:
    """A `@kernel` that works in arrays which its caller owns, and returns only numbers."""
    return _with_options(function, _nrt=False)


def kernel_step(function: Function) -> Function:
    """A named step of a `@kernel_loop`. It is inlined there, and Python cannot call it."""
    return _with_options(function, _nrt=False, no_cpython_wrapper=True, forceinline=True)


def kernel_view(function: Function) -> Function:
    """A step that returns part of an array. Numba allows that only if it is pasted into its caller."""
    return _with_options(function, inline="always")


def _with_options(function: Function, **options: bool | str) -> Function:
    compiled: Any = kernel(function)
    if compiled is not function:  # They are one under NUMBA_DISABLE_JIT.
        compiled.targetoptions.update(options)
    return cast(Function, compiled)
