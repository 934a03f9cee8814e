"""The convolutional classifier."""

import math
import re
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from assay._runtime.errors import AssayError
from assay._runtime.memory import require_memory
from assay._runtime.parameters import check_choice
from assay._runtime.words import counted, quoted
from assay.deep import shapes
from assay.deep.cells import is_table, numbers_in, separator_of, strays
from assay.deep.layouts import holds_cells, holds_lists, sequence_columns
from assay.deep.network import Network
from assay.deep.numbered import numbered
from assay.deep.tracks import from_cells

_PIXEL = re.compile(r"(?i)(pixel|pix|px)s?(\b|[_\d])")


class CNNClassifier(Network):
    """A convolutional network for images, and for signals of one length.

    `X` is an array of 2 to 4 axes, a table with a column for each pixel or sample, or a column of lists.
    Flat rows are folded to `input_shape`; by default, to the shape that their names or values show.
    `channels` says which axis of a row holds colours or sensors: "first", "last", "none" or "auto".
    There are `depth` convolutions, and the first has `width` filters. A pass is linear in the values.
    """

    def __init__(
        self,
        depth: int = 3,
        width: int = 32,
        *,
        activation: str = "relu",
        input_shape: Any = None,
        channels: str = "auto",
        dropout: float = 0.3,
        learning_rate_init: float = 0.003,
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
        self.depth = depth
        self.width = width
        self.activation = activation
        self.input_shape = input_shape
        self.channels = channels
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
        tags.input_tags.three_d_array, tags.input_tags.string = True, False
        return tags

    def reads(self, frame: pl.DataFrame) -> list[str]:
        """The run of numbered columns; or else those whose cells are series; or else all that are numbers."""
        run = set(numbered(frame.columns).ravel())
        numeric = [one.name for one in frame if one.dtype.is_numeric() or one.dtype == pl.Boolean]
        if len(run) > frame.width / 2:
            return [name for name in frame.columns if name in run]
        return sequence_columns(frame, numbers=True) or numeric * (len(numeric) > 1)

    def _inputs(self, X: Any, *, fitted: bool) -> shapes.Pictures:
        X = self._named(X)
        if is_table(X) or holds_cells(X):
            rows = self._tabled(self._frame(X, fitted=fitted))
        else:
            rows = self._array(_stackable(X), most_axes=4, dtype="numeric", fitted=fitted)
            if rows.dtype == object:  # Lists with None for a gap.
                rows = self._array(rows, most_axes=4, dtype=np.float64, fitted=fitted)
        if not fitted:
            self._learn_shape(rows)
        return self._pictures(rows)

    def _tabled(self, frame: pl.DataFrame) -> NDArray[Any]:
        """`[row, ...]`, in the shape and order that the names give, if they give one."""
        if all(map(separator_of, frame)):
            channels = [channel for cells in frame for channel in _series(cells)]
            if len({channel.shape for channel in channels}) > 1:
                raise AssayError("the columns hold signals of different lengths, so they cannot be channels.")
            return np.stack(channels, axis=2) if len(channels) > 1 else channels[0]
        grid = numbered(frame.columns)
        grid = grid if grid.size == frame.width else np.array([frame.columns], object)
        values = np.stack([_numbers(frame[name]) for name in grid.ravel()], axis=1)
        return values.reshape(-1, *(grid[0] if len(grid) == 1 else grid).shape)

    def _learn_shape(self, rows: NDArray[Any]) -> None:
        channels = check_choice("channels", self.channels, ("auto", "first", "last", "none"))
        shape = self.given_shape_ = rows.shape[1:]
        if self.input_shape is not None:
            shape = shapes.given_shape(self.input_shape, math.prod(shape))
        elif len(shape) == 1:
            side, names = math.isqrt(shape[0]), getattr(self, "feature_names_in_", [""])
            square = side * side == shape[0] and all(_PIXEL.match(name) for name in names)
            shape = (side, side) if square else shapes.folded(rows)
            channels = "none" if channels == "auto" else channels
        if len(shape) > 3:
            raise AssayError(
                f"the columns' names give {len(shape)} axes. Give input_shape, with up to three."
            )
        self.shape_, self.channel_axis_ = shape, shapes.channel_axis(shape, channels)
        self.scales_ = np.array([shapes.centre_and_scale(one) for one in self._by_channel(rows)])

    def _by_channel(self, rows: NDArray[Any]) -> NDArray[Any]:
        shaped = rows.reshape(-1, *self.shape_)
        return shaped[None] if self.channel_axis_ is None else np.moveaxis(shaped, self.channel_axis_ + 1, 0)

    def _pictures(self, rows: NDArray[Any]) -> shapes.Pictures:
        sides, known = ([side for side in shape if side > 1] for shape in (rows.shape[1:], self.shape_))
        alike = sides == known or rows.shape[1:] == self.given_shape_ or rows.ndim == 2
        if rows[0].size != math.prod(known) or not alike:
            raise AssayError(
                f"these rows have the shape {shapes.spelled(rows.shape[1:])}, and the network learned from "
                f"{shapes.spelled(self.shape_)}."
            )
        require_memory(30.0 * rows.size, "scaling these rows", "Use fewer or smaller ones.")
        pairs = zip(self._by_channel(rows), self.scales_, strict=True)
        scaled = [shapes.standardised(values, *scale) for values, scale in pairs]
        return shapes.Pictures(np.stack(scaled, axis=1, dtype=np.float32))

    def _design(self) -> dict[str, Any]:
        extent = tuple(side for axis, side in enumerate(self.shape_) if axis != self.channel_axis_)
        return {"channels": len(self.scales_), "extent": extent}

    def _description(self) -> tuple[str, str]:
        extent, channels = self.design_["extent"], self.design_["channels"]
        kind, unit = ("image", "pixels") if len(extent) == 2 else ("signal", "samples")
        rows = f"{counted(self.rows_, kind)} of {shapes.spelled(extent)} {unit}"
        rows += f" in {channels} channels" * (channels > 1)
        return (
            f"A convolutional network for {self.target_name_}, from {rows}.",
            f"{counted(self.design_['depth'], 'convolution')}, the first of {self.design_['width']} filters",
        )


def _stackable(X: Any) -> Any:
    """An array as it is, and separate images or signals as a list, if they have one length."""
    if not (holds_lists(X) and all(hasattr(row, "__len__") for row in X)):
        return X
    if len(lengths := set(map(len, X))) > 1:
        raise _uneven("the rows", min(lengths), max(lengths))
    if len(sizes := sorted({tuple(row.shape) for row in X if hasattr(row, "shape")})) > 1:
        raise AssayError(
            f"the rows have shapes from {shapes.spelled(sizes[0])} to {shapes.spelled(sizes[-1])}. "
            "Crop or scale them to one."
        )
    return list(X)


def _uneven(subject: str, shortest: int, longest: int) -> AssayError:
    return AssayError(
        f"{subject} hold from {shortest:,} to {longest:,} values, and a convolutional network needs one "
        "length. A recurrent one takes any."
    )


def _numbers(values: pl.Series, name: str = "") -> NDArray[Any]:
    numbers = numbers_in(values)
    if not values.dtype.is_numeric() and len(lost := strays(values, numbers)):
        raise AssayError(
            f"a convolutional network takes numbers, and {quoted(name or values.name)} holds "
            f"{quoted(lost[0])}. Leave that column out, or use a recurrent network for events."
        )
    return numbers


def _series(cells: pl.Series) -> list[NDArray[Any]]:
    """`[row, sample]` for each channel of a column whose cells are whole signals."""
    tracks = from_cells(cells, separator_of(cells), channels=0)
    channels = [_numbers(track.values, cells.name) for track in tracks]
    lengths = tracks[0].lengths
    if lengths.min() < lengths.max() or len(channels[0]) != lengths.sum() or not lengths.any():
        raise _uneven(f"the cells of {quoted(cells.name)}", lengths.min(), lengths.max())
    return [values.reshape(len(cells), -1) for values in channels]
