"""The one training loop, and prediction."""

import math
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
import torch
from threadpoolctl import ThreadpoolController
from torch import Tensor, nn
from torch.nn import functional

from assay._runtime.arrays import Floats, Ints
from assay._runtime.blocks import advance, thread_count
from assay._runtime.errors import AssayError
from assay.deep.layers import Weights, built, first_weights
from assay.deep.schedule import History, Inputs, Settings
from assay.splits.folds import Fold

_AVERAGED_STEPS = 100


def train(
    design: Mapping[str, Any],
    inputs: Inputs,
    target: Ints,
    fold: Fold,
    settings: Settings,
    generator: np.random.Generator,
) -> tuple[Weights, History]:
    """Learn from `fold.train` by AdamW, and keep the weights that do best on `fold.test`, if it has rows.

    What is judged and kept is a running average of the weights, which has less of the batches' noise.
    """
    start = first_weights(design, inputs.longest, generator)
    with _limits(settings.n_jobs, inputs):
        run, history = _Run(design, start, inputs, target, settings, generator), History()
        while not history.finished(settings):
            loss = run.epoch(fold.train, len(history.training))
            if not math.isfinite(loss):
                raise AssayError("the network's loss became infinite. Give a lower learning_rate_init.")
            if history.record(loss, run.loss_on(fold.test) if len(fold.test) else None, run.steps, settings):
                best = {name: one.cpu().numpy().copy() for name, one in run.average.state_dict().items()}
            if settings.verbose:
                print(history.news, file=sys.stderr)
    advance("training", 1, 1)
    return best, history


def probabilities(
    design: Mapping[str, Any], weights: Weights, inputs: Inputs, device: str, n_jobs: int | None
) -> Floats:
    """`[row, class]`. A CPU works in double precision, so that the other rows of a batch change no digit."""
    place = _usable(device) or torch.device("cpu")  # The model may come from a machine with other devices.
    precision = torch.float64 if place.type == "cpu" else torch.float32
    with _limits(n_jobs, inputs):
        scores = _scores(built(design, weights).to(place, precision).eval(), inputs, np.arange(len(inputs)))
        return np.asarray(scores.double().softmax(1))


def _usable(name: str) -> torch.device | None:
    """The device of that name, if it works here. "auto" is a CUDA GPU where one does, and else the CPU."""
    if name == "auto":
        return _usable("cuda" if torch.cuda.is_available() else "cpu") or torch.device("cpu")
    try:
        torch.zeros(1, device=torch.device(name)).cpu()
    except (AssertionError, ImportError, RuntimeError, TypeError):
        return None
    return torch.device(name)


class _Run:
    """A network in training, and the running average of its weights."""

    def __init__(
        self,
        design: Mapping[str, Any],
        start: Weights,
        inputs: Inputs,
        target: Ints,
        settings: Settings,
        generator: np.random.Generator,
    ) -> None:
        self.inputs, self.target, self.settings, self.generator = inputs, target, settings, generator
        self.device, self.steps = _usable(settings.device), 0
        if self.device is None:
            raise AssayError(f'PyTorch has no device "{settings.device}" here. Give "auto" or "cpu".')
        self.network, self.average = (built(design, start).to(self.device) for _ in range(2))
        self.average.eval()
        self.current, self.averaged = (
            [values for values in one.state_dict().values() if values.is_floating_point()]
            for one in (self.network, self.average)
        )
        self.parameters = list(self.network.parameters())
        self.optimizer = torch.optim.AdamW(
            self.parameters, settings.learning_rate, weight_decay=settings.weight_decay, fused=True
        )

    def epoch(self, rows: Ints, done: int) -> float:
        """One pass over the rows, and their mean loss."""
        batches = self.inputs.batches(self.generator.permutation(rows), self.settings.batch_size)
        total = torch.zeros((), device=self.device)
        for position, chosen in enumerate(self.generator.permutation(len(batches))):
            total += self._step(batches[chosen]) * len(batches[chosen])
            advance(f"training, pass {done + 1}", position, len(batches))
        return float(total) / len(rows)

    def loss_on(self, rows: Ints) -> float:
        """The averaged network's mean loss on some rows."""
        scores = _scores(self.average, self.inputs, rows)
        return float(functional.cross_entropy(scores, torch.from_numpy(self.target[rows])))

    def _step(self, rows: Ints) -> Tensor:
        scores = self.network(self._dropped, *_tensors(self.network, self.inputs, rows))
        loss = functional.cross_entropy(scores, torch.from_numpy(self.target[rows]).to(self.device))
        self.optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self.parameters, 1.0, foreach=True)
        self.optimizer.step()
        self.steps += 1
        for averaged, current in zip(self.averaged, self.current, strict=True):
            averaged.lerp_(current, max(1 / _AVERAGED_STEPS, 9 / (8 + self.steps)))
        return loss.detach()

    def _dropped(self, values: Tensor) -> Tensor:
        kept = self.generator.random(tuple(values.shape), np.float32) >= self.settings.dropout
        return values * torch.from_numpy(kept / np.float32(1 - self.settings.dropout)).to(self.device)


def _scores(network: nn.Module, inputs: Inputs, rows: Ints) -> Tensor:
    batches = inputs.batches(rows, inputs.at_once)
    with torch.no_grad():
        scores = torch.cat([network(lambda kept: kept, *_tensors(network, inputs, one)) for one in batches])
    return scores.cpu()[np.argsort(np.concatenate(batches))[np.argsort(np.argsort(rows))]]


def _tensors(network: nn.Module, inputs: Inputs, rows: Ints) -> list[Tensor]:
    like = next(network.parameters())
    parts = map(torch.from_numpy, inputs.arrays(rows))
    return [part.to(like.device, like.dtype if part.is_floating_point() else None) for part in parts]


@contextmanager
def _limits(n_jobs: int | None, inputs: Inputs) -> Iterator[None]:
    """Limit this thread's OpenMP threads, which crawl on small batches and when folds run side by side.

    A GPU's full memory becomes an error of assay's.
    """
    alone = threading.current_thread() is threading.main_thread()
    count = thread_count(n_jobs) if n_jobs is not None or (alone and inputs.heavy) else 1
    torch.get_num_threads()  # A thread's first call sets its own count, which must not undo the limit.
    with _pools().limit(limits=count), torch.enable_grad():
        try:
            yield
        except torch.OutOfMemoryError:
            raise AssayError('the GPU ran out of memory. Lower batch_size, or set device to "cpu".') from None


@cache
def _pools() -> Any:
    return ThreadpoolController().select(user_api="openmp")
