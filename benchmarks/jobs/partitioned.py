"""Itemsets of ten million baskets, streamed and on a local Dask cluster, beside Spark MLlib's FPGrowth."""

import json

import numpy as np
import polars as pl

from assay._runtime.blocks import thread_count
from benchmarks.environments import python_with
from benchmarks.peers import spark
from benchmarks.timing import ASSAY, WORK, Row, Timing, time_command

SIZE, SUPPORT, LOW_SUPPORT, MEMORY = 10_000_000, 0.005, 0.001, "1GB"
# Kryo was faster than Java's serialiser, and a group of items for each core faster than one in all.
SPARK_GROUPS, SPARK_HEAP = thread_count(None), "12g"
_AT_ONCE = 500_000


def run():
    yield from rows(spark_itemsets(generated(SIZE)))


def rows(peer):
    path, streamed = generated(SIZE), ("--memory", MEMORY)
    itemsets(generated(SIZE // 100), SUPPORT, "--memory", "5MB", runs=1)
    for way, options, runs in [("streamed", streamed, 3), ("on Dask", ("--scheduler", "local"), 1)]:
        ours = itemsets(path, SUPPORT, *options, runs=runs)
        assert ours.answer == peer.answer
        yield Row(f"`assay itemsets`, {way}", workload(SUPPORT, ours), ours, "Spark FPGrowth", peer, "5x")
    ours = itemsets(path, LOW_SUPPORT, *streamed, runs=1)
    yield Row("`assay itemsets`, streamed", workload(LOW_SUPPORT, ours), ours)


def workload(support, timing):
    return f"{SIZE:,} baskets, support {support:.1%}: {timing.answer[0]:,} itemsets"


def itemsets(path, support, *options, runs):
    output = WORK / "partitioned.parquet"
    timing = time_command(
        ASSAY, "itemsets", path, "--min-support", support, "-o", output, *options, runs=runs
    )
    weighted = pl.col("items").cast(pl.List(pl.Int64)).list.sum() * pl.col("count")
    digest = pl.read_parquet(output).select(pl.len(), pl.sum("count"), weighted.sum()).row(0)
    return Timing(timing.seconds, list(digest), timing.megabytes)


def spark_itemsets(path):
    """One run, without the time that Spark takes to start."""
    words = spark_python(), spark.__file__, path, SUPPORT, SPARK_GROUPS, SPARK_HEAP
    found = json.loads(time_command(*words, runs=1).answer)
    return Timing(found["seconds"], found["digest"], found["megabytes"])


def spark_python():
    return python_with("spark", "pyspark", "numpy")


def generated(size):
    """Baskets that hold one of 300 bundles, or part of it, and a few of 5,000 items of Zipf popularity."""
    path = WORK / f"baskets-{size}.dat"
    if not path.exists():
        random = np.random.default_rng(size)
        bundles = random.integers(0, 5000, (300, 6))
        with (unfinished := path.with_suffix(".part")).open("wb") as file:
            for start in range(0, size, _AT_ONCE):
                lines(random, bundles, min(_AT_ONCE, size - start)).write_csv(file, include_header=False)
        unfinished.rename(path)
    return path


def lines(random, bundles, size):
    items = np.hstack([random.choice(bundles, size), (5000 ** random.random((size, 6))).astype(int)])
    kept = random.random(items.shape) < random.uniform(0.3, 0.9, (size, 1))
    kept[:, 0] = True
    cells = pl.DataFrame(np.where(kept, items, -1)).select(pl.all().replace(-1, None))
    return cells.select(pl.concat_str(pl.all(), separator=" ", ignore_nulls=True))
