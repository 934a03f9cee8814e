"""The model file: a ZIP archive of `model.json` and the arrays that it names."""

import json
import zipfile
from pathlib import Path
from typing import Any

from assay._runtime.errors import AssayError
from assay._runtime.version import __version__
from assay.io.text import Location
from assay.io.write import whole_file
from assay.store.known import homes
from assay.store.packing import Packer
from assay.store.unpacking import Unpacker

FORMAT = 1
_INDEX = "model.json"
_MOST_BYTES = 8 * 2**30


def save(model: Any, path: Location) -> None:
    """Write a fitted model, step or `Pipeline` to a file that holds only data, whole or not at all."""
    with whole_file(path) as scratch:
        write_archive(model, scratch)


def write_archive(model: Any, path: Path) -> None:
    """Write the file in place. Equal models give equal bytes, unless skops writes a part."""
    if not hasattr(model, "fit"):
        advice = "Call its own save method." if hasattr(model, "save") else "assay.write writes a table."
        raise AssayError(f"assay.save takes a model, not a {type(model).__name__}. {advice}")
    packer = Packer()
    index = {"format": FORMAT, "assay": __version__, "model": packer.pack(model), "objects": packer.objects}
    members = {_INDEX: json.dumps(index, allow_nan=False).encode(), **packer.members}
    if sum(map(len, members.values())) > _MOST_BYTES:
        raise AssayError(f"this model is over the limit of {_MOST_BYTES >> 30} GB. Fit a smaller one.")
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)


def load(path: Location) -> Any:
    """The model that `save`, `assay learn` or `assay mine` wrote. Loading runs no code from the file."""
    try:
        stream = Path(path).expanduser().open("rb")
    except OSError as error:
        raise AssayError(f"cannot read {path}: {(error.strerror or str(error)).lower()}.") from None
    with stream:
        try:
            return _read(zipfile.ZipFile(stream), path)
        except (_RefusalError, MemoryError):
            raise
        except Exception as error:
            # Four parsers read these bytes, and each has errors of its own.
            raise AssayError(
                f"{path} is damaged, or is not an assay model. Copy it again, or make one with assay learn."
            ) from error


class _RefusalError(AssayError):
    """The file may be sound, and this release cannot open it."""


def _read(archive: zipfile.ZipFile, path: Location) -> Any:
    if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
        raise _RefusalError(f"{path} unpacks to more than the limit of {_MOST_BYTES >> 30} GB.")
    index = json.loads(archive.read(_INDEX))
    if index["format"] > FORMAT or any(record["type"] not in homes() for record in index["objects"]):
        raise _RefusalError(
            f"{path} was written by a newer assay (format {index['format']}), "
            f"and this is {__version__} (format {FORMAT}). Upgrade assay to open it."
        )
    model = Unpacker(index["objects"], archive.read).unpack(index["model"])
    if not hasattr(model, "fit"):
        raise ValueError("the file holds no model")
    return model
