"""The package works outside the checkout. These need a package index: run them with `-m install`."""

import shutil
import subprocess
import sys

import pytest

from tests.manual.pages import ROOT, Command, examples

pytestmark = pytest.mark.install


def run(*words, cwd):
    subprocess.run(words, cwd=cwd, check=True)


@pytest.mark.parametrize(("route", "beside"), [("wheel", []), ("git", ["pandas"])], ids=["wheel", "git"])
def test_an_install_runs_the_tutorial(route, beside, tmp_path):
    requirement = f"git+{ROOT.as_uri()}"
    if route == "wheel":
        run(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, cwd=ROOT)
        (requirement,) = tmp_path.glob("*.whl")
    run(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    run("env/bin/pip", "install", "--quiet", "--no-compile", requirement, *beside, cwd=tmp_path)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for example in examples("tutorial"):
        if isinstance(example, Command):
            words = ["env/bin/assay", *example.words]
            done = subprocess.run(words, cwd=tmp_path, capture_output=True, encoding="utf-8")
            example.check(done.returncode, done.stdout + done.stderr)
        else:
            run("env/bin/python", "-c", example, cwd=tmp_path)
    assert "<h1" in (tmp_path / "demo" / "report.html").read_text("utf-8")
