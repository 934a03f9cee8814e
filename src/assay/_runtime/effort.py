"""Work that may be too small to repay starting threads."""

from collections.abc import Callable, Sequence

from assay._runtime.blocks import Item, Outcome, run_blocks

_CELLS_WORTH_THREADS = 300_000


def run_sized(
    work: Callable[[Item], Outcome], blocks: Sequence[Item], cells: int, n_jobs: int | None, label: str = ""
) -> list[Outcome]:
    """`run_blocks`, unless the blocks touch so few `cells` in all that a plain loop ends sooner."""
    if cells < _CELLS_WORTH_THREADS:
        return [work(block) for block in blocks]
    return run_blocks(work, blocks, n_jobs=n_jobs, label=label)
