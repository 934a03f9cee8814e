"""The command line that repeats a run."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from assay.io.options import ReadOptions

_FLAGS = {"kinds": "--kind"}
_DEFAULTS = {"alpha": 0.05, "seed": 0, "layout": "auto"}


def command_line(source: str, paths: Sequence[str], options: Mapping[str, Any], reading: ReadOptions) -> str:
    """`assay mine` with the files' names and every option that changes the result."""
    on_disk = [Path(path).name for path in paths if Path(path).is_file()]
    inputs = on_disk or [source if "://" in source else "FILE"]
    given = {**options, **{field.name: getattr(reading, field.name) for field in fields(reading)}}
    flags = (word for name, value in given.items() if name != "n_jobs" for word in _words(name, value))
    return shlex.join(["assay", "mine", *inputs, *flags])


def _words(name: str, value: Any) -> Iterator[str]:
    flag = _FLAGS.get(name, "--" + name.replace("_", "-"))
    if name == "day_first" and value is not None:
        yield "--day-first" if value else "--month-first"
    elif name == "no_rows":
        yield from [flag] * value
    elif value is not None and value != _DEFAULTS.get(name):
        for text in _texts(name, value):
            yield from [f"{flag}={text}"] if text.startswith("-") else [flag, text]


def _texts(name: str, value: Any) -> list[str]:
    """The value of each repetition of an option."""
    if isinstance(value, Mapping):
        parts = (
            (key, [_commas(part)] if name == "order" else _texts(name, part)) for key, part in value.items()
        )
        return [text if key is None else f"{key}={text}" for key, texts in parts for text in texts]
    several = [str(part) for part in value] if isinstance(value, list | tuple | set) else [str(value)]
    return [_commas(several)] if name == "columns" and several else several


def _commas(parts: Sequence[object]) -> str:
    texts = map(str, parts)
    return ",".join(
        '"' + text.replace('"', '""') + '"' if "," in text or '"' in text else text for text in texts
    )
