"""Dataclasses as the plain data of TOML, and back again with each value checked against its annotation."""

import dataclasses
import math
from enum import Enum
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from assay._runtime.errors import AssayError, suggestion
from assay._runtime.words import listed, quoted

_WORDS = {
    "str": "text in quotes",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "tuple": "a list in [ ]",
    "date": "a date",
    "datetime": "a date",
    "time": "a time",
}


def to_plain(value: Any) -> Any:
    """Tables, lists and scalars. A field at its default is left out."""
    if dataclasses.is_dataclass(value):
        parts = ((field, getattr(value, field.name)) for field in dataclasses.fields(value))
        return {field.name: to_plain(part) for field, part in parts if not _is_default(field, part)}
    if isinstance(value, dict):
        return {name: to_plain(part) for name, part in value.items()}
    if isinstance(value, tuple | list):
        return [to_plain(part) for part in value]
    return value.value if isinstance(value, Enum) else value


def from_plain(kind: Any, value: Any, place: str) -> Any:
    """`value` as the type `kind`. An error names the `place` in the file."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        options = [part for part in parts if part is not type(None)]
        fitting = [option for option in options if _fits(option, value)]
        if not fitting:
            raise _misfit(place, options, value)
        return from_plain(fitting[0], value, place)
    if not _fits(kind, value):
        raise _misfit(place, [kind], value)
    if origin is tuple:
        return tuple(from_plain(parts[0], part, f"each of {place}") for part in value)
    if origin is dict:
        return {name: from_plain(parts[1], part, f"{place}.{name}") for name, part in value.items()}
    if dataclasses.is_dataclass(kind):
        return _built(kind, value, place)
    if (choices := _choices(kind)) and value not in choices:
        raise AssayError(f"{place} cannot be {quoted(value)}. {suggestion(value, choices)}")
    return kind(value) if kind is float or (choices and origin is None) else value


def check_keys(table: dict[str, Any], known: list[str], place: str) -> None:
    """Stop at a key that means nothing here."""
    for name in table:
        if name not in known:
            raise AssayError(f"{place} has no setting {quoted(name)}. {suggestion(name, known)}")


def _built(kind: Any, table: dict[str, Any], place: str) -> Any:
    fields, hints = dataclasses.fields(kind), get_type_hints(kind)
    check_keys(table, [field.name for field in fields], place)
    needed = (field.name for field in fields if field.default is field.default_factory is dataclasses.MISSING)
    if absent := [name for name in needed if name not in table]:
        raise AssayError(f"{place} lacks {listed(map(quoted, absent))}.")
    values = {name: from_plain(hints[name], value, f"{place}.{name}") for name, value in table.items()}
    try:
        return kind(**values)
    except AssayError as error:
        raise AssayError(f"{place}: {error}") from None


def _is_default(field: "dataclasses.Field[Any]", value: Any) -> bool:
    default = field.default if field.default_factory is dataclasses.MISSING else field.default_factory()
    return type(value) is type(default) and bool(value == default)


def _choices(kind: Any) -> list[str]:
    if get_origin(kind) is Literal:
        return list(get_args(kind))
    return [one.value for one in kind] if isinstance(kind, type) and issubclass(kind, Enum) else []


def _fits(kind: Any, value: Any) -> bool:
    if _choices(kind):
        return isinstance(value, str)
    if kind is float:
        return (type(value) is float and math.isfinite(value)) or (type(value) is int and abs(value) < 2**63)
    if kind is int:
        return type(value) is int and abs(value) < 2**63
    plain = (
        dict
        if dataclasses.is_dataclass(kind)
        else list
        if get_origin(kind) is tuple
        else get_origin(kind) or kind
    )
    return type(value) is plain


def _misfit(place: str, kinds: list[Any], value: Any) -> AssayError:
    names = ("str" if _choices(kind) else (get_origin(kind) or kind).__name__ for kind in kinds)
    wanted = listed(dict.fromkeys(_WORDS.get(name, "a table") for name in names), joint="or")
    return AssayError(f"{place} must be {wanted}, not {quoted(value, 40)}.")
