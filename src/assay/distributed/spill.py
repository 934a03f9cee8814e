"""Keeps and regroups partitions in temporary files, in a folder that only this user can read."""

import pickle
import shutil
import tempfile
import weakref
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from assay._runtime.errors import AssayError
from assay.distributed.driver import Driver
from assay.distributed.parts import Parts, Step


class _Place(NamedTuple):
    path: str
    start: int


class _Places(list[Any]):
    """Places in the files of a new folder, which lasts as long as they do."""

    def __init__(self, driver: Driver) -> None:
        with _writing():
            self.folder = tempfile.mkdtemp(dir=driver.scratch)
        weakref.finalize(self, shutil.rmtree, self.folder, ignore_errors=True)


def keep(parts: Parts[Any], label: str) -> tuple[list[Any], tuple[Step]]:
    """Where each partition now is, and how to load one."""
    places = _Places(parts.driver)
    places += parts.each(partial(_save_one, places.folder), label)
    return places, (_load,)


def regroup(parts: Parts[dict[int, Any]], label: str) -> tuple[list[Any], tuple[Step]]:
    """Where the pieces of each number now are, and how to load them."""
    places, by_number = _Places(parts.driver), defaultdict(list)
    for saved in parts.each(partial(_save, places.folder), label):
        for number, place in saved.items():
            by_number[number].append(place)
    places += by_number.values()
    return places, (_load_all,)


def bundle(sources: list[Any]) -> list[Any]:
    """Several sources as one."""
    return sources


def _save_one(folder: str, part: Any) -> _Place:
    return _save(folder, {0: part})[0]


def _save(folder: str, pieces: dict[int, Any]) -> dict[int, _Place]:
    places = {}
    with _writing(), tempfile.NamedTemporaryFile(dir=folder, delete=False) as file:
        for number, piece in pieces.items():
            places[number] = _Place(file.name, file.tell())
            pickle.dump(piece, file, pickle.HIGHEST_PROTOCOL)
    return places


def _load(place: _Place) -> Any:
    with Path(place.path).open("rb") as file:
        file.seek(place.start)
        return pickle.load(file)


def _load_all(places: list[_Place]) -> list[Any]:
    return [_load(place) for place in places]


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise AssayError(
            f"cannot keep partitions in {tempfile.gettempdir()}: {(error.strerror or str(error)).lower()}. "
            "Set TMPDIR to a folder with room."
        ) from None
