"""Runs the named job modules, or all, and rewrites their tables in docs/performance.md."""

import os
import pkgutil
import re
import sys
from importlib import import_module

from benchmarks import jobs
from benchmarks.timing import ROOT, WORK, Figure, Row, Timing

PAGE = ROOT / "docs" / "performance.md"
HEADER = "| Job | Workload | assay | Peer | Peer's figure | Ratio | Target |\n|---|---|---|---|---|---|---|"
# These settings slow the peers, and libraries read them once, when they load.
HANDICAPS = ("PYTHONDONTWRITEBYTECODE", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


def cell(timing: Timing | None) -> str:
    if timing is None:
        return ""
    return f"{timing.seconds:.3g} s" + (f", {timing.megabytes:,.0f} MB" if timing.megabytes else "")


def line(row: Row | Figure) -> str:
    if isinstance(row, Figure):
        return (
            f"| {' | '.join([row.job, row.workload, row.assay, row.peer_name, row.peer, '', row.target])} |"
        )
    ratio = f"{row.peer.seconds / row.assay.seconds:.1f}x" if row.peer else ""
    cells = [row.job, row.workload, cell(row.assay), row.peer_name, cell(row.peer), ratio, row.target]
    return f"| {' | '.join(cells)} |"


def rewrite(name: str, lines: list[str]) -> None:
    start, end = f"<!-- {name} -->", f"<!-- /{name} -->"
    table = "\n".join([start, HEADER, *lines, end])
    page, found = re.subn(f"{start}.*{end}", lambda _: table, PAGE.read_text(), flags=re.DOTALL)
    PAGE.write_text(page if found else f"{page}\n{table}\n")


def main() -> None:
    if any(name in os.environ for name in HANDICAPS):
        fair = {name: value for name, value in os.environ.items() if name not in HANDICAPS}
        os.execve(sys.executable, [sys.executable, "-m", "benchmarks", *sys.argv[1:]], fair)
    WORK.mkdir(exist_ok=True)
    for name in sys.argv[1:] or [module.name for module in pkgutil.iter_modules(jobs.__path__)]:
        lines = []
        for row in import_module(f"benchmarks.jobs.{name}").run():
            lines.append(line(row))
            print(lines[-1], flush=True)
        rewrite(name, lines)


main()
