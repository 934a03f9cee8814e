"""A real scheduler with two worker processes, all on loopback."""

import logging
from contextlib import contextmanager


@contextmanager
def two_workers():
    """The cluster. Its `scheduler_address` is what `--scheduler` takes."""
    from distributed import LocalCluster

    with LocalCluster(
        host="127.0.0.1",
        n_workers=2,
        threads_per_worker=1,
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        silence_logs=logging.CRITICAL,
    ) as cluster:
        yield cluster
