import json
import subprocess
import sys
from pathlib import Path

import pytest

import assay

EXAMPLES = Path(__file__).parents[2] / "examples"
CUSTOMERS = EXAMPLES / "customers.csv"
ROWS = "x,y\n" + "1,a\n2,b\n" * 10


def test_mine_prints_a_summary_and_writes_its_files(cli, tmp_path):
    done = cli("mine", CUSTOMERS, "--target", "Churned")
    assert done.status == 0
    assert " 1. Where plan is basic" in done.out
    assert "note: Left 12 rows" in done.err
    assert "note:" not in done.out
    assert sorted(path.name for path in (tmp_path / "customers-report").iterdir()) == [
        "findings.json",
        "model.assay",
        "readable.assay",
        "report.html",
    ]


def test_json_is_the_stored_file_and_keeps_the_contract(cli, tmp_path):
    done = cli("mine", CUSTOMERS, "--target", "churned", "--json", "-o", "a/b", "--seed", 3, "--jobs", 1)
    record = json.loads(done.out)
    assert done.out == (tmp_path / "a/b/findings.json").read_text()
    assert record == json.loads(json.dumps(assay.mine(CUSTOMERS, "churned", seed=3).to_dict()))
    assert {
        "rows",
        "columns",
        "problems",
        "set_aside",
        "questions",
        "model",
        "unusual",
        "skipped",
    } <= record.keys()
    assert (record["format"], record["target"], record["rows_without_target"]) == (1, "churned", 12)
    assert {
        "kind",
        "text",
        "columns",
        "where",
        "rows",
        "value",
        "baseline",
        "interval",
        "p_adjusted",
    } <= record["findings"][0].keys()


def test_findings_stored_in_format_1_still_mean_the_same(cli):
    stored = json.loads((Path(__file__).parent / "findings-format-1.json").read_text())
    for finding in stored["findings"]:
        has_target = ' AND "churned" IS NOT NULL' * (finding["kind"] == "driver")
        done = cli("profile", CUSTOMERS, "--where", finding["where"] + has_target, "--json")
        assert json.loads(done.out)["rows"] == finding["rows"]


def test_no_target_and_a_named_class(cli):
    record = json.loads(cli("mine", CUSTOMERS, "--json").out)
    assert {finding["kind"] for finding in record["findings"]} == {"association"}
    assert {"drivers", "model"} <= {step["step"] for step in record["skipped"]}
    assert "churned is no in 2,303" in cli("mine", CUSTOMERS, "--target", "churned", "--positive", "NO").out


@pytest.mark.parametrize(
    ("content", "words", "message"),
    [
        (None, [], "no file table.csv"),
        ("", [], "table.csv is empty"),
        ("x,y\n", [], "no rows"),
        ("x,churn\n1,a\n", ["--target", "chrun"], 'no column "chrun" in table.csv. Did you mean "churn"?'),
        ("x,y\n" + "1,a\n2,a\n" * 10, ["--target", "y"], 'only one value, "a"'),
        ("x,y\n1,a\n2,b\n", ["--target", "y"], "too few rows"),
        (ROWS, ["--ignore", "z"], 'no column "z"'),
        (ROWS, ["--target", "y", "--positive", "c"], 'no class "c"'),
        (ROWS, ["--alpha", "5"], "between 0 and 1"),
        (ROWS, ["--jobs", "0"], "cannot be 0"),
        (ROWS, ["--kind", "x"], "as in --kind zip=nominal"),
        (ROWS, ["--targt", "y"], "--target"),
    ],
)
def test_bad_input_gets_one_message_and_no_output(content, words, message, cli, file, tmp_path):
    if content is not None:
        file(content)
    done = cli("mine", "table.csv", "-o", "out", *words)
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert done.err.startswith("error: ")
    assert message in done.err
    assert not (tmp_path / "out").exists()


def test_an_input_is_never_overwritten(cli, file, tmp_path):
    file(ROWS)
    (tmp_path / "link.csv").symlink_to("table.csv")
    file('{"x": 1, "y": 2}\n' * 12, "findings.json")
    for words in (
        ["convert", "table.csv", "-o", "link.csv"],
        ["profile", "table.csv", "-o", "./table.csv"],
        ["mine", "findings.json", "-o", "."],
    ):
        assert "never writes over" in cli(*words).err
    assert (tmp_path / "table.csv").read_text() == ROWS


def test_profile_in_each_form(cli, tmp_path):
    assert "Problems, most harmful first" in cli("profile", CUSTOMERS).out
    record = json.loads(cli("profile", CUSTOMERS, "--json", "-o", "p.json").out)
    assert record == json.loads((tmp_path / "p.json").read_text())
    assert {"name", "kind", "missing", "distinct", "min", "max", "mean"} <= record["columns"][2].keys()
    assert cli("profile", CUSTOMERS, "-o", "p.csv").status == 0
    assert assay.read(tmp_path / "p.csv").height == 15
    assert cli("profile", CUSTOMERS, "-o", "p.pdf").status == 2


def test_reading_options_reach_the_reader(cli, file):
    file("zip,size,day,n,m\n10,lo,01/02/2024,9,9\n20,hi,03/04/2024,1,2\n30,hi,03/04/2024,1,2\n")
    assert "--day-first" in cli("profile", "table.csv", "--json").err
    options = (
        "--kind zip=nominal --order size=lo,hi --day-first --missing n=9 --columns zip,size,day --columns n,m"
    )
    columns = json.loads(cli("profile", "table.csv", "--json", *options.split()).out)["columns"]
    assert [(column["kind"], column["missing"]) for column in columns] == [
        ("nominal", 0),
        ("ordinal", 0),
        ("datetime", 0),
        ("numeric", 1),
        ("numeric", 0),
    ]


def test_cells_cannot_steer_the_terminal(cli, file):
    file("\x1b[2Jx,y,z\n" + "\x1b]0;t\x07[red],a,1\n\x9b1m,b,2\n" * 30 + "q,a,3\n" * 9)
    for words in (["profile"], ["mine"], ["mine", "--json"], ["mine", "--target", "nothing"]):
        done = cli(*words, "table.csv")
        assert not {"\x1b", "\x07", "\x9b"} & set(done.out + done.err)
    assert "\\x1b[2Jx" in cli("profile", "table.csv").out


def loaded_by(*words):
    script = "import sys; from assay.cli import run; run(sys.argv[1:]); print(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", script, *words], capture_output=True, text=True, check=True)
    return set(done.stderr.split())


def test_commands_load_only_what_they_need(tmp_path):
    assert not {"numpy", "polars", "numba"} & loaded_by("--help")
    loaded = loaded_by("mine", CUSTOMERS, "-o", tmp_path)
    assert "numba" in loaded
    assert not {"sklearn", "pandas", "altair", "scipy.stats"} & loaded
    assert not {"altair", "skops"} & loaded_by("mine", CUSTOMERS, "--target", "churned", "-o", tmp_path)


def test_the_example_is_what_its_script_writes(tmp_path):
    subprocess.run([sys.executable, EXAMPLES / "make_customers.py", tmp_path / "made.csv"], check=True)
    assert (tmp_path / "made.csv").read_bytes() == CUSTOMERS.read_bytes()
