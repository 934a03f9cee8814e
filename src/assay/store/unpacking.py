"""The model that a `Packer` wrote. Only known types are built, and nothing in the file is run."""

import io
from collections.abc import Callable
from datetime import date, datetime, time
from typing import Any

import numpy as np
import polars as pl

from assay.store import foreign
from assay.store.known import type_named

_SCALARS: dict[str, Callable[[str], Any]] = {
    "float": float,
    "date": date.fromisoformat,
    "datetime": datetime.fromisoformat,
    "time": time.fromisoformat,
}
_COLLECTIONS: dict[str, Callable[[Any], Any]] = {
    "tuple": tuple,
    "set": set,
    "frozenset": frozenset,
    "dict": dict,
    "pipeline": foreign.pipeline,
}
_MEMBERS: dict[str, Callable[[bytes], Any]] = {
    "array": lambda content: np.load(io.BytesIO(content), allow_pickle=False),
    "frame": lambda content: pl.read_parquet(io.BytesIO(content)),
    "series": lambda content: pl.read_parquet(io.BytesIO(content)).to_series(),
    "scikit-learn": foreign.load,
}


class Unpacker:
    """Builds `objects` in order. `member` gives the bytes of a member by its name."""

    def __init__(self, objects: list[dict[str, Any]], member: Callable[[str], bytes]) -> None:
        self._member = member
        self._built: list[Any] = []
        for record in objects:
            fields = {name: self.unpack(part) for name, part in record["fields"].items()}
            self._built.append(_build(type_named(record["type"]), fields))

    def unpack(self, packed: Any) -> Any:
        """The value of a JSON form."""
        if isinstance(packed, list):
            return [self.unpack(part) for part in packed]
        if not isinstance(packed, dict):
            return packed
        ((kind, content),) = packed.items()
        if kind == "object":
            return self._built[content]
        if kind == "cells":
            shape, cells = self.unpack(content)
            return np.fromiter(cells, object, len(cells)).reshape(shape)
        if kind in _MEMBERS:
            return _MEMBERS[kind](self._member(content))
        return _SCALARS[kind](content) if kind in _SCALARS else _COLLECTIONS[kind](self.unpack(content))


def _build(kind: Any, fields: dict[str, Any]) -> Any:
    is_estimator = hasattr(kind, "get_params")
    fitted = {name: part for name, part in fields.items() if is_estimator and name.endswith("_")}
    if any(name.startswith("__") for name in fitted):
        raise ValueError("a fitted attribute has a reserved name")
    built = kind(**{name: part for name, part in fields.items() if name not in fitted})
    if fitted:
        vars(built).update(fitted)
    # Kernels do not check bounds, so each type vouches for the positions that it holds.
    if hasattr(built, "check_stored") and (fitted or not is_estimator):
        built.check_stored()
    return built
