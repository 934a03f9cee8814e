"""Tables whose cells hold whole sequences, as lists or as separated text."""

import json
from typing import Any

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats
from assay._runtime.errors import AssayError
from assay.data import Column, Kind
from assay.data.frames import to_frame
from assay.data.names import resolve
from assay.data.parsing import Parsing, as_text

LETTERS, SPACES = "", " "
MARKS = ("->", "=>", ">>", "→", ">", "|", ";", ",")
_LAST_RESORTS = (SPACES, "/", "-")
_SAMPLE, _LEAST_SHARE, _RIVAL = 2000, 0.2, 0.7


def is_table(X: Any) -> bool:
    """Whether rows come as named columns."""
    return not hasattr(X, "toarray") and (isinstance(X, dict | pl.LazyFrame) or hasattr(X, "columns"))


def frame_of(X: Any) -> pl.DataFrame:
    """A table or one column as a plain frame, in which a cell that held a list holds its JSON."""
    X = X.to_frame() if hasattr(X, "to_frame") else X
    if hasattr(X, "iloc"):
        X = X.apply(lambda cells: cells.map(_spelled) if cells.dtype == object else cells)
    frame = to_frame(X)
    if 0 in frame.shape:
        raise AssayError(f"the table has no {'columns' if frame.height else 'rows'}.")
    return frame


def matched(frame: pl.DataFrame, columns: tuple[Column, ...]) -> pl.DataFrame:
    """The fitted columns of a later frame."""
    known, present = frame.columns, set(frame.columns)
    names = (one.name if one.name in present else resolve(one.name, known, "the table") for one in columns)
    return pl.DataFrame([frame[name].alias(one.name) for name, one in zip(names, columns, strict=True)])


def column_of(values: pl.Series) -> Column:
    """A column as a network reads it: as numbers or as text, with no levels or placeholders."""
    if values.dtype.is_numeric():
        return Column(values.name, Kind.NUMERIC, parsing=Parsing("float"))
    return Column(values.name, Kind.TEXT)


def separator_of(cells: pl.Series) -> str | None:
    """What parts the steps within these cells, if anything does."""
    if cells.dtype.is_numeric() or cells.dtype.is_temporal() or not cells.count():
        return None
    text = cells.drop_nulls().cast(pl.String).str.strip_chars()
    text = text.gather_every(len(text) // _SAMPLE + 1)
    if _share(_bracketed(text)) > _RIVAL:
        return "," if text.str.contains(",", literal=True).any() else SPACES
    shares = {mark: _share(text.str.contains(mark, literal=True)) for mark in (*MARKS, *_LAST_RESORTS)}
    least = max(_LEAST_SHARE, _RIVAL * max(shares[mark] for mark in (*MARKS, SPACES)))
    return next((mark for mark, share in shares.items() if share >= least), None)


def split(cells: pl.Series, separator: str) -> pl.Series:
    """Each cell as the list of its steps, in text. Brackets and quotes around them are dropped."""
    text = as_text(cells).str.strip_chars()
    is_list = _bracketed(text).fill_null(False)
    if is_list.any() and is_list.sum() == text.count():
        separator = "," if text.str.contains(",", literal=True).any() else separator or SPACES
        text = text.str.slice(1).str.head(-1).str.strip_chars()
    text = text.set(text == "", None)
    if separator in (LETTERS, SPACES):
        steps = text.str.extract_all(r"\S+" if separator else r"\S")
    else:
        steps = text.str.split(separator)
    return steps.list.eval(pl.element().str.strip_chars(" \t\r\n'\""))


def json_lists(cells: pl.Series) -> list[list[Any]] | None:
    """The lists in these cells, if every one that is filled is a JSON list."""
    if cells.dtype != pl.String or not cells.count() or not cells.str.starts_with("[").all():
        return None
    try:
        return [json.loads(cell or "[]") for cell in cells]
    except (ValueError, RecursionError):
        return None


def numbers_in(values: pl.Series) -> Floats:
    """Numbers, or text with a decimal point or comma, as floats; anything else as NaN."""
    if not (values.dtype.is_numeric() or values.dtype == pl.Boolean):
        values = values.cast(pl.String).str.replace(",", ".", literal=True)
    numbers = values.cast(pl.Float64, strict=False).to_numpy()
    return np.where(np.isfinite(numbers), numbers, np.nan)


def strays(values: pl.Series, numbers: Floats) -> pl.Series:
    """The values that are neither numbers nor a way to write that there is none."""
    lost = values.filter(np.isnan(numbers)).drop_nulls().cast(pl.String)
    return lost.filter(~lost.str.contains(r"(?i)^(|na|n/a|-?nan|null|none|\?|[-+]?inf(inity)?)$"))


def _bracketed(text: pl.Series) -> pl.Series:
    return text.str.contains(r"(?s)^(\[.*\]|\(.*\))$")


def _share(truths: pl.Series) -> float:
    return float(truths.sum()) / len(truths)


def _spelled(cell: Any) -> Any:
    if not isinstance(cell, list | tuple | np.ndarray):
        return cell
    return json.dumps(cell, default=_plain)


def _plain(value: Any) -> Any:
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    return value.tolist() if hasattr(value, "tolist") else str(value)
