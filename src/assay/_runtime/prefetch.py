"""Asking for memory before it is needed, where a loop visits rows that lie far apart."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from assay._runtime.ragged import Codes, Ragged
from assay._runtime.steps import kernel_step

_AHEAD = 12


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        start = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(start, [arguments[1]]), cgutils.voidptr_t)
        shape = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        hint = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        # For reading, to be kept in every cache, as data.
        builder.call(hint, [address, *map(cgutils.int32_t, (0, 3, 1))])

    return types.void(array, types.int64), generate


@kernel_step
def fetch_ahead(rows: Ragged, visits: Codes, visit: int) -> None:
    """Start loading the rows that come soon after `visits[visit]`: first their offsets, then their cells."""
    if visit + 2 * _AHEAD < len(visits):
        _prefetch(rows.offsets, visits[visit + 2 * _AHEAD])
        _prefetch(rows.cells, rows.offsets[visits[visit + _AHEAD]])
        _prefetch(rows.cells, rows.offsets[visits[visit + _AHEAD] + 1] - 1)
