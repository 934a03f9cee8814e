"""A model as JSON, with its arrays and tables as separate members."""

import dataclasses
import io
import math
from datetime import date, time
from enum import Enum
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from assay._runtime.errors import AssayError
from assay._runtime.lazy import lazy
from assay.store import foreign
from assay.store.known import name_of


class Packer:
    """Collects `objects`, each once and after those that it refers to, and the binary `members`."""

    def __init__(self) -> None:
        self.objects: list[dict[str, Any]] = []
        self.members: dict[str, bytes] = {}
        # Each value is kept beside its position, so that its id cannot be reused.
        self._seen: dict[int, tuple[int, object]] = {}

    def pack(self, value: Any) -> Any:
        """The JSON form of a value. Whatever JSON lacks is an object with one key, which names its type."""
        value = value.item() if isinstance(value, np.generic) else value
        if name_of(type(value)):
            return {"object": self._position(value)}
        match value:
            case None | bool() | int() | str():
                return value
            case float():
                return value if math.isfinite(value) else {"float": str(value)}
            case date() | time():
                return {type(value).__name__: value.isoformat()}
            case list():
                return [self.pack(part) for part in value]
            case tuple() | set() | frozenset() if type(value).__module__ == "builtins":
                parts = value if isinstance(value, tuple) else sorted(value, key=repr)
                return {type(value).__name__: self.pack(list(parts))}
            case dict():
                return {"dict": [[self.pack(key), self.pack(part)] for key, part in value.items()]}
        return self._bulk(value)

    def _bulk(self, value: Any) -> dict[str, Any]:
        stream = io.BytesIO()
        if isinstance(value, np.ndarray) and value.dtype == object:
            return {"cells": [list(value.shape), self.pack(value.ravel().tolist())]}
        if isinstance(value, np.ndarray):
            np.save(stream, value, allow_pickle=False)
            return {"array": self._member("npy", stream.getvalue())}
        if isinstance(value, pl.Series | pl.DataFrame):
            pl.DataFrame(value).write_parquet(stream)
            kind = "series" if isinstance(value, pl.Series) else "frame"
            return {kind: self._member("parquet", stream.getvalue())}
        if foreign.is_pipeline(value):
            return {"pipeline": self.pack(list(value.steps))}
        if foreign.is_scikit_learn(value):
            return {"scikit-learn": self._member("skops", foreign.dump(value))}
        raise AssayError(f"cannot save a {type(value).__name__}: a model file holds data, and never code.")

    def _member(self, suffix: str, content: bytes) -> str:
        name = f"{len(self.members)}.{suffix}"
        self.members[name] = content
        return name

    def _position(self, value: Any) -> int:
        if id(value) not in self._seen:
            fields = {name: self.pack(part) for name, part in _fields(value).items()}
            self._seen[id(value)] = len(self.objects), value
            self.objects.append({"type": name_of(type(value)), "fields": fields})
        return self._seen[id(value)][0]


def _fields(value: Any) -> dict[str, Any]:
    if isinstance(value, Enum):
        return {"value": value.value}
    if isinstance(value, tuple):
        return dict(value._asdict())  # type: ignore[attr-defined]
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value) if field.init}
    fitted = {
        name: part
        for name, part in vars(value).items()
        if name.endswith("_") and not isinstance(getattr(type(value), name, None), lazy | cached_property)
    }
    return {**value.get_params(deep=False), **fitted}
