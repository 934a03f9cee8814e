"""Distances, clusters and LOF beside the fastest peer for each. JOBS=ward,lof runs only some."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from assay.cluster import adjusted_rand
from benchmarks.peers.proximity import workload
from benchmarks.tables import mixed_csv
from benchmarks.timing import ASSAY, DATA, ROOT, WORK, Row, Timing, time_command

# Title, job, peer, columns, the rows of the target, the target, and a smaller number of rows.
CASES = [
    ("Gower matrix", "gower", "R `cluster::daisy`", 12, 10_000, "20x", 1_000),
    ("DBSCAN", "dbscan", "PyPI `dbscan`", 2, 1_000_000, "2x, in 400 MB", 100_000),
    ("DBSCAN", "dbscan", "R `dbscan`", 8, 100_000, "4x", 10_000),
    ("Single linkage", "single", "fastcluster", 10, 20_000, "2x, in linear memory", 2_000),
    ("Ward linkage", "ward", "fastcluster", 10, 20_000, "2x, in linear memory", 2_000),
    ("Average linkage", "average", "fastcluster", 10, 20_000, "2x", 2_000),
    ("DIANA", "diana", "R `cluster::diana`", 10, 2_000, "50x", 200),
    ("K-means", "kmeans", "scikit-learn", 10, 200_000, "Within 10%", 20_000),
    ("K-medoids", "medoids", "`kmedoids` FasterPAM", 10, 10_000, "2x, loss within 0.5%", 1_000),
    ("K-prototypes", "prototypes", "`kmodes`", 12, 20_000, "50x", 2_000),
    ("Silhouette", "silhouette", "scikit-learn", 10, 30_000, "3x, in linear memory", 3_000),
    ("LOF", "lof", "scikit-learn", 5, 200_000, "4x", 20_000),
    ("LOF", "lof", "scikit-learn", 30, 50_000, "2x", 5_000),
]


def rscript() -> Path:
    """R with its cluster and dbscan packages, from conda-forge on first use."""
    home = WORK / "r"
    if not (home / "bin" / "Rscript").exists():
        if not shutil.which("micromamba"):
            raise SystemExit("The R peers are installed with micromamba, which is not on the PATH.")
        packages = ["r-base", "r-cluster", "r-dbscan"]
        subprocess.run(
            ["micromamba", "create", "-yq", "-p", home, "-c", "conda-forge", *packages], check=True
        )
    return home / "bin" / "Rscript"


def in_python(side: str, job: str, *shape: int) -> Timing:
    path = WORK / "answer.npy"
    whole = time_command(sys.executable, "-m", "benchmarks.peers.proximity", side, job, *shape, path, runs=1)
    return Timing(float(whole.answer.split()[-1]), np.load(path), whole.megabytes)


def in_r(job: str, *shape: int) -> Timing:
    path = WORK / "points.csv"
    pl.DataFrame(workload(job, *shape)).write_csv(path)
    whole = time_command(rscript(), ROOT / "benchmarks" / "peers" / "proximity.R", job, path, runs=1)
    seconds, *answer = map(float, whole.answer.split())
    return Timing(seconds, np.array(answer) - (job == "dbscan"), whole.megabytes)


def agree(job: str, ours: np.ndarray, theirs: np.ndarray) -> bool:
    if job == "dbscan":
        # A border point between two clusters may go to either.
        return np.array_equal(ours < 0, theirs < 0) and adjusted_rand(theirs, ours) > 0.999
    if job in ("kmeans", "medoids", "prototypes"):
        return ours <= 1.005 * theirs
    return np.allclose(ours, theirs, rtol=1e-7)


def commands() -> Iterator[Row]:
    telco, large = DATA / "tables" / "telco-churn.csv", mixed_csv(1_000_000)
    for name in ("cluster", "outliers"):
        with tempfile.TemporaryDirectory() as empty:
            cache = {"ASSAY_CACHE_DIR": empty}
            first = time_command(ASSAY, name, telco, runs=1, env=cache)
            yield Row(f"`assay {name}`, first run", "Telco", first, target="Compiling adds at most 20 s")
            yield Row(f"`assay {name}`", "Telco", time_command(ASSAY, name, telco, env=cache))
            yield Row(f"`assay {name}`", "1M x 20", time_command(ASSAY, name, large, env=cache))


def run() -> Iterator[Row]:
    wanted = os.environ.get("JOBS")
    if not wanted:
        yield from commands()
    for title, job, peer, columns, rows, target, fewer in CASES:
        if wanted and job not in wanted.split(","):
            continue
        in_python("assay", job, 300, columns, 0)  # Compiles, which would count toward the peak memory.
        for seed, (size, goal) in enumerate([(rows, target), (fewer, "")], 1):
            shape = size, columns, seed
            ours = in_python("assay", job, *shape)
            theirs = in_r(job, *shape) if peer.startswith("R ") else in_python("peer", job, *shape)
            assert agree(job, ours.answer, theirs.answer), (title, shape, ours.answer, theirs.answer)
            yield Row(title, f"{size:,} x {columns}", ours, peer, theirs, goal)
