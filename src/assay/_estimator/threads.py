"""Many small calls to scikit-learn, side by side."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

from assay._runtime.blocks import Item, Outcome, run_blocks


def run_alone(
    work: Callable[[Item], Outcome], blocks: Sequence[Item], n_jobs: int | None, label: str
) -> list[Outcome]:
    """`run_blocks` without OpenMP's threads, which ignore `n_jobs` and crawl when a core is busy."""

    def limited(block: Item) -> Outcome:
        with _pools().limit(limits=1):
            return work(block)

    return run_blocks(limited, blocks, n_jobs=n_jobs, label=label)


@cache
def _pools() -> Any:
    return ThreadpoolController().select(user_api="openmp")
