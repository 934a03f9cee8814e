"""`--show-work` and `--save-work`."""

import io
import json
import re
import shlex
import subprocess
import sys

import numpy as np
import pytest

INCOME = zip([125, 100, 70, 120, 95, 60, 220, 85, 75, 90], "abababbbaa", "NNNNYNNYNY", strict=True)
TABLE = "income,kind,cheats\n" + "".join(f"{income},{kind},{cheats}\n" for income, kind, cheats in INCOME)
COMMANDS = {
    "distance 2,3,5 5,7,1": "√41 = 6.403",
    "clean t.csv -o out.csv --scale minmax": "(125 − 60) / 160",
    "features t.csv --target cheats": "Σ (O − E)² / E",
    "features t.csv --reduce pca": "correlation matrix",
    "learn t.csv --target cheats --set criterion=gini": "0.300  best",
    "learn t.csv --target cheats --model bayes": "P(N) = 7 / 10 = 0.7",
    "learn t.csv --target cheats --model logistic": "accuracy = right / n",
    "cluster t.csv --columns income -k 2": "sum of squared errors",
    "outliers t.csv --method lof -k 2": "k-distance",
    "outliers t.csv": "There are with --method lof",
    "itemsets b.csv --min-count 2": "Level 2: 1 candidate, 1 frequent",
    "rules b.csv --min-count 2": "2 / 3 = 0.667",
}


@pytest.fixture
def command(cli, file, monkeypatch):
    file(TABLE, "t.csv")
    file("tea,milk\ntea,milk,jam\ntea\n", "b.csv")

    def call(line, given=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given.encode())))
        return cli(*shlex.split(line))

    return call


@pytest.mark.parametrize(("line", "part"), COMMANDS.items())
def test_working_comes_first_and_changes_no_result(command, line, part):
    plain, worked = command(line), command(f"{line} --show-work")
    assert worked.status == 0
    assert part in worked.out and part not in plain.out
    assert worked.out.endswith(plain.out)
    as_json = command(f"{line} --show-work --json")
    assert json.loads(as_json.out) and part in as_json.err


def test_a_model_and_a_recipe_on_new_rows(command):
    command("learn t.csv --target cheats --model bayes -o m.assay")
    command("clean t.csv -o out.csv --scale minmax")
    for stored, part in (("m.assay", "0.0072"), ("out.recipe.toml", "(120 − 60) / 160")):
        done = command(f"apply {stored} - --show-work", "income,kind,cheats\n120,a,N\n")
        assert part in done.err
        assert done.out.startswith("income,kind,cheats") and len(done.out.splitlines()) == 2


def test_rows_keep_their_numbers_after_a_selection(command):
    shown = command("clean t.csv --where 'income > 110' --scale income=minmax --show-work").out
    assert re.findall(r"^ +(\d+) +\d+ +\(", shown, re.MULTILINE) == ["1", "4", "7"]


def test_saving(command, tmp_path):
    done = command("distance 2,3,5 5,7,1 --save-work steps.md")
    assert "√41" in (tmp_path / "steps.md").read_text(encoding="utf-8") and "√41" not in done.out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("distance 1,2 3,4 --save-work steps.pdf", "End it in .md"),
        ("features t.txt --save-work t.txt", "is an input"),
        ("cluster t.csv -o page.html --save-work page.html", "named twice"),
        ("features t.csv --target nothing --save-work steps.md", "no column"),
    ],
)
def test_a_refused_run_writes_nothing(command, file, tmp_path, line, message):
    file(TABLE, "t.txt")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    done = command(line)
    assert done.status == 2 and message in done.err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_nothing_loads_unless_it_is_asked_for():
    code = "import sys, assay.cli; assay.cli.run(['distance', '1,2', '3,4']); print(list(sys.modules))"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "assay.distance.pairs" in loaded and "assay.report" not in loaded


def test_the_default_clustering_shows_squared_costs(command):
    values = [0, 2, 5, 11, 21, 22]
    shown = command("cluster - -k 2 --show-work", " ".join(map(str, values))).out
    groups = np.array(values[:4]), np.array(values[4:])
    errors = sum(len(group) * group.var() for group in groups) / np.var(values)
    last = re.findall(r"sum of squared errors = .* = ([\d.]+)", shown)[-1]
    assert float(last) == pytest.approx(errors, abs=1e-3)


def test_the_limit_of_the_working(command):
    values = " ".join(str(at**2) for at in range(50))
    assert "40 more rows" in command("clean - --scale minmax --show-work", values).out
    assert "(2401 − 0) / 2401" in command("clean - --scale minmax --show-work --work-limit 50", values).out
    assert "needs --show-work" in command("distance 1,2 3,4 --work-limit 5").err
