"""The types that a model file may hold. Their names and fields are the format, and never change meaning.

Each module's `TYPES` maps a stored name to "module:Class" within assay. Nothing else is ever imported or
built while a file loads.
"""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import Any


def type_named(name: str) -> Any:
    """The class stored under `name`."""
    module, _, attribute = homes()[name].partition(":")
    return getattr(import_module(f"assay.{module}"), attribute)


def name_of(kind: type) -> str | None:
    """The name that a class is stored under, if it may be stored."""
    return _names().get(f"{kind.__module__}:{kind.__qualname__}")


@cache
def homes() -> dict[str, str]:
    """Every stored name, with its class."""
    tables = (import_module(f"{__name__}.{found.name}").TYPES for found in iter_modules(__path__))
    return {name: home for table in tables for name, home in table.items()}


@cache
def _names() -> dict[str, str]:
    return {f"assay.{home}": name for name, home in homes().items()}
