"""The recurrent classifier."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_choice
from assay._runtime.words import counted, listed, percent, quoted
from assay.data.notes import Change
from assay.data.sequences import Sequences
from assay.data.table import Table
from assay.deep import layouts, tracks
from assay.deep.cells import LETTERS, MARKS, is_table, separator_of
from assay.deep.network import Network
from assay.deep.numbered import numbered
from assay.deep.steps import Code, Steps

_CELLS = {"rnn": "plain RNN", "gru": "GRU", "lstm": "LSTM"}


class RNNClassifier(Network):
    """A recurrent network for sequences of events and for series of numbers, of any lengths.

    `X` is a list of sequences, `Sequences`, an array `[row, step]` or `[row, step, channel]`, or a table
    whose cells hold sequences or whose columns are steps. `separator` parts the steps within a cell; by
    default it is found, and "" makes each letter a step. `cell` is "lstm", "gru" or "rnn", in `depth`
    layers of `width` units for each direction. `activation` is that of the dense layer above them.
    A pass is linear in the steps.
    """

    def __init__(
        self,
        cell: str = "lstm",
        depth: int = 1,
        width: int = 48,
        *,
        activation: str = "relu",
        separator: str | None = None,
        dropout: float = 0.1,
        learning_rate_init: float = 0.005,
        weight_decay: float = 0.05,
        batch_size: int | str = "auto",
        max_iter: int = 200,
        early_stopping: bool = True,
        validation_fraction: float = 0.1,
        n_iter_no_change: int = 6,
        tol: float = 0.001,
        device: str = "auto",
        random_state: Any = 0,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.cell = cell
        self.depth = depth
        self.width = width
        self.activation = activation
        self.separator = separator
        self.dropout = dropout
        self.learning_rate_init = learning_rate_init
        self.weight_decay = weight_decay
        self.batch_size = batch_size
        self.max_iter = max_iter
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.n_iter_no_change = n_iter_no_change
        self.tol = tol
        self.device = device
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags

    def reads(self, frame: pl.DataFrame) -> list[str]:
        """The run of numbered columns, if they are most of the table; or else those that hold sequences."""
        run = set(numbered(frame.columns).ravel())
        across = [name for name in frame.columns if name in run]
        if self.separator is not None and self.separator != LETTERS:
            parted = (
                one for one in frame if one.cast(pl.String).str.contains(self.separator, literal=True).any()
            )
            return [cells.name for cells in parted if not cells.dtype.is_numeric()]
        within = layouts.sequence_columns(frame)
        rival = any(separator_of(frame[name]) in MARKS for name in set(within) - run)
        return across if len(run) > frame.width / 2 and not rival else within or across

    def inputs_from(self, table: Table) -> tuple[pl.DataFrame, list[Change]]:
        """The columns of a file that the network reads, with a note on events that it does not know."""
        frame, changes = super().inputs_from(table)
        for track, code in zip(self._tracks(frame, fitted=True)[0], self.codes_, strict=False):
            values = track.values.drop_nulls()
            if not code.scale and len(new := values.filter(code.positions(values) < 0)):
                such = listed(map(quoted, new.unique(maintain_order=True).head(3)), joint="or")
                if len(new) == len(values) > frame.height and len(self.codes_) == 1:
                    raise AssayError(
                        f"the network knows none of the events in {table.source}, such as {such}."
                    )
                extent = f"{counted(len(new), 'event')} ({percent(len(new) / len(values))})"
                changes.append(Change(f"The network does not know {extent}, such as {such}."))
        return frame, changes

    def _inputs(self, X: Any, *, fitted: bool) -> Steps:
        found, owners = self._tracks(self._named(X), fitted=fitted)
        if not len(found[0].lengths):
            raise AssayError("there are no sequences.")
        if not fitted:
            self.codes_ = [Code.of(track) for track in found]
            if not any(code.scale or len(code.items) for code in self.codes_):
                raise AssayError("no event occurs twice in these sequences. Is their separator right?")
        steps = Steps.of(found, self.codes_)
        if not fitted:
            self.lengths_ = int(steps.lengths.min()), steps.longest
        return (
            steps
            if owners is None
            else replace(steps, starts=steps.starts[owners], lengths=steps.lengths[owners])
        )

    def _tracks(self, X: Any, *, fitted: bool) -> tuple[list[tracks.Track], Any]:
        """The tracks; and for a log, the sequence of each of its rows."""
        channels = len(self.codes_) if fitted else None
        if isinstance(X, Sequences):
            return tracks.from_sequences(X), None
        if layouts.holds_cells(X) and not isinstance(X, pl.Series):
            X = pl.Series([cell if isinstance(cell, str) else None for cell in X], dtype=pl.String)
        if is_table(X) or layouts.holds_cells(X):
            frame = self._frame(X, fitted=fitted)
            if hasattr(self, "log_") and is_table(X):
                return layouts.gathered(frame, *self.log_)
            return layouts.tracks_in(frame, self._separators(frame, fitted=fitted), channels), None
        if layouts.holds_lists(X):
            found = tracks.from_lists(X, channels)
            if not fitted and len(found) == len(widths := np.unique(found[0].lengths)) == 1:
                self.n_features_in_ = int(widths[0])  # To scikit-learn, such lists are an array.
            return found, None
        array = self._array(X, most_axes=3, dtype=None, fitted=fitted)
        if array.shape[1:] == (1,) and layouts.holds_cells(array[:, 0]):
            return self._tracks(array[:, 0], fitted=fitted)
        return tracks.from_array(array), None

    def _separators(self, frame: pl.DataFrame, *, fitted: bool) -> layouts.Separators | None:
        if self.separator is not None and not isinstance(self.separator, str):
            raise AssayError(f"separator must be text, not {self.separator!r}.")
        if not fitted:
            self.separators_ = layouts.separators_of(frame, self.separator)
        if hasattr(self, "separators_") and len(self.separators_ or frame.columns) == frame.width:
            return self.separators_
        # Cells with no separator in them are single events, unless every known event is a letter.
        found = layouts.separators_of(frame, self.separator)
        letters = (self.codes_[0].items.str.len_chars() == 1).all()
        return (None,) if found == (LETTERS,) and not letters else found

    def _design(self) -> dict[str, Any]:
        return {
            "cell": check_choice("cell", str(self.cell).lower(), _CELLS),
            "items": sum(len(code.items) for code in self.codes_),
            "channels": 2 * sum(code.scale > 0 for code in self.codes_),
        }

    def _description(self) -> tuple[str, str]:
        design, lengths = self.design_, " to ".join(f"{length:,}" for length in sorted(set(self.lengths_)))
        holds = [
            *[counted(design["items"], "kind") + " of event"] * bool(design["items"]),
            *[counted(design["channels"] // 2, "channel") + " of numbers"] * bool(design["channels"]),
        ]
        rows = f"{counted(self.rows_, 'sequence')} of {lengths} steps"
        layers = counted(design["depth"], f"{_CELLS[design['cell']]} layer")
        return (
            f"A recurrent network for {self.target_name_}, from {rows}, with {listed(holds)}.",
            f"{layers} of {design['width']} units each way",
        )
