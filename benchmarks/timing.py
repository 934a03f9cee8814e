"""Timing of whole commands and of calls."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parent.parent
DATA = ROOT.parent / "shared" / "data"
WORK = ROOT / "benchmarks" / ".work"
ASSAY = Path(sys.executable).with_name("assay")
RUNS = 3


@dataclass(frozen=True)
class Timing:
    """The median of several runs, and what the last one answered."""

    seconds: float
    answer: object
    megabytes: float | None = None


@dataclass(frozen=True)
class Row:
    """A line of the table in docs/performance.md."""

    job: str
    workload: str
    assay: Timing
    peer_name: str = ""
    peer: Timing | None = None
    target: str = ""


@dataclass(frozen=True)
class Figure:
    """A line that reports a quality, not a time."""

    job: str
    workload: str
    assay: str
    peer_name: str = ""
    peer: str = ""
    target: str = ""


def time_command(*words: object, runs: int = RUNS, env: Mapping[str, str] | None = None) -> Timing:
    """Wall time, standard output and peak memory of a command."""
    timings = [_run_once([str(word) for word in words], env or {}) for _ in range(runs)]
    peak = max(timing.megabytes or 0 for timing in timings)
    return Timing(statistics.median(timing.seconds for timing in timings), timings[-1].answer, peak)


def time_call(call: Callable[[], object], runs: int = RUNS) -> Timing:
    """Wall time and result of a call in this process."""
    seconds = []
    for _ in range(runs):
        answer = None  # Frees the previous result outside the timed part.
        started = time.perf_counter()
        answer = call()
        seconds.append(time.perf_counter() - started)
    return Timing(statistics.median(seconds), answer)


# A child inherits its parent's peak memory, so a small process of its own starts and measures it.
_MEASURE = """
import resource, subprocess, sys, time
started = time.perf_counter()
code = subprocess.call(sys.argv[2:])
seconds = time.perf_counter() - started
open(sys.argv[1], "w").write(f"{seconds} {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss}")
sys.exit(code)
"""


def _run_once(words: list[str], env: Mapping[str, str]) -> Timing:
    with tempfile.NamedTemporaryFile("r") as figures:
        command = [sys.executable, "-c", _MEASURE, figures.name, *words]
        done = subprocess.run(command, capture_output=True, text=True, env={**os.environ, **env})
        if done.returncode:
            raise RuntimeError(f"{' '.join(words)} failed:\n{done.stderr}")
        seconds, peak = map(float, figures.read().split())
    return Timing(seconds, done.stdout, peak / (2**20 if sys.platform == "darwin" else 2**10))
