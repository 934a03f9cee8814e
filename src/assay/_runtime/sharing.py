"""Settings of the whole process that several threads need at once."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from threading import Lock


class SharedSetting:
    """A context that its first holder enters and its last one leaves.

    Threads that each saved and restored the setting would undo it for one another.
    """

    def __init__(self, setting: Callable[[], Iterator[None]]) -> None:
        self._setting = contextmanager(setting)
        self._lock, self._entered, self._holders = Lock(), ExitStack(), 0

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._holders:
                self._entered.enter_context(self._setting())
            self._holders += 1
        try:
            yield
        finally:
            with self._lock:
                self._holders -= 1
                if not self._holders:
                    self._entered.close()
