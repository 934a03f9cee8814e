import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import assay
from assay._runtime import bitsets

CALLEE = "from assay._runtime.kernel import kernel\n@kernel\ndef inner(x):\n    return x + {}\n"
CALLER = """
from assay._runtime.kernel import kernel
from assay.callee import inner
@kernel
def outer(x):
    return inner(x)
"""
SCRIPT = """
import logging, numba
logging.basicConfig(level=logging.INFO)
from assay.caller import outer
print(outer(1), sum(outer.stats.cache_hits.values()), repr(numba.config.CACHE_DIR))
"""


@pytest.fixture
def installed(tmp_path):
    """A copy of the runtime with two kernels of its own, run in new processes."""
    package = tmp_path / "site" / "assay"
    shutil.copytree(Path(assay.__file__).parent / "_runtime", package / "_runtime")
    for name, source in {"__init__": "", "callee": CALLEE.format(1), "caller": CALLER}.items():
        (package / f"{name}.py").write_text(source)

    def run(cache=tmp_path / "cache"):
        env = {**os.environ, "ASSAY_CACHE_DIR": str(cache), "PYTHONDONTWRITEBYTECODE": "1"}
        env.pop("NUMBA_CACHE_DIR", None)
        command = [sys.executable, "-c", SCRIPT]
        done = subprocess.run(
            command, cwd=package.parent, env=env, capture_output=True, text=True, check=True
        )
        return done.stdout.split(), done.stderr

    return package, run


def test_cache_is_warm_in_a_new_process_and_stale_after_a_callee_changes(installed):
    package, run = installed
    answer, notes = run()
    assert answer == ["2", "0", "''"]
    assert notes.count("compiling") == 1
    assert run() == (["2", "1", "''"], "")
    (package / "callee.py").write_text(CALLEE.format(5))
    assert run()[0] == ["6", "0", "''"]


def test_kernels_run_without_a_writable_cache(installed, file):
    package, run = installed
    answer, notes = run(cache=file("a file, so no folder can be made in it") / "cache")
    assert answer[0] == "2"
    assert "ASSAY_CACHE_DIR" in notes
    assert not list(package.rglob("*.nbi"))


def test_kernels_are_serial_free_the_gil_and_keep_nan():
    options = bitsets.count_common.targetoptions
    assert options["nogil"]
    assert not options.get("parallel")
    assert not options.get("fastmath")


def test_numba_is_reached_only_through_the_decorator():
    package = Path(assay.__file__).parent
    users = [path.name for path in package.rglob("*.py") if "jit(" in path.read_text()]
    assert users == ["kernel.py"]


@pytest.mark.parametrize("rows", [0, 1, 63, 64, 65, 1000])
def test_bitsets_agree_with_masks(rows):
    left, right = np.random.default_rng(rows).random((2, rows)) < 0.5
    assert np.array_equal(bitsets.unpack(bitsets.pack(left), rows), left)
    assert bitsets.count_common(bitsets.pack(left), bitsets.pack(right)) == (left & right).sum()
