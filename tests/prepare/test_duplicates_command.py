import csv
import json

import pytest

CUSTOMERS = """name,email,zip,updated,spend,plan
Ada Reyes,ada@x.org,01234,25/01/2024,$10.00,basic
Omar Aziz,omar@y.org,90210,26/01/2024,N/A,plus
ADA REYES,ada@x.org,,13/03/2024,$20.00,
Ada Reyse,ada@x.org,01234,14/02/2024,$60.00,plus
Li Wei,li@z.org,10001,27/01/2024,$5.50,basic
Ada Reyse,ada@x.org,01234,15/02/2024,,plus
"""


def rows_of(path):
    with path.open(newline="") as stream:
        return list(csv.DictReader(stream))


def test_every_row_is_written_as_it_was_with_its_evidence(cli, file, tmp_path):
    source = file(CUSTOMERS)
    done = cli("dedupe", source, "-o", "out.csv")
    assert done.out.startswith("4 of 6 rows fall in 1 group of duplicates")
    written = rows_of(tmp_path / "out.csv")
    assert [dict(list(row.items())[:6]) for row in written] == rows_of(source)
    assert [row["group"] for row in written] == list("121131")
    assert written[3]["match_row"] == "6"
    assert written[3]["evidence"] == "same: name, email, zip, plan; different: updated"
    assert written[1]["evidence"] == ""


@pytest.mark.parametrize(
    ("rule", "name", "spend", "plan"),
    [
        (["recent"], "ADA REYES", "$20.00", "plus"),
        (["recent", "--date", "spend"], "Ada Reyse", "$60.00", "plus"),
        (["complete"], "Ada Reyes", "$10.00", "basic"),
        (["commonest"], "Ada Reyse", "$10.00", "plus"),
        (["mean"], "Ada Reyse", "30.0", "plus"),
    ],
)
def test_merging(cli, file, tmp_path, rule, name, spend, plan):
    assert cli("dedupe", file(CUSTOMERS), "-o", "out.csv", "--merge", *rule).status == 0
    ada, *others = rows_of(tmp_path / "out.csv")
    assert [ada[key] for key in ("name", "zip", "spend", "plan", "group_size")] == [
        name,
        "01234",
        spend,
        plan,
        "4",
    ]
    assert [row["name"] for row in others] == ["Omar Aziz", "Li Wei"]


def test_row_numbers_are_those_of_the_file_after_a_selection(cli, file, tmp_path):
    done = cli("dedupe", file(CUSTOMERS), "--where", "plan = 'plus'", "--json", "-o", "out.csv")
    assert [group["rows"] for group in json.loads(done.out)["groups"]] == [[4, 6]]
    assert [row["updated"] for row in rows_of(tmp_path / "out.csv")] == [
        "26/01/2024",
        "14/02/2024",
        "15/02/2024",
    ]


def test_two_files_say_where_each_row_is_from(cli, file, tmp_path):
    leads = file("Full Name,Mail,group\nKim Ito,kim@w.org,a\nOmar Azis,omar@y.org,b\n", "leads.csv")
    assert cli("dedupe", file(CUSTOMERS), leads, "-o", "out.csv").status == 0
    last = rows_of(tmp_path / "out.csv")[-1]
    keys = ("name", "group", "file", "row", "group_2", "match_file", "match_row")
    assert [last[key] for key in keys] == ["Omar Azis", "b", "leads.csv", "2", "2", "table.csv", "2"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--merge", "recent"], "needs -o"),
        (["--merge", "recnt", "-o", "out.csv"], 'Did you mean "recent"'),
        (["--merge", "recent", "--date", "plan", "-o", "out.csv"], "holds no dates"),
        (["--date", "updated"], "needs --merge recent"),
        (["-o", "table.csv"], "never writes over"),
        (["-o", "out.doc"], "cannot tell a format"),
        (["--ignore", "nme"], 'Did you mean "name"'),
    ],
)
def test_bad_usage_gets_one_message_and_writes_nothing(cli, file, tmp_path, words, message):
    done = cli("dedupe", file(CUSTOMERS), *words)
    assert done.status == 2
    assert message in done.err.splitlines()[-1]
    assert [path.name for path in tmp_path.iterdir()] == ["table.csv"]


def test_two_files_show_joined_names_and_the_files_of_rows_kept_apart(cli, file):
    ours = file(
        "first_name,last_name,email,phone\nAda,Reyes,ada@x.org,555 0101\nOmar,Aziz,oa@y.org,555 0177\n"
    )
    leads = file("name,email,phone\nAda Reyse,ada@x.org,555 0101\nLina Aziz,oa@y.org,555 0177\n", "leads.csv")
    printed = cli("dedupe", ours, leads).out
    assert "Ada Reyes" in printed
    assert "table.csv 2 and leads.csv 2" in printed
