import signal
import subprocess
import sys
import threading
import time

import pytest

from assay._runtime.blocks import run_blocks, spans, thread_count, watching
from assay._runtime.errors import AssayError, TimeLimitError

ENDLESS = """
import numpy as np
from assay._runtime.bitsets import count_common
from assay._runtime.blocks import run_blocks
words = np.ones(2_000_000, np.uint64)
count_common(words, words)
def work(block):
    if block == 3:
        print("running", flush=True)
    return [count_common(words, words) for _ in range(50)]
try:
    run_blocks(work, range(20_000))
except KeyboardInterrupt:
    print("stopped")
"""


@pytest.mark.parametrize("n_jobs", [1, 2, None])
def test_outcomes_come_in_order(n_jobs):
    assert run_blocks(lambda block: block * block, range(50), n_jobs=n_jobs) == [n * n for n in range(50)]


@pytest.mark.parametrize(("total", "steps"), [(0, 1), (7, 1), (1000, 1e6), (5, 1e12)])
def test_spans_cover_the_range_once(total, steps):
    assert [n for start, stop in spans(total, steps) for n in range(start, stop)] == list(range(total))


def test_job_counts_follow_scikit_learn():
    assert thread_count(-1) == thread_count(None)
    assert thread_count(-1000) == 1
    with pytest.raises(AssayError, match="cannot be 0"):
        thread_count(0)


def test_progress_reaches_the_total():
    seen = []
    with watching(lambda *state: seen.append(state)):
        run_blocks(abs, range(4), label="adding")
    assert seen[-1] == ("adding", 4, 4)


def test_time_limit_drops_the_waiting_blocks_and_tells_the_running_ones():
    stop, started = threading.Event(), []

    def work(block):
        started.append(block)
        stop.wait(30)

    with pytest.raises(TimeLimitError):
        run_blocks(work, range(100), n_jobs=2, seconds=0.05, on_stop=stop.set)
    assert len(started) <= 2


def test_an_error_stops_the_run_and_leaves_no_thread():
    def work(block):
        time.sleep(0.001)
        return 1 / block

    before = threading.active_count()
    with pytest.raises(ZeroDivisionError):
        run_blocks(work, range(1000))
    assert threading.active_count() == before


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_stops_a_long_run():
    restore = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    with subprocess.Popen(
        [sys.executable, "-c", restore + ENDLESS], stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            assert process.stdout.readline() == "running\n"
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=30)[0] == "stopped\n"
        finally:
            process.kill()
