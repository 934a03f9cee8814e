import io
import json
import subprocess
import sys

import numpy as np
import polars as pl
import polars.testing
import pytest

import assay
from assay.cli import run
from assay.patterns import Rules, itemsets, rules, sequences
from tests.patterns.plainly import FIVE_BASKETS

HOSTILE = [
    "<img src=x onerror=alert(1)>",
    "</script></svg>",
    "=1+1",
    'a, "b"',
    "NA",
    "[x]",
    "007",
    "\x1b[2J\x9b",
]


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs a command line among a few small files, and returns its status, output and errors."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "five.csv").write_text("".join(",".join(basket) + "\n" for basket in FIVE_BASKETS))
    (tmp_path / "log.csv").write_text("user,step,page\nu,1,a\nu,1,b\nu,2,c\nv,5,a\nv,9,c\nw,1,c\n")

    def execute(line, *more):
        return run([*line.split(), *more]), *capsys.readouterr()

    return execute


@pytest.fixture(scope="module")
def shop():
    """A row for each purchase. The oddly named items sell in pairs."""
    held = np.random.default_rng(0).random((1500, 20)) < 0.15
    held[:, 1:8:2] |= held[:, 0:8:2]
    orders, items = np.nonzero(held)
    names = pl.Series([*HOSTILE, *(f"plain {number}" for number in range(12))])
    return pl.DataFrame({"order": orders, "item": names.gather(items)})


def test_itemsets_prints_the_most_frequent_and_counts_the_rest(command):
    status, out, _ = command("itemsets five.csv --min-support 0.6 --show 2")
    assert status == 0
    assert [line.split() for line in out.splitlines()[3:5]] == [["bread", "4", "80%"], ["milk", "4", "80%"]]
    assert "8 itemsets in at least 3 of 5 baskets" in out
    assert "and 6 more" in out


def test_w27_shown_work(command):
    out = command("itemsets five.csv --min-count 3 --show-work")[1]
    assert "Level 2: 6 candidates, 4 frequent." in out
    assert "bread, milk, nappies      2  no" in out


@pytest.mark.parametrize("content", ["a,b\na,b\nb\nc\n", "a,b,c\n1,1,0\n1,1,0\n0,1,0\n0,0,1\n"])
def test_e9_json_is_strict_from_standard_input(command, monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    out = command("rules - --all --min-count 2 --min-confidence 1 --json")[1]
    [rule] = json.loads(out, parse_constant=pytest.fail)["rules"]
    assert (rule["antecedent"], rule["confidence"], rule["conviction"]) == (["a"], 1, None)


def test_sequences_rules_and_matches(command):
    log = "sequences log.csv --id user --time step --item page --json"
    patterns = json.loads(command(log + " --min-count 2 --min-length 2")[1])["patterns"]
    assert patterns == [{"pattern": [["a"], ["c"]], "count": 2, "support": 2 / 3}]
    [rule] = json.loads(command(log + " --min-count 2 --rules")[1])["rules"]
    assert (rule["consequent"], rule["confidence"], rule["lift"]) == (["c"], 1, 1)
    for options in (["--matches", "a, b -> c"], ["--matches", "a → c", "--max-gap", "3"]):
        assert json.loads(command(log, *options)[1])["results"] == [{"sequence": "u", "positions": [1, 2]}]
    command(log + " --min-count 1 --min-length 3 -o out.csv")
    assert pl.read_csv("out.csv")["pattern"].to_list() == ["a, b → c"]


@pytest.mark.parametrize("name", ["out.html", "out.csv", "out.json", "out.parquet"])
@pytest.mark.parametrize(
    "line", ["itemsets five.csv --min-count 5", "rules five.csv", "sequences five.csv --min-count 5"]
)
def test_an_empty_answer_is_a_success(command, tmp_path, line, name):
    status, out, errors = command(line, "-o", name)
    assert (status, out.split()[0] in ("0", "No"), "note:" in errors) == (0, True, True)
    assert (tmp_path / name).stat().st_size


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("rules nowhere.csv -o out.csv", "no file"),
        ("rules five.csv -o five.csv", "never writes over"),
        ("rules five.csv -o out.png", ".html, .json, .csv"),
        ("itemsets five.csv --min-count 0.4 -o out.csv", "minimum support of 0.4"),
        ("itemsets five.csv --min-count 1 --limit 9 -o out.csv", "A minimum count of 3"),
        ("sequences log.csv -o out.csv", "--id, --time and --item"),
        ("sequences log.csv --id user --item page --matches d", 'no item "d"'),
    ],
)
def test_bad_input_gets_one_message_and_no_output(command, tmp_path, line, message):
    status, out, errors = command(line)
    assert (status, out, errors.count("error: ")) == (2, "", 1)
    assert message in errors
    assert not list(tmp_path.glob("out*"))


@pytest.mark.parametrize("name", ["rules.csv", "rules.xlsx", "rules.parquet", "rules.tsv.gz", "rules.jsonl"])
@pytest.mark.parametrize("options", [{"negative": True}, {"significant": False, "min_count": 30}])
def test_a_saved_table_of_rules_reads_back(tmp_path, shop, name, options):
    found = rules(shop.group_by("order", maintain_order=True).agg("item")["item"], **options)
    found.save(tmp_path / name)
    again = Rules.load(tmp_path / name)
    pl.testing.assert_frame_equal(again.to_polars(), found.ranked(), rel_tol=1e-12, abs_tol=0)
    assert again.recommend(["=1+1"]).row(0)[:2] == ('a, "b"', 1)


def test_odd_names_stay_text_in_the_terminal_and_in_a_sheet(command, shop, tmp_path):
    shop.write_parquet("shop.parquet")
    for options in ("-o out.csv", "--json"):
        out = command(f"rules shop.parquet --basket order --item item {options}")[1]
        assert "=1+1" in out
        assert not {"\x1b", "\x9b"} & set(out)
    assert "\n'=1+1," in (tmp_path / "out.csv").read_text()


def test_the_report_sorts_searches_and_reads_without_scripts(command, shop, tmp_path, browser):
    shop.with_columns(pl.col("item").replace("NA", "nappies")).write_parquet("shop.parquet")
    command("rules shop.parquet --basket order --item item -o report.html")
    events = []
    for scripts in (False, True):
        page = browser.new_page(java_script_enabled=scripts)
        for kind in ("request", "dialog", "pageerror", "console"):
            page.on(kind, events.append)
        page.goto((tmp_path / "report.html").as_uri())
        rows = page.locator("[data-test=row]:visible")
        assert (
            rows.count(),
            page.locator("[data-test=chart] svg").count(),
            page.locator("img").count(),
        ) == (4, 2, 0)
        assert HOSTILE[0] in page.locator("[data-test=chart]").last.text_content()
        assert page.locator("[data-test=search]").is_visible() == scripts
    for descending in (True, False):
        page.locator("[data-test=sort-count] button").click()
        counts = [int(text) for text in rows.locator("td:nth-child(4)").all_inner_texts()]
        assert counts == sorted(counts, reverse=descending)
    page.locator("[data-test=search]").fill("ONERROR")
    assert (rows.count(), "</script></svg>" in rows.inner_text()) == (1, True)
    assert [event.url.endswith("report.html") for event in events] == [True, True]


def test_every_result_draws():
    runs = sequences(FIVE_BASKETS, min_count=2)
    results = [itemsets(FIVE_BASKETS), rules(FIVE_BASKETS, significant=False), runs, runs.rules()]
    assert [len(assay.plot(result).to_dict()["hconcat"]) for result in results] == [1, 2, 1, 1]
    assert "No significant rule" in assay.plot(rules(FIVE_BASKETS)).to_json()


def test_a_new_process_reuses_the_kernels_and_loads_no_heavy_library(command, tmp_path):
    lines = ["itemsets five.csv", "rules five.csv --negative", "sequences five.csv --closed --max-gap 1"]
    assert [command(line)[0] for line in lines] == [0, 0, 0]
    script = (
        f"import sys, assay.cli; print([assay.cli.run(line.split()) for line in {lines}],"
        "{'altair', 'scipy.stats', 'sklearn', 'assay.patterns.tabular'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=tmp_path)
    assert done.stdout.splitlines()[-1] == "[0, 0, 0] set()"
    assert "compiling" not in done.stderr
