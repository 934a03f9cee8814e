"""Many small calls to scikit-learn, side by side."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import ThreadpoolController

from assay._runtime.blocks import Item, Outcome, run_blocks
from assay._runtime.sharing import SharedSetting


def run_alone(
    work: Callable[[Item], Outcome], blocks: Sequence[Item], n_jobs: int | None, label: str
) -> list[Outcome]:
    """`run_blocks` without OpenMP's threads, which ignore `n_jobs` and crawl when a core is busy."""

    def limited(block: Item) -> Outcome:
        with _pools().limit(limits=1):
            return work(block)

    return run_blocks(limited, blocks, n_jobs=n_jobs, label=label)


@SharedSetting
def quiet_solvers() -> Iterator[None]:
    """Leave it to the caller to judge whether a fit has settled."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        # A network swallows Ctrl-C, and returns half trained with this warning.
        warnings.filterwarnings("error", "Training interrupted by user")
        yield


@cache
def _pools() -> Any:
    return ThreadpoolController().select(user_api="openmp")
