"""The networks. They are built without weights, and draw nothing from PyTorch's global generator."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

Weights = dict[str, NDArray[Any]]
Dropout = Callable[[Tensor], Tensor]

_ACTIVATIONS = {
    "relu": nn.ReLU,
    "leaky_relu": nn.LeakyReLU,
    "gelu": nn.GELU,
    "elu": nn.ELU,
    "tanh": nn.Tanh,
    "logistic": nn.Sigmoid,
}
_CELLS = {"rnn": nn.RNN, "gru": nn.GRU, "lstm": nn.LSTM}
_PLACES = 16
# Per channel, the first layer of a large input works on no more values than this.
_MOST_SAMPLES, _MOST_PIXELS = 256, 1024


class Convolutions(nn.Module):  # type: ignore[misc]
    """Blocks of convolution, batch normalisation and pooling, each twice as wide as the one before.

    The last layer sees a coarse map, for where things are, and each channel's peak and mean, for what
    may be anywhere.
    """

    def __init__(
        self, channels: int, extent: tuple[int, ...], classes: int, depth: int, width: int, activation: str
    ) -> None:
        super().__init__()
        flat = len(extent) == 1
        convolution, norm = (nn.Conv1d, nn.BatchNorm1d) if flat else (nn.Conv2d, nn.BatchNorm2d)
        pool, average = (nn.MaxPool1d, nn.AdaptiveAvgPool1d) if flat else (nn.MaxPool2d, nn.AdaptiveAvgPool2d)
        stride = math.ceil((math.prod(extent) / (_MOST_SAMPLES if flat else _MOST_PIXELS)) ** (1 / 2))
        layers: list[nn.Module] = []
        for level in range(depth):
            wider, reach = width << min(level, 3), max(3 if flat else 1, stride - 1)
            layers.append(convolution(channels, wider, 2 * reach + 1, stride, reach, bias=False))
            extent = tuple(math.ceil(side / stride) for side in extent)
            if math.prod(extent) > (4 if level == 0 else 1) * _PLACES:
                layers.append(pool(2, ceil_mode=True))
                extent = tuple(math.ceil(side / 2) for side in extent)
            layers += [norm(wider), _ACTIVATIONS[activation]()]
            channels, stride = wider, 1
        coarse: Any = tuple(min(side, 4) for side in extent)
        self.blocks = nn.Sequential(*layers)
        self.coarse = nn.Identity() if coarse == extent else average(coarse)
        self.places = math.prod(coarse)
        self.verdict = nn.Linear(channels * (self.places + 2), classes)

    def forward(self, drop: Dropout, values: Tensor) -> Tensor:
        maps = self.blocks(values)
        anywhere = maps.flatten(2)
        placed = self.coarse(maps).flatten(1) / math.sqrt(self.places)
        return self.verdict(drop(torch.cat([placed, anywhere.amax(2), anywhere.mean(2)], 1)))


class Recurrences(nn.Module):  # type: ignore[misc]
    """A step is the sum of its items' vectors and of its numbers' projection. Cells read the steps both ways.

    A hidden layer then sees each direction's last state, and each unit's peak.
    """

    def __init__(
        self, items: int, channels: int, classes: int, cell: str, depth: int, width: int, activation: str
    ) -> None:
        super().__init__()
        self.items = nn.Parameter(torch.empty(items, width))
        self.channels = nn.Parameter(torch.empty(channels, width))
        self.onward, self.backward = (_CELLS[cell](width, width, depth, batch_first=True) for _ in range(2))
        self.hidden = nn.Sequential(nn.Linear(4 * width, 2 * width), _ACTIVATIONS[activation]())
        self.verdict = nn.Linear(2 * width, classes)

    def forward(
        self, drop: Dropout, numbers: Tensor, items: Tensor, places: Tensor, lengths: Tensor
    ) -> Tensor:
        """`numbers[row, step, channel]` is padded at the end; `places` counts its steps across rows."""
        steps = (numbers @ self.channels).flatten(0, 1)
        steps = steps.index_add(0, places, functional.embedding(items, self.items))
        steps = steps.unflatten(0, numbers.shape[:2])
        # Padding stays at the end in both directions, so no real step sees it. Packing would be slower.
        rows = torch.arange(len(lengths), device=lengths.device)
        mirrored = lengths[:, None] - 1 - torch.arange(steps.shape[1], device=lengths.device)
        states = torch.cat([self.onward(steps)[0], self.backward(steps[rows[:, None], mirrored])[0]], 2)
        peaks = states.masked_fill(mirrored[..., None] < 0, -1).max(1).values
        return self.verdict(self.hidden(drop(torch.cat([states[rows, lengths - 1], peaks], 1))))


def outline(design: Mapping[str, Any]) -> nn.Module:
    """The network that a design describes, with no memory behind its weights."""
    with torch.device("meta"):
        return Recurrences(**design) if "cell" in design else Convolutions(**design)


def built(design: Mapping[str, Any], weights: Weights) -> nn.Module:
    """The network, with a copy of these weights."""
    network = outline(design)
    network.load_state_dict({name: torch.tensor(values) for name, values in weights.items()}, assign=True)
    return network


def first_weights(design: Mapping[str, Any], longest: int, generator: np.random.Generator) -> Weights:
    """Random weights to start from. Gates start with memories of up to `longest` steps."""
    weights: Weights = {}
    for name, tensor in outline(design).state_dict().items():
        values = _drawn(name.rpartition(".")[2], tuple(tensor.shape), generator)
        if "bias_hh" in name and design["cell"] != "rnn":
            _prolong(values.reshape(-1, design["width"]), longest, generator)
        weights[name] = values.astype(np.float32 if tensor.is_floating_point() else np.int64)
    return weights


def _drawn(role: str, shape: tuple[int, ...], generator: np.random.Generator) -> NDArray[Any]:
    if len(shape) < 2:
        return np.full(shape, float(role in ("weight", "running_var")))
    if role in ("items", "channels"):
        return generator.normal(size=shape) / (1 if role == "items" else math.sqrt(max(1, shape[0] / 2)))
    bound = 1 / math.sqrt(math.prod(shape[1:]))
    return generator.uniform(-bound, bound, shape)


def _prolong(gates: NDArray[Any], longest: int, generator: np.random.Generator) -> None:
    """Tallec and Ollivier's (2018) biases, spread on a log scale. The second gate of both cells retains."""
    gates[1] = generator.uniform(0, math.log(max(longest, 2)), gates.shape[1])
