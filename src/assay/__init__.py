"""assay turns a dirty table into findings that a person can read, check and act on.

Names load on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from assay._runtime.version import __version__ as __version__

if TYPE_CHECKING:
    from assay._runtime.errors import AssayError as AssayError
    from assay._runtime.errors import AssayWarning as AssayWarning
    from assay.io.reader import read as read
    from assay.io.sequences import read_sequences as read_sequences
    from assay.io.write import write as write
    from assay.mining import mine as mine
    from assay.patterns.reading import read_baskets as read_baskets
    from assay.quality.profile import profile as profile
    from assay.report.plots import plot as plot
    from assay.report.working import show_work as show_work
    from assay.store import load as load
    from assay.store import save as save

_HOMES = {
    "AssayError": "assay._runtime.errors",
    "AssayWarning": "assay._runtime.errors",
    "load": "assay.store",
    "mine": "assay.mining",
    "plot": "assay.report.plots",
    "profile": "assay.quality.profile",
    "read": "assay.io.reader",
    "read_baskets": "assay.patterns.reading",
    "read_sequences": "assay.io.sequences",
    "save": "assay.store",
    "show_work": "assay.report.working",
    "write": "assay.io.write",
}
_PACKAGES = (
    "cluster",
    "conditions",
    "data",
    "deep",
    "distance",
    "evaluate",
    "features",
    "measures",
    "outliers",
    "patterns",
    "predict",
    "prepare",
    "privacy",
)
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    if name in _PACKAGES:
        return import_module(f"assay.{name}")
    raise AttributeError(f"module 'assay' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_PACKAGES]
