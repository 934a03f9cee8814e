"""Which axes of an image or signal are which, and where a flat row folds into an image."""

import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from assay._runtime.arrays import Floats, Ints
from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_count

_FEW_CHANNELS, _MOST_CHANNELS, _OBLONG = 4, 16, 4
_NARROWEST, _SAMPLE_CELLS, _FAR = 4, 2_000_000, 1e4
_HEAVY_ROW, _HEAVY_TABLE = 700, 5_000_000
_BATCH_ROWS, _BATCH_VALUES = 256, 500_000


@dataclass(frozen=True, eq=False)
class Pictures:
    """`values[row, channel, ...]`, standardised."""

    values: NDArray[np.float32]
    longest: int = 1

    def __len__(self) -> int:
        return len(self.values)

    @property
    def heavy(self) -> bool:
        """Whether there is enough work to repay threads."""
        return bool(self.values[0].size > _HEAVY_ROW and self.values.size > _HEAVY_TABLE)

    @property
    def at_once(self) -> int:
        """How many rows to predict in a batch: few large ones, which a convolution copies several times."""
        return int(np.clip(_BATCH_VALUES // self.values[0].size, 1, _BATCH_ROWS))

    def batches(self, rows: Ints, size: int) -> list[Ints]:
        """Even batches. None is smaller than `size`, as its own statistics normalise it."""
        return np.array_split(rows, max(1, len(rows) // size))

    def arrays(self, rows: Ints) -> tuple[NDArray[Any], ...]:
        """The values of a batch."""
        return (self.values[rows],)


def given_shape(shape: Any, size: int) -> tuple[int, ...]:
    """A shape such as (28, 28) or "28x28", if it has `size` values."""
    if isinstance(shape, str) and re.fullmatch(r"\W*\d+([x×,\s]+\d+)*\W*", shape.lower()):
        shape = list(map(int, re.findall(r"\d+", shape)))
    sides = tuple(check_count("a side of input_shape", side) for side in np.ravel(shape).tolist())
    if math.prod(sides) != size or not 1 <= len(sides) <= 3:
        raise AssayError(
            f"input_shape {spelled(sides)} does not fit rows of {size:,} values. Give one to three sides "
            "whose product is that."
        )
    return sides


def channel_axis(shape: tuple[int, ...], channels: str) -> int | None:
    """The axis of a row that holds channels, if one does. With two axes, that is a much shorter one."""
    if len(shape) == 1 or (channels == "none" and len(shape) == 2):
        return None
    if channels in ("first", "last"):
        return 0 if channels == "first" else len(shape) - 1
    short, long = sorted((shape[0], shape[-1]))
    oblong = short <= _MOST_CHANNELS and long >= _OBLONG * short
    if len(shape) == 2 and not (oblong or (short <= _FEW_CHANNELS and short < long)):
        return None
    return 0 if shape[0] <= shape[-1] else len(shape) - 1


def folded(rows: NDArray[Any]) -> tuple[int, ...]:
    """The height and width of the images that flat rows hold, or just their length if they are signals.

    In an image, neighbours are alike except across the end of a line, and so are values a line apart.
    """
    size, sample = rows.shape[1], rows[:: rows.size // _SAMPLE_CELLS + 1]
    sample = standardised(sample, *centre_and_scale(sample))
    sample -= sample.mean(axis=0)
    sample /= np.sqrt((sample**2).mean(axis=0)).clip(1e-9)
    beside = (sample[:, 1:] * sample[:, :-1]).mean(axis=0)
    shape: tuple[int, ...] = (size,)
    chance = 4 / math.sqrt(len(sample))  # Noise seldom gives more.
    clearest = chance
    for width in (side for side in range(_NARROWEST, size // _NARROWEST + 1) if size % side == 0):
        is_seam = np.arange(1, size) % width == 0
        inside, seams = beside[~is_seam].mean(), beside[is_seam].mean()
        below = (sample[:, width:] * sample[:, :-width]).mean()
        clarity = (inside - seams) * math.sqrt(is_seam.sum())
        if width * width == size and inside * math.sqrt(size) > chance:
            clarity += chance * 0.75  # Most images are square, so less evidence will do.
        if seams < inside / 2 and below > inside / 4 > 0 and clarity > clearest:
            shape, clearest = (size // width, width), clarity
    return shape


def centre_and_scale(values: NDArray[Any]) -> tuple[float, float]:
    """The mean and deviation of the values that are known. The deviation is never 0."""
    known = values[np.isfinite(values)].astype(np.float64)
    if not (largest := float(np.abs(known).max(initial=0))):
        return 0.0, 1.0
    known /= largest
    return float(known.mean()) * largest, (float(known.std()) or 1.0) * largest


def standardised(values: NDArray[Any], centre: float, scale: float) -> Floats:
    """Values in deviations from the mean, which also stands in for a gap."""
    scaled = (values.astype(np.float64) - centre) / scale
    return np.where(np.isfinite(scaled), scaled.clip(-_FAR, _FAR), 0.0)


def spelled(shape: tuple[int, ...]) -> str:
    """A shape as "28 x 28"."""
    return " x ".join(f"{side:,}" for side in shape)
