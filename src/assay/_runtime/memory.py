"""The check that a quadratic method makes before it starts."""

import os
from contextlib import suppress
from pathlib import Path

from assay._runtime.errors import AssayError
from assay._runtime.words import rounded

_ALWAYS_FITS = 2**26


def require_memory(size: float, job: str, alternative: str) -> None:
    """Stop unless `size` bytes are free, saying what `job` needs and what to do instead."""
    if size > _ALWAYS_FITS and size > (free := free_memory()):
        raise AssayError(
            f"{job} needs up to {rounded(size / 1e9)} GB of memory, and {rounded(free / 1e9)} GB is free. "
            f"{alternative}"
        )


def free_memory() -> float:
    """The least of the bytes that the machine has, has free, and allows this container."""
    limits = [float("inf")]
    with suppress(AttributeError, OSError, ValueError):
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    with suppress(OSError, ValueError, IndexError):
        limits.append(1024 * int(Path("/proc/meminfo").read_text().split("MemAvailable:")[1].split()[0]))
    for path in _limit_files():
        with suppress(OSError, ValueError):
            limits.append(int(path.read_text()))
    return min(limits)


def _limit_files() -> list[Path]:
    """Where Linux states the limit of this process's control group and those above it, in either version."""
    root = Path("/sys/fs/cgroup")
    groups = [Path()]
    with suppress(OSError, IndexError):
        own = Path(Path("/proc/self/cgroup").read_text().split("0::/")[1].partition("\n")[0])
        groups = [own, *own.parents]
    return [root / "memory/memory.limit_in_bytes", *(root / group / "memory.max" for group in groups)]
