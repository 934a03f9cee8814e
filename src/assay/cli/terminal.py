"""Printing. Results go to standard output, notes and progress to standard error, and all of it is inert."""

import logging
import shutil
import sys
import textwrap
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from assay._runtime.words import aligned, printable

_QUIET_SECONDS = 1.0


def say(text: str = "", *, lead: str = "", bold: bool = False) -> None:
    """Print a paragraph, hanging under `lead`. It is wrapped only for a terminal."""
    line = printable(text)
    if not sys.stdout.isatty():
        print(lead + line)
        return
    width = min(shutil.get_terminal_size().columns, 120)
    wrapped = textwrap.fill(
        line, width, initial_indent=lead, subsequent_indent=" " * len(lead), break_on_hyphens=False
    )
    _console().print(wrapped, style="bold" if bold else None, soft_wrap=True)


def heading(text: str) -> None:
    """Print a blank line and a heading."""
    say()
    say(text, bold=True)


def table(names: Sequence[str], rows: Iterable[Sequence[str]], *, numbers: Sequence[int] = ()) -> None:
    """Print aligned columns. Those at the positions `numbers` are aligned right."""
    lines(aligned(names, rows, numbers))


def lines(texts: Iterable[str]) -> None:
    """Print lines that are already laid out."""
    for text in texts:
        print(printable(text))


def note(text: object, label: str = "note") -> None:
    """Print a line to standard error."""
    _Progress.clear()
    print(f"{label}: {printable(str(text))}", file=sys.stderr)


def notes(changes: Iterable[object], warnings: Iterable[object] = ()) -> None:
    """Tell what was done to the input, and what about it needs a decision."""
    for change in changes:
        note(change)
    for warning in warnings:
        note(warning, "warning")


@contextmanager
def reporting() -> Iterator[None]:
    """Show the library's notes, and the progress of any step that takes more than a second."""
    from assay._runtime.blocks import watching

    logger, handler = logging.getLogger("assay"), _Notes()
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        with watching(_Progress().show):
            yield
    finally:
        _Progress.clear()
        logger.removeHandler(handler)
        logger.setLevel(level)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


class _Progress:
    """One line on a terminal, redrawn in place and wiped when its step ends."""

    showing = False

    def __init__(self) -> None:
        self.started, self.drawn = time.monotonic(), 0.0

    def show(self, label: str, done: int, total: int) -> None:
        now = time.monotonic()
        if done == total:
            self.clear()
        elif sys.stderr.isatty() and now - self.started > _QUIET_SECONDS and now - self.drawn > 0.1:
            self.drawn, _Progress.showing = now, True
            print(f"\r\x1b[K{label}: {done / total:.0%}", end="", file=sys.stderr, flush=True)

    @classmethod
    def clear(cls) -> None:
        if cls.showing:
            cls.showing = False
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def _console() -> Any:
    from rich.console import Console

    return Console(markup=False, highlight=False, emoji=False)
