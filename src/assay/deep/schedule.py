"""What the training loop is given, and when it stops."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray

from assay._runtime.arrays import Ints

# A pass over few rows is few steps, and a network can take hundreds to find its first foothold.
_PATIENT_STEPS, _FOOTHOLD_STEPS = 100, 800
_FOOTHOLD = 0.75


class Inputs(Protocol):
    """Rows as a network takes them."""

    def __len__(self) -> int: ...

    @property
    def longest(self) -> int:
        """The most steps that a row has."""

    @property
    def heavy(self) -> bool:
        """Whether there is enough work to repay threads."""

    @property
    def at_once(self) -> int:
        """How many rows to predict in a batch."""

    def batches(self, rows: Ints, size: int) -> list[Ints]:
        """These rows, in batches of about `size`."""

    def arrays(self, rows: Ints) -> tuple[NDArray[Any], ...]:
        """The network's arguments for a batch."""


class Settings(NamedTuple):
    """An estimator's checked parameters. `guessing` is the loss of always giving the classes' shares."""

    learning_rate: float
    weight_decay: float
    dropout: float
    batch_size: int
    max_iter: int
    patience: int
    tol: float
    guessing: float
    device: str
    n_jobs: int | None
    verbose: bool = False


@dataclass
class History:
    """The losses of each pass. `best` counts the pass to keep from 1."""

    training: list[float] = field(default_factory=list)
    held_out: list[float] = field(default_factory=list)
    steps: list[int] = field(default_factory=list)
    best: int = 0
    gained: int = 0

    @property
    def watched(self) -> list[float]:
        """The held-out losses; without any, those of training."""
        return self.held_out or self.training

    def record(self, training: float, held_out: float | None, steps: int, settings: Settings) -> bool:
        """Add a pass, and tell whether it is the best yet."""
        self.training.append(training)
        self.held_out += [] if held_out is None else [held_out]
        self.steps.append(steps)
        loss, passes = self.watched[-1], len(self.steps)
        if passes == 1 or loss < self.watched[self.gained - 1] - settings.tol:
            self.gained = passes
        if passes == 1 or held_out is None or loss < self.watched[self.best - 1]:
            self.best = passes
        return self.best == passes

    @property
    def news(self) -> str:
        """The last pass, in words."""
        held = "".join(f", held out {loss:.4f}" for loss in self.held_out[-1:])
        return f"pass {len(self.steps)}: loss {self.training[-1]:.4f}{held}"

    def finished(self, settings: Settings) -> bool:
        """Whether the passes are used up, or the loss has stopped falling."""
        if len(self.steps) in (0, settings.max_iter):
            return bool(self.steps)
        idle_passes, idle_steps = len(self.steps) - self.gained, self.steps[-1] - self.steps[self.gained - 1]
        searching = min(self.watched[-1], self.training[-1]) > _FOOTHOLD * settings.guessing
        solved = self.watched[-1] < settings.tol and self.steps[-1] >= _PATIENT_STEPS
        patient = idle_passes < settings.patience or idle_steps < (
            _FOOTHOLD_STEPS if searching else _PATIENT_STEPS
        )
        return solved or not patient
