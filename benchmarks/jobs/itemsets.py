"""Itemsets and classical rules beside pyfim, from an unpacked file to a table."""

import sys
import tempfile

import numpy as np
import polars as pl

import assay
from assay.patterns import itemsets, rules
from benchmarks.peers import pyfim
from benchmarks.timing import ASSAY, DATA, WORK, Row, Timing, time_call, time_command
from benchmarks.unpacking import unpacked

DENSE = {"chess": 1598, "mushroom": 407, "connect": 54_046}
SPARSE = {"retail": 18, "T10I4D100K": 50, "BMS-WebView-1": 36, "BMS-WebView-2": 16}
RULES = {
    "groceries.csv": (10, 50),
    "retail.dat": (18, 50),
    "T10I4D100K.dat": (50, 50),
    "chess.dat": (1918, 90),
}
TARGETS = {"all": "s", "closed": "c", "maximal": "m"}


def run():
    for kind in TARGETS:
        for name, count in (DENSE | SPARSE).items():
            target = "5x" if kind == "all" and name in DENSE else "2x"
            yield itemset_row(unpacked(DATA / "baskets" / f"{name}.dat.gz"), count, kind, target)
    for name, count in DENSE.items():
        yield itemset_row(WORK / f"{name}.dat", count, "all", "5x", collector=True)
    for name, (count, confidence) in RULES.items():
        yield rule_row(unpacked(DATA / "baskets" / f"{name}.gz"), count, confidence)
    for size in (1_000, 100_000, 1_000_000):
        yield itemset_row(generated(size), max(3, size // 2000), "all", "")
    yield from command_rows()


def itemset_row(path, count, kind, target, collector=False):
    ours = warm(lambda: itemsets(assay.read_baskets(path), min_count=count, kind=kind).to_polars())
    digest = ours.answer.select(
        pl.len(),
        pl.sum("count"),
        (pl.col("items").cast(pl.List(pl.Int64)).list.sum() * pl.col("count")).sum(),
    ).row(0)
    name, peer = fastest(path, count, TARGETS[kind], collector=collector)
    name += ", collector on" * collector
    found = peer.answer
    assert digest == (
        len(found),
        sum(n for _, n in found),
        sum(n * sum(map(int, items)) for items, n in found),
    )
    return Row(f"Itemsets, {kind}", f"{path.stem}, count {count:,}", bare(ours), name, bare(peer), target)


def rule_row(path, count, confidence):
    ours = warm(
        lambda: rules(assay.read_baskets(path), None, count, confidence / 100, significant=False).to_polars()
    )
    name, peer = fastest(path, count, "r", conf=confidence, zmin=2, mode="o")
    theirs = {(frozenset(map(str.strip, left)), right.strip(), n) for right, left, n in peer.answer}
    assert theirs == {
        (frozenset(left), right, n)
        for left, [right], n in ours.answer["antecedent", "consequent", "count"].rows()
    }
    return Row(
        "Rules, all",
        f"{path.stem}, count {count:,}, confidence {confidence}%",
        bare(ours),
        name,
        bare(peer),
        "2x",
    )


def command_rows():
    for path, count in [
        (WORK / "mushroom.dat", 407),
        (WORK / "retail.dat", 18),
        (generated(100_000), 50),
        (generated(1_000_000), 500),
    ]:
        ours = time_command(ASSAY, "itemsets", path, "--min-count", count)
        peer = time_command(sys.executable, pyfim.__file__, path, count)
        assert ours.answer.startswith(f"{int(peer.answer):,} itemsets")
        yield Row("`assay itemsets`", f"{path.stem}, count {count:,}", ours, "pyfim script", peer)
    for path in (WORK / "groceries.csv", WORK / "retail.dat"):
        yield Row("`assay rules`", path.stem, time_command(ASSAY, "rules", path))
    with tempfile.TemporaryDirectory() as empty:
        first = time_command(ASSAY, "rules", WORK / "groceries.csv", runs=1, env={"ASSAY_CACHE_DIR": empty})
    yield Row("`assay rules`, first run", "groceries", first)


def fastest(path, count, target, **options):
    timings = {
        name: time_call(lambda name=name: pyfim.mine(path, name, count, target, **options))
        for name in pyfim.ALGORITHMS
    }
    name = min(timings, key=lambda name: timings[name].seconds)
    return f"pyfim {name}", timings[name]


def warm(call):
    call()
    return time_call(call, runs=5)


def bare(timing):
    return Timing(timing.seconds, None)


def generated(size):
    """Baskets that hold one of 300 bundles, or part of it, and a few of 5,000 items of Zipf popularity."""
    path = WORK / f"zipf-{size}.dat"
    if not path.exists():
        random = np.random.default_rng(size)
        bundles = random.integers(0, 5000, (300, 6))[random.integers(0, 300, size)]
        items = np.hstack([bundles, (5000 ** random.random((size, 12))).astype(int)])
        kept = random.random(items.shape) < random.uniform(0.3, 0.9, (size, 1))
        kept[:, 0] = True
        path.write_text(
            "".join(
                " ".join(map(str, row[keep].tolist())) + "\n" for row, keep in zip(items, kept, strict=True)
            )
        )
    return path
