"""Spark MLlib's FPGrowth on a file of numbered items. Prints a digest of the itemsets, and the seconds."""

import json
import os
import sys
import time
from pathlib import Path


def main(path, support, groups, heap):
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    from pyspark.ml.fpm import FPGrowth
    from pyspark.sql import SparkSession, functions

    cores = len(os.sched_getaffinity(0))
    settings = {
        "spark.master": f"local[{cores}]",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.driver.memory": heap,
        "spark.driver.extraJavaOptions": f"-XX:+UseParallelGC -Xms{heap}",
        "spark.serializer": "org.apache.spark.serializer.KryoSerializer",
        "spark.sql.shuffle.partitions": str(cores),
    }
    spark = SparkSession.builder.config(map=settings).getOrCreate()
    started = time.perf_counter()
    items = functions.split("value", " ").cast("array<int>")
    baskets = spark.read.text(path).select(functions.array_distinct(items).alias("items"))
    found = FPGrowth(minSupport=float(support), numPartitions=int(groups)).fit(baskets).freqItemsets.collect()
    digest = [len(found), sum(n for _, n in found), sum(n * sum(items) for items, n in found)]
    seconds = time.perf_counter() - started
    with Path(f"/proc/{spark.sparkContext._gateway.proc.pid}/status").open() as status:
        peak = next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 2**10
    print(json.dumps({"digest": digest, "seconds": seconds, "megabytes": peak}))
    spark.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])
