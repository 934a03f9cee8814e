"""Peers that need an environment of their own."""

import subprocess
import sys
from pathlib import Path

from benchmarks.timing import WORK


def python_with(name: str, *packages: str) -> Path:
    """An interpreter with `packages`, which are installed on first use."""
    folder = WORK / name
    if not (ready := folder / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin" / "pip", "install", "-q", *packages], check=True)
        ready.touch()
    return folder / "bin" / "python"
