"""Sequential patterns beside SPMF, from an unpacked file to a table."""

import tempfile

import numpy as np

import assay
from assay.patterns import sequences
from benchmarks.peers import spmf
from benchmarks.timing import ASSAY, DATA, WORK, Row, time_call, time_command
from benchmarks.unpacking import unpacked

COUNTS = {
    "BMS1.txt.gz": 42,
    "FIFA.txt.gz": 3068,
    "LEVIATHAN.txt.gz": 117,
    "MSNBC.txt.gz": 636,
    "SIGN.txt": 146,
}


def run():
    for name, count in COUNTS.items():
        yield library_row(unpacked(DATA / "sequences" / name), count, "5x")
    for size in (5_000, 50_000):
        yield library_row(generated(size), size // 50, "")
    words = (ASSAY, "sequences", WORK / "FIFA.txt", "--min-count", 3068)
    peer = time_command(*spmf.command("PrefixSpan", WORK / "FIFA.txt", 3068))
    yield Row("`assay sequences`", "FIFA, count 3,068", time_command(*words), "SPMF PrefixSpan", peer)
    with tempfile.TemporaryDirectory() as empty:
        first = time_command(*words, runs=1, env={"ASSAY_CACHE_DIR": empty})
    yield Row("`assay sequences`, first run", "FIFA, count 3,068", first)


def library_row(path, count, target):
    def mine():
        return sequences(assay.read_sequences(path), min_count=count).to_polars()

    mine()
    ours, (name, peer) = time_call(mine, runs=5), spmf.fastest(path, count)
    assert peer.answer == {tuple(map(frozenset, pattern)): n for pattern, n, _ in ours.answer.rows()}
    return Row("Sequences", f"{path.stem}, count {count:,}", ours, f"SPMF {name}", peer, target)


def generated(size):
    """Sequences of 2 to 11 events, each with up to 4 of 500 items of Zipf popularity."""
    random = np.random.default_rng(size)

    def event():
        return " ".join(
            map(str, sorted({*(500 ** random.random(random.integers(1, 5))).astype(int).tolist()}))
        )

    lines = ("".join(f"{event()} -1 " for _ in range(random.integers(2, 12))) + "-2\n" for _ in range(size))
    (path := WORK / f"zipf-events-{size}.txt").write_text("".join(lines))
    return path
