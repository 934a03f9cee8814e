"""Duplicates: speed beside Splink and recordlinkage, pairwise F1 on the public sets, and growth."""

import json
from functools import partial

import polars as pl

from assay.prepare.duplicates import find_duplicates
from benchmarks.entities import entities, pairwise_f1
from benchmarks.environments import python_with
from benchmarks.linkage import CASES, labels, truth
from benchmarks.timing import ASSAY, DATA, ROOT, WORK, Row, Timing, time_call, time_command
from benchmarks.unpacking import unpacked

FOLDER = DATA / "duplicates"
SIZES = [("people", 100_000), ("people", 1_000_000), ("firms", 100_000), ("products", 100_000)]


def run():
    yield from beside_peers(CASES[2])
    for case in CASES:
        ours = time_call(partial(labels, case, FOLDER))
        f1 = pairwise_f1(ours.answer, truth(case, FOLDER))
        yield Row("`find_duplicates`", f"{case.name}: F1 {f1:.3f}", ours, target=f"F1 {case.target:.2f}")
    for kind, rows in SIZES:
        yield generated(kind, rows)


def beside_peers(case):
    path, true, python = unpacked(FOLDER / case.files[0]), truth(case, FOLDER), peers_python()
    call = time_call(lambda: find_duplicates(path, ignore=case.key), runs=5)
    command = time_command(ASSAY, "dedupe", path, "--ignore", case.key, "--json", runs=5)
    for peer in ("recordlinkage", "Splink"):
        script = python, ROOT / "benchmarks" / "peers" / "linkage.py", peer, path
        whole, answer = time_command(*script), json.loads(time_command(*script, "5", runs=1).answer)
        name = f"{peer}, F1 {pairwise_f1(answer['groups'], true):.3f}"
        inner = Timing(answer["seconds"], None)
        yield Row("`find_duplicates`", f"{case.name}, file to groups", call, name, inner, "3x")
        yield Row("`assay dedupe`", f"{case.name}, whole command", command, name, whole, "3x")


def peers_python():
    """An interpreter with the peers. They have their own, since recordlinkage needs an older pandas."""
    return python_with("linkage-peers", "splink>=5", "recordlinkage")


def generated(kind, rows):
    path, output = WORK / f"{kind}-{rows}.csv", WORK / "grouped.parquet"
    if not path.exists():
        entities(kind, rows).write_csv(path)
    ours = time_command(ASSAY, "dedupe", path, "--ignore", "entity", "-o", output)
    f1 = pairwise_f1(*pl.read_parquet(output, columns=["group", "entity"]))
    return Row("`assay dedupe`", f"{rows:,} generated {kind}: F1 {f1:.3f}", ours)
