"""What lets working be shown later: the inputs behind a result, and the steps of a run that is listened to.

Neither is part of any result, so neither is saved, pickled or cloned with one.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any
from weakref import WeakKeyDictionary

Listener = Callable[..., None]
MOST_CELLS = 20_000

_inputs: WeakKeyDictionary[object, Any] = WeakKeyDictionary()
_listeners: ContextVar[dict[str, Listener] | None] = ContextVar("listeners", default=None)


def remember(result: object, inputs: object, cells: int = 0) -> None:
    """Keep a reference to `inputs` while `result` lives, unless their `cells` are too many to hold on to."""
    if cells <= MOST_CELLS:
        _inputs[result] = inputs
    else:
        _inputs.pop(result, None)


def recalled(result: object) -> Any:
    """The inputs that were remembered for a result, or None."""
    return _inputs.get(result)


@contextmanager
def listening(**listeners: Listener) -> Iterator[None]:
    """Have each listener called with the facts of every step that this thread tells under its name."""
    token = _listeners.set(listeners)
    try:
        yield
    finally:
        _listeners.reset(token)


def is_heard(step: str) -> bool:
    """Whether anyone listens for a step, whose facts are then worth gathering."""
    return step in (_listeners.get() or ())


def tell(step: str, *facts: object) -> None:
    """Pass the facts of a step to its listener, if it has one."""
    if listener := (_listeners.get() or {}).get(step):
        listener(*facts)
