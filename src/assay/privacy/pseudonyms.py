"""Keyed pseudonyms. Without the key they cannot be recomputed, even from a list of all possible values."""

import hmac
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from assay._runtime.errors import AssayError
from assay.data.parsing import as_text
from assay.io.text import Location

_KEY_BYTES, _FEWEST_DIFFERENT, _DIGEST_BYTES = 32, 16, 10
_HEX_KEY = re.compile(rb"\s*((?:[0-9a-fA-F]{2}){32,128})\s*")


def pseudonyms(values: pl.Series, key: bytes) -> pl.Series:
    """80 bits of each value's HMAC-SHA-256. Case and outer spaces are ignored, and a gap stays one."""
    cells = as_text(values).str.strip_chars().str.to_lowercase()
    different = cells.drop_nulls().unique()
    # The letter keeps a spreadsheet from reading one as a number.
    names = ["p" + hmac.digest(key, cell.encode(), "sha256")[:_DIGEST_BYTES].hex() for cell in different]
    return cells.replace(different, pl.Series(names, dtype=pl.String))


def new_key() -> bytes:
    """A key from the system's source of randomness; never from a seed."""
    return secrets.token_bytes(_KEY_BYTES)


def checked_key(key: object) -> bytes:
    """A caller's key, unless it is plainly one that a person made up."""
    if (
        not isinstance(key, bytes)
        or len(key) < _KEY_BYTES
        or len(set(key)) < _FEWEST_DIFFERENT
        or key.isascii()
    ):
        raise AssayError(
            "a key must be 32 or more random bytes, as secrets.token_bytes(32) gives: words can be guessed."
        )
    return key


def read_key(location: Location) -> bytes | None:
    """The key in a file; None if there is no such file yet."""
    try:
        with Path(location).expanduser().open("rb") as stream:
            digits = _HEX_KEY.fullmatch(stream.read(1000))
        return checked_key(digits and bytes.fromhex(digits[1].decode()))
    except FileNotFoundError:
        return None
    except OSError as error:
        raise AssayError(f"cannot read the key file: {(error.strerror or str(error)).lower()}.") from None
    except AssayError:
        raise AssayError(
            "the key file must hold 64 random hexadecimal digits: words can be guessed. "
            "Name a file that does not exist yet, and assay makes a key."
        ) from None


@contextmanager
def key_written(key: bytes, location: Location) -> Iterator[None]:
    """Write a key to a new file that only its owner can read, and take it back if the block fails."""
    path = Path(location).expanduser()
    try:
        path.touch(0o600, exist_ok=False)
        path.write_text(key.hex() + "\n")
    except OSError as error:
        raise AssayError(f"cannot write the key file: {(error.strerror or str(error)).lower()}.") from None
    try:
        yield
    except AssayError:
        path.unlink()
        raise
