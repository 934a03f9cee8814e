"""Where a table keeps its sequences: in cells, across columns, or down the rows of a log."""

from typing import Any

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints
from assay.data.names import suggests_identifier
from assay.deep.cells import LETTERS, MARKS, numbers_in, separator_of, strays
from assay.deep.numbered import numbered
from assay.deep.tracks import Track, from_cells, from_columns, is_gap
from assay.splits.folds import units_of

_SAMPLE, _FEWEST_STEPS, _FEWEST_WORDS, _VARIED = 2000, 2.2, 3.5, 0.1

Separators = tuple[str | None, ...]


def holds_lists(X: Any) -> bool:
    """Whether `X` is a list, or a flat array or pandas series of more than numbers."""
    return isinstance(X, list | tuple) or (getattr(X, "ndim", 0) == 1 and X.dtype.kind in "OU")


def holds_cells(X: Any) -> bool:
    """Whether `X` is one column of text or of lists, or a plain list of text."""
    if isinstance(X, pl.Series):
        return not X.dtype.is_numeric()
    if not holds_lists(X):
        return False
    return isinstance(next((row for row in X if not is_gap(row)), None), str)


def separators_of(frame: pl.DataFrame, given: str | None) -> Separators | None:
    """What parts the steps in each column's cells; None if instead each column is a step."""
    if given is not None:
        return tuple(None if cells.dtype.is_numeric() else given for cells in frame)
    if (
        numbered(frame.columns).size == frame.width
        and not frame.to_series().cast(pl.String).str.starts_with("[").any()
    ):
        return None
    found = tuple(map(separator_of, frame))
    if any(found):
        return found
    return (LETTERS,) if frame.width == 1 and not frame.dtypes[0].is_numeric() else None


def tracks_in(frame: pl.DataFrame, separators: Separators | None, channels: int | None) -> list[Track]:
    """The tracks of a table. `channels` is their number, if it is known."""
    if separators is None:
        grid = numbered(frame.columns)
        runs = grid.reshape(-1, grid.shape[-1]).tolist() if grid.size == frame.width else [frame.columns]
        return [from_columns(frame[names]) for names in runs]
    each = channels and channels - frame.width + 1
    pairs = zip(frame, separators, strict=True)
    return [track for cells, separator in pairs for track in from_cells(cells, separator, each)]


def sequence_columns(frame: pl.DataFrame, *, numbers: bool = False) -> list[str]:
    """The column whose cells hold the longest sequences, with any that runs beside it step for step."""
    sample = frame.gather_every(frame.height // _SAMPLE + 1)
    texts = [cells for cells in sample if cells.dtype == pl.String or isinstance(cells.dtype, pl.Enum)]
    for letters in (False, True)[: 2 - numbers]:
        found = {cells.name: _lengths(cells, letters=letters, numbers=numbers) for cells in texts}
        if (longest := max(found.values(), key=np.sum, default=np.zeros(0))).any():
            return [name for name, lengths in found.items() if np.array_equal(lengths, longest)]
    return []


def gathered(log: pl.DataFrame, id: str, time: str | None) -> tuple[list[Track], Ints]:
    """A track for each other column of a log, and the sequence that each of its rows belongs to."""
    owners = units_of(log[id])
    ordered = log[in_order(owners, log[time] if time else None)]
    return [Track.of(np.bincount(owners), cells) for cells in ordered if cells.name not in (id, time)], owners


def in_order(owners: Ints, times: pl.Series | None) -> Ints:
    """The rows of a log by owner and time. Ties keep the file's order, and a row with no time is last."""
    keys = pl.DataFrame({"owner": owners, "time": owners if times is None else times}).with_row_index()
    return keys.sort("owner", "time", "index", nulls_last=True)["index"].to_numpy().astype(np.int64)


def _lengths(cells: pl.Series, *, letters: bool, numbers: bool) -> Ints:
    """Each cell's steps; all 0 unless they are several on average, and amounts or events that recur."""
    separator = separator_of(cells)
    if (separator is None) != letters or (letters and _may_be_ids(cells)):
        return np.zeros(len(cells), np.int64)
    lengths, _, values = from_cells(cells, separator or LETTERS)[0]
    amounts = not letters and 10 * len(strays(values, numbers_in(values))) < len(values)
    events = not numbers and 2 * values.n_unique() <= len(values)
    steps = lengths.sum() / max(cells.count(), 1)
    # Spaces, dashes and letters are also in labels and codes, which are shorter or repeat.
    clear = separator in MARKS and steps > _FEWEST_STEPS
    likely = steps > _FEWEST_WORDS and cells.n_unique() >= _VARIED * cells.count()
    return lengths * bool((clear or likely) and (amounts or events))


def _may_be_ids(cells: pl.Series) -> bool:
    text = cells.cast(pl.String)
    return suggests_identifier(cells.name) or (text.str.contains(r"\d") & text.str.contains(r"\D")).any()
