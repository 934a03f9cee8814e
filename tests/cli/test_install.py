"""The package works outside the checkout. These need a package index: run them with `-m install`."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.install


def run(*words, cwd):
    return subprocess.run(words, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_install_mines_the_example(route, tmp_path):
    requirement = f"git+{ROOT.as_uri()}"
    if route == "wheel":
        run(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, cwd=ROOT)
        (requirement,) = tmp_path.glob("*.whl")
    run(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    run("env/bin/pip", "install", "--quiet", requirement, cwd=tmp_path)
    run(
        "env/bin/assay",
        "mine",
        ROOT / "examples" / "customers.csv",
        "--target",
        "churned",
        "-o",
        "out",
        cwd=tmp_path,
    )
    assert json.loads((tmp_path / "out" / "findings.json").read_text())["findings"]
    assert "<h1" in (tmp_path / "out" / "report.html").read_text()
