"""Calling from Python the steps that kernels inline."""

from typing import Any

from assay._runtime.kernel import Function


def in_python(step: Function) -> Function:
    """The source of a step that calls no other. It is the step itself when nothing is compiled."""
    source: Any = getattr(step, "py_func", step)
    return source  # type: ignore[no-any-return]
