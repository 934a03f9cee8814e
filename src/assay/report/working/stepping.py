"""Calling from Python the steps that kernels inline."""

from collections.abc import Callable
from typing import Any


def in_python(step: Callable[..., Any]) -> Any:
    """The source of a step that calls no other. It is the step itself when nothing is compiled."""
    return getattr(step, "py_func", step)
