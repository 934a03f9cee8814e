"""Whole commands on tables: `assay mine` beside an analyst's script, and `assay profile` beside skrub."""

import json
import math
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.tables import mixed_csv
from benchmarks.timing import ASSAY, DATA, ROOT, WORK, Row, Timing, time_command

PEERS = ROOT / "benchmarks" / "peers"
TELCO = DATA / "tables" / "telco-churn.csv"


def mine(path: Path, target: str, **how: object) -> Timing:
    return time_command(ASSAY, "mine", path, "--target", target, "--json", "-o", WORK / "run", **how)


def whole_process(path: Path, target: str, workload: str, goal: str) -> Row:
    ours, peer = mine(path, target), time_command(sys.executable, PEERS / "baseline.py", path, target)
    found, expected = json.loads(ours.answer), json.loads(peer.answer)
    assert found["rows"] == expected["rows"]
    assert math.isclose(found["findings"][0]["baseline"], expected["rate"])
    return Row("`assay mine`", workload, ours, "The baseline script", peer, goal)


def profile(path: Path, workload: str, goal: str, *, same_gaps: bool) -> Row:
    ours = time_command(ASSAY, "profile", path, "--json", "-o", WORK / "profile.html", runs=5)
    peer = time_command(sys.executable, PEERS / "table_report.py", path, WORK / "skrub.html", runs=5)
    found, expected = json.loads(ours.answer), json.loads(peer.answer)
    assert found["rows"] == expected["rows"]
    assert (
        not same_gaps
        or {column["name"]: column["missing"] for column in found["columns"]} == expected["missing"]
    )
    return Row("`assay profile`", workload, ours, "skrub's TableReport", peer, goal)


def run() -> Iterator[Row]:
    yield Row("`assay --help`", "", time_command(ASSAY, "--help"), target="0.3 s")
    with tempfile.TemporaryDirectory() as empty:
        first = mine(TELCO, "Churn", runs=1, env={"ASSAY_CACHE_DIR": empty})
    yield Row("`assay mine`, first run", "Telco", first, target="Compiling adds at most 20 s")
    time_command(ASSAY, "profile", TELCO, runs=1)
    mine(TELCO, "Churn", runs=1)
    small, large = mixed_csv(100_000), mixed_csv(1_000_000)
    yield whole_process(TELCO, "Churn", "Telco, 7,043 x 21", "2x")
    yield Row("`assay mine`", "100k x 20", mine(small, "outcome"))
    yield whole_process(large, "outcome", "1M x 20", "10x, in 1.5 GB")
    # skrub does not take Telco's one-space cells for gaps.
    yield profile(TELCO, "Telco, 7,043 x 21", "", same_gaps=False)
    yield profile(small, "100k x 20", "", same_gaps=True)
    yield profile(large, "1M x 20", "3x", same_gaps=True)
