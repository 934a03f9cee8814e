"""What a support vector machine needs besides its solver: sound kernels, a margin and probabilities."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from assay._runtime.arrays import Floats, Ints
from assay._runtime.errors import AssayError
from assay._runtime.words import rounded

Kernel = Callable[[Any, Any], Any]
_BLOCK_CELLS = 2**21


def check_kernel(kernel: Kernel, sample: Floats) -> None:
    """Stop unless a kernel's matrix on some rows is symmetric and positive semi-definite (Mercer)."""
    usage = "A kernel takes two arrays of rows, and returns a finite number for each pair of rows."
    try:
        gram = np.asarray(kernel(sample, sample), np.float64)
    except (TypeError, ValueError) as error:
        raise AssayError(f"the kernel failed ({error}). {usage}") from error
    if gram.shape != (len(sample),) * 2 or not np.isfinite(gram).all():
        raise AssayError(f"the kernel gave no usable {len(sample)} by {len(sample)} matrix. {usage}")
    if not np.allclose(gram, gram.T, atol=1e-6 * np.abs(gram).max()):
        raise AssayError("the kernel is not symmetric: k(a, b) must equal k(b, a).")
    eigenvalues = np.linalg.eigvalsh(gram)
    if eigenvalues[0] < -1e-6 * np.abs(eigenvalues).max():
        raise AssayError(
            f"the kernel is not positive semi-definite: on {len(sample)} rows its matrix has the eigenvalue "
            f"{rounded(eigenvalues[0])}, so it is no inner product. Choose another kernel."
        )


def margin(kernel: Kernel, vectors: Floats, weights: Floats) -> float:
    """The width 2 / |w| of the gap between two classes, where w is a weighted sum of support vectors."""
    size = max(1, _BLOCK_CELLS // len(vectors))
    squared = sum(
        weights[start : start + size] @ kernel(vectors[start : start + size], vectors) @ weights
        for start in range(0, len(vectors), size)
    )
    return float(2 / np.sqrt(squared)) if squared > 0 else np.inf


def class_scores(machine: Any, inputs: Any) -> Floats:
    """`scores[row, class]`, highest for the class that a machine predicts."""
    scores = machine.decision_function(inputs)
    return np.column_stack([np.zeros(len(scores)), scores]) if scores.ndim == 1 else np.asarray(scores)


def sharpness(scores: Floats, classes: Ints, weights: Floats | None) -> float:
    """The factor whose softmax of held-out scores is likeliest.

    This is Platt's (1999) scaling without its offset, so the likeliest class is the one predicted.
    """
    doubt = 1 / (len(scores) + 2)
    truth = np.full(scores.shape, doubt / (scores.shape[1] - 1))
    truth[np.arange(len(scores)), classes] = 1 - doubt

    def loss(log_factor: float) -> float:
        surprise = -(truth * log_softmax(np.exp(log_factor) * scores, axis=1)).sum(axis=1)
        return float(np.average(surprise, weights=weights))

    return float(np.exp(minimize_scalar(loss, bounds=(-3, 4), options={"xatol": 0.02}).x))
