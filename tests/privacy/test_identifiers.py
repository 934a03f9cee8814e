import json
import zipfile

import numpy as np
import polars as pl
import pytest

import assay
from assay.privacy import risk, shapes
from tests.privacy.people import DIRECT, FAMILY, GIVEN, card, people, secrets_in

RANDOM = np.random.default_rng(0)
NUMBERS = RANDOM.integers(1000, 9999, 60).tolist()


def kind_of(cells, heading="x"):
    found = risk(pl.DataFrame({heading: cells})).identifiers
    return next((one.kind for one in found if not one.inside and one.kind not in ("id", "text")), None)


@pytest.mark.parametrize(
    ("kind", "cells"),
    [
        ("name", GIVEN * 9),
        ("name", FAMILY * 9),
        ("name", [f"{last.upper()}, {first}" for first in GIVEN for last in FAMILY]),
        ("name", ["Ann Lee", "Bob Stone", "Xan Yu"]),
        ("email", ["none"] * 200 + [f"U{one}@Example.ORG" for one in NUMBERS]),
        ("email", ["zoë@münchen.example", "o'neil+x@mail.example.co.uk"] * 30),
        *(
            ("phone", [shape.format(one) for one in NUMBERS])
            for shape in (
                "+44 20 7946 {}",
                "415.555.{}",
                "415555{}",
                "0171 234{}",
                "555-{}",
                "+4917123{}5",
                "0770090{}",
                "1-415-555-{} x12",
                "987654{}",
                "(02) 9876 {}",
            )
        ),
        ("card", [card(one**3) for one in NUMBERS]),
        ("card", [f"5500-1111-2222-{one}" for one in NUMBERS]),
        ("official number", [f"123-45-{one}" for one in NUMBERS]),
        ("official number", [f"DE89 3704 0044 0532 {one} 00" for one in NUMBERS]),
        ("address", [f"{one} elm street" for one in NUMBERS]),
        ("IP address", [f"192.0.2.{one % 250}" for one in NUMBERS]),
    ],
)
def test_identifiers_are_found_by_their_values(kind, cells):
    assert kind_of(cells) == kind


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("phone_service", ["yes", "no"] * 30),
        ("mobile_minutes", NUMBERS),
        ("cell_count", [one**2 // 7 for one in range(1, 4000, 60)]),
        ("x", [1_700_000_000 + 977 * one for one in NUMBERS]),
        ("x", RANDOM.integers(10**9, 10**10, 60)),
        ("x", ["Brown", "White", "Green", "Black", "Gray"] * 9),
        ("x", [f"0{one % 9 + 1}/02/2024 10:30" for one in NUMBERS]),
        ("x", [f"Store {one}" for one in NUMBERS]),
        ("city", ["Victoria", "Charlotte", "Jackson", "Sofia"] * 9),
        ("name", ["Iris-setosa", "Iris-virginica"] * 30),
        ("product name", ["Desk lamp", "Oak table", "Red chair"] * 30),
    ],
)
def test_other_columns_are_not(heading, cells):
    assert kind_of(cells, heading) is None


def test_public_tables_have_only_their_real_identifiers(data):
    for name, expected in {
        "titanic3.csv": {"name"},
        "telco-churn.csv": set(),
        "bank.csv": set(),
        "penguins_raw.csv": set(),
    }.items():
        found = risk(data / "tables" / name).identifiers
        assert {one.column for one in found if not one.inside and one.kind not in ("id", "text")} == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("mail ann@example.org, or ring +1 (415) 555-0134.", "mail [email], or ring [phone]."),
        ("paid by 4111 1111 1111 1111 and 4111111111111111", "paid by [card] and [card]"),
        ("Called Maria Varga about it, then Dr. Quill too", "Called [name] about it, then [name] too"),
        ("on 01/02/2024 10:30 for 0.0123456789, order 4111111111111112", None),
        ("Victoria Station", None),
        ("3@1.50 each", None),
        ("James Smith", "[name]"),
    ],
)
def test_identifiers_inside_text_are_masked(text, expected):
    cells = pl.Series([text])
    assert shapes.masked(cells, shapes.spans_in(cells))[0] == (expected or text)


def everything_shown(cli, tmp_path, table, *options):
    table.write_csv(tmp_path / "t.csv")
    done = cli("mine", "t.csv", "-o", "run", *options)
    assert done.status == 0, done.err
    return (
        done.out
        + done.err
        + "".join((tmp_path / "run" / name).read_text() for name in ("report.html", "findings.json"))
    )


def test_mine_shows_no_identifier_that_repeats_drives_or_varies_in_spelling(cli, tmp_path):
    few = people(12).select(*DIRECT)
    table = people(400).with_columns(few[np.arange(400) % 12]).drop("row")
    table = table.with_columns(late=pl.when(pl.col("b") == few["b"][0]).then(pl.lit("yes")).otherwise("late"))
    table[5, "b"] = few["b"][5].upper()
    shown = everything_shown(cli, tmp_path, table, "--target", "late")
    assert secrets_in(shown, table) == []
    record = json.loads((tmp_path / "run" / "findings.json").read_text())
    assert {one["column"] for one in record["set_aside"] if one["reason"] == "identifier"} == set(DIRECT)
    assert record["findings"][0]["columns"] == ["age"]
    assert few["b"][0] in everything_shown(cli, tmp_path, table, "--target", "late", "--keep", "b")


def test_mine_masks_strays_in_other_columns(cli, tmp_path):
    table = people(400).with_columns(pl.col("age").cast(pl.String))
    long = "a.rather.long.address.of.someone@example.org"
    table[3, "age"], table[4, "age"], table[7, "illness"], table[8, "sex"] = (
        long,
        "Zoltan Quill",
        table["c"][0],
        table["b"][0],
    )
    shown = everything_shown(cli, tmp_path, table, "--target", "late")
    assert secrets_in(shown, table) == []
    assert long[:20] not in shown
    assert all(mask in shown for mask in ("[email]", "[phone]", "[name]"))
    assert cli("check", "run", "t.csv").status == 0


def test_a_log_of_people_is_not_mined_for_patterns():
    emails = people(40)["b"]
    log = pl.DataFrame(
        {"meeting_id": np.arange(600) // 3, "who": emails.gather(RANDOM.integers(40, size=600))}
    )
    assert "@" not in json.dumps(assay.mine(log).to_dict())


def test_a_concealed_person_still_keeps_to_one_fold():
    table = people(60).select("b", "age", "late")[np.arange(600) % 60].with_columns(noise=RANDOM.random(600))
    assert any('rows of each "b" in one fold' in str(one) for one in assay.mine(table, "late").changes)


def test_the_words_of_free_text_drive_but_its_identifiers_do_not_show(cli, tmp_path):
    wish = pl.when(late="yes").then(
        pl.format("wants a refund, ask Zoltan Quill at {}", pl.lit("zq@example.org"))
    )
    note = pl.format(
        "the customer {} on day {}, reach them on {}", wish.otherwise(pl.lit("is content")), "row", "c"
    )
    table = people(400).with_columns(
        note=note, late=pl.when(pl.col("row") % 6 > 0).then("late").otherwise(pl.lit("no"))
    )
    shown = everything_shown(
        cli, tmp_path, table.drop("a", "b", "c", "d"), "--target", "late", "--protected", "sex"
    )
    assert "note contains" in shown
    assert not any(part in shown.lower() for part in ("zoltan", "quill", "zq@", "555-"))


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("brand", ["Calvin Klein", "Ralph Lauren", "Tommy Hilfiger", "Michael Kors", "Nike"] * 9),
        ("role", ["Baker", "Carpenter", "Porter", "Miller", "Nurse"] * 9),
        ("x", ["Charlotte", "Jackson", "Madison", "Denver", "Boston", "Leeds"] * 9),
        ("x", ["Rosa canina", "Veronica persica", "Erica cinerea", "Quercus robur"] * 9),
        ("x", ["ok"] * 40 + [f"ask {name} Smith" for name in GIVEN]),
        ("x", RANDOM.integers(2 * 10**10, 10**11, 60)),
        ("cell_count", RANDOM.integers(10**6, 10**7, 60)),
        ("license_fee", RANDOM.integers(10**5, 10**6, 60)),
        ("version", [f"10.2.{one % 9}.1" for one in NUMBERS]),
        ("郵便番号", [f"123-{one}" for one in NUMBERS]),
    ],
)
def test_things_and_amounts_are_no_people(heading, cells):
    assert kind_of(cells, heading) is None


def test_a_heading_of_people_outweighs_one_of_things():
    assert kind_of(GIVEN * 9, "store manager") == "name"
    assert kind_of([f"(415) 555-{one}" for one in NUMBERS], "store phone") == "phone"


def test_barcodes_that_pass_for_cards_by_chance_are_not_masked():
    codes = [f"{4006381333900 + one}" for one in range(30)] + ["0012345678905"]
    assert not any(one.inside for one in risk(pl.DataFrame({"x": codes * 9})).identifiers)


def test_names_in_any_script_are_found_beside_another_identifier():
    table = people(40).select("b", who=pl.format("Иван{} Петров", "row"))[np.arange(200) % 40]
    assert {one.column for one in risk(table).identifiers} == {"b", "who"}


def test_the_model_files_list_no_stray(cli, tmp_path):
    table = people(400)
    table = table.with_columns(
        illness=pl.when(pl.col("row") % 3 > 0, late="yes")
        .then(pl.lit("ask zq@example.org"))
        .otherwise("illness")
    )
    table[7, "illness"] = table["c"][0]
    everything_shown(cli, tmp_path, table, "--target", "late")
    for name in ("model.assay", "readable.assay"):
        stored = zipfile.ZipFile(tmp_path / "run" / name).read("model.json").decode()
        assert ("asthma" in stored, "zq@" in stored, secrets_in(stored, table)) == (True, False, [])
    assert cli("apply", "run/model.assay", "t.csv", "-o", "p.csv").status == 0


def test_a_repeated_person_is_no_fresh_evidence_without_a_target():
    table = people(60).select("b", "age", "zip", "illness")[np.arange(600) % 60]
    assert any(
        'rows of one "b"' in str(one) for one in assay.mine(table.with_columns(x=RANDOM.random(600))).changes
    )


def test_a_known_name_is_found_only_as_whole_words():
    cells = pl.Series(["the royal coxswain", "ask al cox."])
    spans = shapes.spans_in(cells, [pl.Series("name", ["Al Cox"])])
    assert spans["row"].to_list() == [1]


def test_things_named_after_people_are_not_masked():
    table = people(200).with_columns(
        school=pl.col("late").replace({"yes": "John Adams High", "no": "Westside"})
    )
    assert "John Adams High" in json.dumps(assay.mine(table.select("school", "age")).to_dict())
