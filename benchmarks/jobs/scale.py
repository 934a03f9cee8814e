"""Tables that are larger than the budget: `assay mine` and `assay apply` under `--memory 2GB`."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from benchmarks.tables import mixed_table
from benchmarks.timing import ASSAY, WORK, Row, time_command

BLOCK = 1_000_000
SIZES = (3_000_000, 30_000_000)
BUDGET = ("--memory", "2GB")
GOAL = "2 GB; time linear in the rows"


def large_table(rows: int, suffix: str) -> Path:
    """The mixed table as one file, made a block at a time. It is kept for the next run."""
    path, parquet = WORK / f"scale-{rows}{suffix}", WORK / f"scale-{rows}.parquet"
    if path.exists():
        return path
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        made = Path(folder, path.name)
        if suffix == ".csv":
            pl.scan_parquet(large_table(rows, parquet.suffix)).sink_csv(made)
        else:
            blocks = [Path(folder, str(number)) for number in range(rows // BLOCK)]
            for number, block in enumerate(blocks):
                mixed_table(BLOCK, number).with_columns(pl.col("id") + number * BLOCK).write_ipc(block)
            pl.scan_ipc(blocks).sink_parquet(made)
        return made.replace(path)


def mine_and_score(rows: int, suffix: str) -> Iterator[Row]:
    path, run, scored = large_table(rows, suffix), WORK / "scale-run", WORK / f"scale-scored{suffix}"
    table, workload = pl.scan_parquet(large_table(rows, ".parquet")), f"{rows // BLOCK}M x 20, {suffix[1:]}"
    mined = time_command(ASSAY, "mine", path, "--target", "outcome", "--json", "-o", run, *BUDGET, runs=1)
    for finding in json.loads(mined.answer)["findings"][:3]:
        assert (
            table.filter(pl.sql_expr(finding["where"])).select(pl.len()).collect().item() == finding["rows"]
        )
    yield Row("`assay mine`", workload, mined, target=GOAL)
    applied = time_command(ASSAY, "apply", run, path, "-o", scored, *BUDGET, runs=1)
    written = (pl.scan_csv if suffix == ".csv" else pl.scan_parquet)(scored)
    assert written.select(pl.len()).collect(engine="streaming").item() == rows
    scored.unlink()
    yield Row("`assay apply`", workload, applied, target=GOAL)


def run() -> Iterator[Row]:
    for suffix in (".parquet", ".csv"):
        for rows in SIZES:
            yield from mine_and_score(rows, suffix)
