"""`assay clean`, its review sheet, and the replay of its recipes."""

import json
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import assay
from assay import AssayError
from assay.cli.replay import replay
from assay.prepare.recipe_text import STEPS

FIXTURE = Path(__file__).parent / "format-1"
CITIES = ["Paris", "Lyon", "Rome", "Milan"]
COUNTRIES = ["France", "France", "Italy", "Italy"]


def orders():
    """Forty rows as a European office saves them, with a slip of each kind."""
    rows = [
        [
            f"{row + 1:04}",
            CITIES[row % 4],
            COUNTRIES[row % 4],
            ["low", "medium", "high"][row % 3],
            f"{row % 28 + 1:02}/0{row // 20 + 1}/2024",
            str(20 + row * 7 % 41),
            f"{10 + row * 13 % 37},5",
            "yes" if row * 7 % 41 > 25 else "no",
        ]
        for row in range(40)
    ]
    rows[0][1], rows[1][1], rows[2][5], rows[3][5] = "PARIS", " Lyon", "-999", "?"
    rows[4][6], rows[5][6], rows[6][5] = "ask", "", "400"
    return "id;city;country;size;day;age;price;bought\n" + "".join(";".join(row) + "\n" for row in rows)


@pytest.fixture
def source(file):
    return file(orders(), "orders.csv")


def text_of(path):
    return pl.read_csv(path, infer_schema=False)


def test_plain_cleaning_repairs_logs_and_lists(cli, source):
    done = cli("clean", source, "-o", "out.csv")
    assert done.status == 0 and 'could not be read and became missing: "ask"' in done.err
    out, log, written = (
        text_of("out.csv"),
        text_of("out.log.csv"),
        pl.read_csv(source, separator=";", infer_schema=False),
    )
    assert out.row(0) == ("0001", "Paris", "France", "low", "2024-01-01", "20", "10.5", "no")
    changed = {
        (str(row + 1), name, before, after)
        for name in out.columns
        for row, (before, after) in enumerate(zip(written[name], out[name], strict=True))
        if before != after
    }
    assert set(log.drop("reason").rows()) == changed
    assert set(log["reason"]) == {
        "spelling",
        "spaces",
        "format",
        "number",
        "placeholder",
        "missing marker",
        "unreadable",
    }
    assert text_of("out.review.csv").select("record", "column", "value", "problem").rows() == [
        ("0005", "price", "ask", "unreadable"),
        ("0007", "age", "400", "impossible"),
        ("0003", "age", "-999", "missing"),
        ("0004", "age", "?", "missing"),
        ("0006", "price", None, "missing"),
    ]


def test_the_repairs_are_the_profiles(cli, data):
    path = data / "tables/AirQualityUCI.csv"
    summary = json.loads(cli("clean", path, "-o", "air.parquet", "--json").out)
    cleaned, profile = pl.read_parquet("air.parquet"), assay.profile(path)
    assert summary["rows"] == cleaned.height == 9357
    assert list(cleaned.null_count().row(0)) == [column.missing for column in profile.columns]


def test_plain_cleaning_does_not_load_scikit_learn(source):
    code = (
        "import sys; from assay.cli import run; "
        "assert run(sys.argv[1:]) == 0 and 'sklearn' not in sys.modules"
    )
    subprocess.run(
        [sys.executable, "-c", code, "clean", source, "-o", source.with_name("out.csv")], check=True
    )


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--impute age=median --impute knn --mark-missing --target bought",
        "--impute iterative --scale minmax --encode onehot --drop-first",
        "--impute group_mean --by country --smooth boundaries --depth 4 --generalize city",
        "--impute drop --discretize age=mdl --target bought --reshape price=boxcox --reshape date_parts",
        "--derive total=age*price --aggregate country --period month",
        "--where size>'low' --columns id,age,bought --balance over --target bought --map bought=yes:1,no:0",
        "--impute constant --fill 0 --encode size=thermometer --sample 0.5 --kind age=nominal --missing 400",
    ],
)
def test_a_recipe_gives_its_own_output_again(cli, source, options):
    done = cli("clean", source, "-o", "out.csv", *options.split())
    assert done.status == 0, done.err
    replay(Path("out.recipe.toml"), [str(source)], Path("again.csv"), {})
    assert cli("clean", source, "-o", "third.csv", "--recipe", "out.recipe.toml").status == 0
    assert Path("again.csv").read_bytes() == Path("third.csv").read_bytes() == Path("out.csv").read_bytes()


def test_next_months_file_is_read_and_filled_as_the_first(cli, source, file, capsys):
    cli("clean", source, "-o", "out.csv", "--impute", "median", "--target", "bought")
    later = file(
        "Price,day,age,size,country,city,id\n1.250,01/03/2024,-999,LOW,France,paris,1041\n", "later.csv"
    )
    replay(Path("out.recipe.toml"), [str(later)], None, {})
    median = text_of("out.csv")["age"][2]
    assert capsys.readouterr().out.splitlines()[1] == f"1041,Paris,France,low,2024-03-01,{median},1250.0"


def test_later_codes_and_times_lose_nothing(cli, file, capsys):
    cli("clean", file("id,day\n11,2024-01-01\n12,2024-01-02\n"), "-o", "out.csv")
    later = file("id,day\n007,2024-02-01 10:30:00\n123456789012345678901,2024-02-02\n", "later.csv")
    replay(Path("out.recipe.toml"), [str(later)], None, {})
    assert capsys.readouterr().out.split("\n")[1:3] == [
        "007,2024-02-01 10:30:00",
        "123456789012345678901,2024-02-02 00:00:00",
    ]


def replayed(later):
    replay(Path("out.recipe.toml"), [str(later)], Path("later-out.csv"), {})
    return text_of("later-out.csv")


@pytest.mark.parametrize("spelling", ["%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%d/%m/%y"])
def test_a_file_that_proves_other_conventions_is_read_by_them(cli, source, file, spelling):
    cli("clean", source, "-o", "out.csv")
    # Only three days are past the twelfth, so most could be read the wrong way round.
    clean = text_of("out.csv").head(15).with_columns(price=pl.Series(["1.125", "2.5", "30.75"] * 5))
    later = clean.with_columns(pl.col("day").str.to_date().dt.to_string(spelling))
    assert_frame_equal(replayed(file(later.write_csv(), "later.csv")), clean)


def test_one_slip_does_not_change_the_conventions(cli, file):
    cli("clean", file("n;price\na;1,5\nb;1.250,5\n"), "-o", "out.csv")
    later = file("n;price\na;1.250\nb;2.500\na;1.25\n", "later.csv")
    assert replayed(later)["price"].to_list() == ["1250.0", "2500.0", None]


def test_a_workbook_keeps_its_numbers_and_gets_its_zeros_back(cli, file):
    cli("clean", file("zip;price;rate\n00501;1,5;41%\n75001;2,25;7%\n"), "-o", "out.csv")
    later = pl.DataFrame({"zip": [501, 75001], "price": [1.125, 3.0], "rate": [41, 7]})
    later.write_excel("later.xlsx")
    assert replayed("later.xlsx").rows() == [("00501", "1.125", "41"), ("75001", "3.0", "7")]
    later.with_columns(pl.col("rate") / 100).write_excel("fractions.xlsx")
    with pytest.raises(AssayError, match=r"such as 0\.41, which may be fractions"):
        replayed("fractions.xlsx")


def test_warnings_name_the_sources_rows_after_a_selection(cli, file):
    cli("clean", file("n,x\n1,2.5\n2,3.5\n"), "-o", "out.csv", "--where", "n > 1", "--reshape", "x=log")
    later = file("n,x\n1,4\n1,5\n3,-1\n3,6\n", "later.csv")
    assert "Row 3." in cli("apply", "out.recipe.toml", later).err
    assert "Row 3." in cli("clean", later, "--recipe", "out.recipe.toml", "-o", "again.csv").err


def test_a_file_that_cannot_be_read_as_the_first_is_refused(cli, source, file):
    cli("clean", source, "-o", "out.csv")
    for text, message in [
        (orders().replace(",5", " kg"), '"price", such as "10 kg"'),
        (orders().replace("age", "years"), 'no "age"'),
    ]:
        with pytest.raises(AssayError, match=message):
            replay(Path("out.recipe.toml"), [str(file(text, "later.csv"))], Path("later-out.csv"), {})
    assert not Path("later-out.csv").exists()


def test_sources_are_reconciled(cli, file):
    files = [file("sex;pay\nM;1,5\nF;2,5\n", "a.csv"), file("Sex,pay\n1,3.5\n0,4.25\n", "b.csv")]
    assert cli("clean", *files, "-o", "out.csv", "--map", "sex=M:1,F:0").status == 0
    assert pl.read_csv("out.csv").rows() == [(1, 1.5), (0, 2.5), (1, 3.5), (0, 4.25)]
    assert text_of("out.log.csv")["before"].to_list() == ["M", "F", "1,5", "2,5"]
    replay(Path("out.recipe.toml"), list(map(str, files)), Path("again.csv"), {})
    assert Path("again.csv").read_bytes() == Path("out.csv").read_bytes()


def fill_in(path, **corrections):
    """Write corrections by the cell's value, and sort the sheet as a person might."""
    sheet = text_of("out.review.csv")
    typed = sheet["value"].replace_strict(
        {name.lstrip("_"): value for name, value in corrections.items()}, default=None
    )
    assay.write(sheet.with_columns(correction=typed).sort("column", "value", descending=True), path)


@pytest.mark.parametrize("name", ["out.review.csv", "sheet.xlsx"])
def test_corrections_find_their_rows_in_a_sorted_sheet(cli, source, file, capsys, name):
    cli("clean", source, "-o", "out.csv")
    fill_in(name, ask="7,25", _400="(blank)")
    sheet = Path(name).read_bytes()
    assert cli("clean", source, "-o", "out.csv", "--corrections", name).status == 0
    out = text_of("out.csv")
    assert (out["price"][4], out["age"][6], Path(name).read_bytes()) == ("7.25", None, sheet)
    assert text_of("out.log.csv").filter(reason="correction")["row"].sort().to_list() == ["5", "7"]
    replay(Path("out.recipe.toml"), [str(source)], None, {})
    assert capsys.readouterr().out == Path("out.csv").read_text()
    replay(
        Path("out.recipe.toml"),
        [str(file(orders().replace("\n0", "\n1"), "later.csv"))],
        Path("later-out.csv"),
        {},
    )
    assert text_of("later-out.csv")["age"][6] == "400"


def test_corrections_are_never_misplaced_or_lost(cli, source, file):
    cli("clean", source, "-o", "out.csv")
    fill_in("out.review.csv", ask="7")
    assert "would write over" in cli("clean", source, "-o", "out.csv").err
    head, first, *rest = orders().splitlines(keepends=True)
    moved = cli(
        "clean",
        file("".join([head, *rest, first]), "moved.csv"),
        "-o",
        "other.csv",
        "--corrections",
        "out.review.csv",
    )
    assert moved.status == 2 and "was not made from that row" in moved.err
    fill_in("out.review.csv", ask="seven")
    assert (
        '"seven" in row 5' in cli("clean", source, "-o", "other.csv", "--corrections", "out.review.csv").err
    )
    assert not list(Path().glob("other*"))


def test_a_recipe_by_hand_needs_only_what_is_wished(cli, source, file):
    recipe = file("format = 1\ncolumns.bought.map = {yes = 1, no = 0}", "mine.toml")
    assert cli("clean", source, "-o", "out.csv", "--recipe", recipe).status == 0
    assert text_of("out.csv").row(0) == ("0001", "Paris", "France", "low", "2024-01-01", "20", "10.5", "0")


def test_an_edited_step_is_fitted_again(cli, source):
    cli("clean", source, "-o", "out.csv", "--scale", "price=zscore")
    recipe = Path("out.recipe.toml")
    recipe.write_text(
        recipe.read_text().replace("zscore", "minmax") + '[[step]]\ndo = "impute"\nstrategy = "mode"\n'
    )
    with pytest.raises(AssayError, match="learned nothing yet"):
        replay(recipe, [str(source)], None, {})
    assert "never writes over" in cli("clean", source, "-o", "out.csv", "--recipe", recipe).err
    assert cli("clean", source, "-o", "new.csv", "--recipe", recipe).status == 0
    price = pl.read_csv("new.csv")["price"]
    assert (price.min(), price.max(), price.null_count()) == (0, 1, 0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("format = 2", "newer assay"),
        ("[[step]]", "format = 1"),
        ("format = 1\n[[step", "not valid TOML"),
        ('format = 1\nassay = "0.1"\n[columns]', "cut short"),
        ("format = 1\n[colums]", 'Did you mean "columns"'),
        ('format = 1\ncolumns.age = {kind = "numerc"}', 'columns.age.kind cannot be "numerc"'),
        ('format = 1\n[[step]]\ndo = "scael"', 'Did you mean "scale"'),
        ('format = 1\n[[step]]\ndo = "scale"\nmetod = "minmax"', 'step 1 has no setting "metod"'),
        ('format = 1\n[[step]]\ndo = "discretize"\nbins = "3"', "bins must be a whole number"),
        ('format = 1\n[[step]]\ndo = "discretize"\nfitted.age = [3, 2]', "must rise"),
        (
            'format = 1\n[[step]]\ndo = "scale"\nfitted.city = {centre = 0, spread = 1}',
            "does not hold numbers",
        ),
        ('format = 1\n[[step]]\ndo = "impute"\nfitted.values.age = "old"', "cannot fill"),
        ('format = 1\n[[step]]\ndo = "impute"\nfitted = "../model.assay#0"', "beside the recipe"),
    ],
)
def test_a_bad_recipe_gets_one_message_and_no_file(cli, source, file, text, message):
    done = cli("clean", source, "-o", "out.csv", "--recipe", file(text, "bad.toml"))
    assert done.status == 2 and message in done.err
    assert sorted(path.name for path in Path().iterdir()) == ["bad.toml", "orders.csv"]


@pytest.mark.parametrize("setting", ['do = "derive"\nexpressions.x', 'do = "keep"\nwhere'])
@pytest.mark.parametrize(
    "sql",
    [
        "id IN (SELECT id FROM read_csv('orders.csv'))",
        "id IN (FROM read_csv/**/('orders.csv'))",
        "1) AS x FROM \\\"read_csv\\\"('orders.csv') WHERE (true",
        "age > avg(age) OVER ()",
    ],
)
def test_a_recipes_sql_sees_only_its_row(cli, source, file, setting, sql):
    done = cli(
        "clean",
        source,
        "-o",
        "out.csv",
        "--recipe",
        file(f'format = 1\n[[step]]\n{setting} = "{sql}"', "sql.toml"),
    )
    assert done.status == 2 and done.err.startswith("error: in ") and "the expression" in done.err


def test_a_changed_model_file_is_noticed(cli, source):
    cli("clean", source, "-o", "out.csv", "--impute", "knn")
    Path("out.recipe.1.assay").write_bytes(b"other")
    with pytest.raises(AssayError, match="not the model file"):
        replay(Path("out.recipe.toml"), [str(source)], None, {})


def test_the_target_never_fills_a_gap(cli, source, file):
    for options in (["class_mean"], ["group_mean", "--by", "bought"]):
        assert (
            "inflate" in cli("clean", source, "-o", "out.csv", "--target", "bought", "--impute", *options).err
        )
    for name, text in [("a", orders()), ("b", orders().replace(";no\n", ";yes\n"))]:
        cli(
            "clean",
            file(text, f"{name}.csv"),
            "-o",
            f"{name}-out.csv",
            "--target",
            "bought",
            "--impute",
            "knn",
        )
    assert text_of("a-out.csv").drop("bought").equals(text_of("b-out.csv").drop("bought"))


def test_outputs_are_written_whole_and_never_over_an_input(cli, source, file):
    assert cli("clean", source, "-o", source).status == 2
    assert cli("clean", file(orders(), "out.log.csv"), "-o", "out.csv").status == 2
    Path("new.review.csv").mkdir()
    assert cli("clean", source, "-o", "new.csv").status == 2
    assert sorted(path.name for path in Path().iterdir()) == ["new.review.csv", "orders.csv", "out.log.csv"]


def test_format_1_still_gives_the_same_table(tmp_path):
    recipe = FIXTURE / "every-step.recipe.toml"
    assert all(f'do = "{name}"' in recipe.read_text() for name in STEPS)
    replay(recipe, [str(FIXTURE / "orders.csv")], tmp_path / "out.csv", {})
    assert_frame_equal(pl.read_csv(tmp_path / "out.csv"), pl.read_csv(FIXTURE / "every-step.csv"))
