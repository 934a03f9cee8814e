"""The files that a source names: paths, patterns such as logs/*.csv, and folders of Parquet files."""

import glob
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import polars as pl

from assay._runtime.errors import AssayError
from assay._runtime.words import listed, quoted
from assay.io.databases import is_url
from assay.io.text import Location

_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
_DASK_INDEX = "__null_dask_index__"


class Member(str):
    """The path of one file of a folder or a pattern. `keys` holds what folders like year=2024 say of it."""

    keys: dict[str, str | None]
    collection: str


def keys_of(location: Location) -> dict[str, str | None]:
    """The values that a file's folders give to all its rows."""
    return location.keys if isinstance(location, Member) else {}


def with_keys(frame: pl.DataFrame, keys: Mapping[str, str | None]) -> pl.DataFrame:
    """A file's columns and those that its folders give, without the index that Dask adds."""
    added = [pl.lit(value, pl.String).alias(key) for key, value in keys.items() if key not in frame.columns]
    if not added and _DASK_INDEX not in frame.columns:
        return frame
    return frame.with_columns(added).drop(_DASK_INDEX, strict=False)


def collection_of(locations: Sequence[Location]) -> str:
    """The name of the one folder or pattern that all the files come from; empty if there is none."""
    names = {one.collection if isinstance(one, Member) else "" for one in locations}
    return names.pop() if len(names) == 1 else ""


def check_columns(names: Sequence[str], source: str, wanted: Sequence[str], first: str) -> None:
    """Stop unless a part of a table has the columns of its first part."""
    lacking, extra = [one for one in wanted if one not in names], [one for one in names if one not in wanted]
    if lacking or extra:
        words = [
            f"{verb} {listed(map(quoted, some))}"
            for verb, some in (("lacks", lacking), ("has", extra))
            if some
        ]
        raise AssayError(
            f"the columns of {source} differ from those of {first}: it {' and '.join(words)}. "
            "Every part of a table needs the same columns."
        )


def expand(source: Any) -> list[Location]:
    """The files or URLs that `source` names; none for a table in memory."""
    several = source if isinstance(source, list | tuple) else [source]
    if not all(isinstance(one, str | os.PathLike) for one in several):
        return []
    return [location for one in several for location in _opened(one)]


def _opened(location: Location) -> list[Location]:
    name = os.path.expanduser(location)  # noqa: PTH111 (Path would fold a URL's slashes)
    if is_url(location) or not name:
        return [location]
    if os.path.isdir(name):  # noqa: PTH112 (it never raises)
        return _members(Path(name), _parquet_files(Path(name)), Path(name).resolve().name)
    if os.path.lexists(name) or not (wildcard := re.search(r"[*?[]", name)):
        return [location]
    paths = [path for path in map(Path, glob.glob(name, recursive=True)) if path.is_file()]  # noqa: PTH207
    if not paths:
        raise AssayError(f"no file matches {location}.")
    return _members(Path(f"{name[: wildcard.start()]}_").parent, paths, Path(name).name)


def _parquet_files(folder: Path) -> list[Path]:
    # Spark and Dask keep their own records under names that begin with _ or a dot.
    paths = [
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in (".parquet", ".pq", ".parq")
        and path.is_file()
        and not any(part[0] in "._" and "=" not in part for part in path.relative_to(folder).parts)
    ]
    if not paths:
        raise AssayError(
            f"{folder} is a folder with no Parquet file in it. "
            f"To read other files together, give a pattern such as '{folder / '*.csv'}'."
        )
    return paths


def _members(root: Path, paths: list[Path], collection: str) -> list[Location]:
    members: list[Location] = []
    for path in sorted(paths, key=_natural):
        pairs = (part.partition("=") for part in path.relative_to(root).parts[:-1] if "=" in part)
        member = Member(path)
        member.keys = {
            unquote(key): None if value == _NO_VALUE else unquote(value) for key, _, value in pairs
        }
        member.collection = collection
        members.append(member)
    return members


def _natural(path: Path) -> tuple[list[str | int], str]:
    """Puts part.2 before part.10."""
    pieces = re.split("([0-9]+)", str(path))
    return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)], str(path)
