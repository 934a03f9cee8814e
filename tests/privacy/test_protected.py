import json

import polars as pl
import pytest
import vl_convert

import assay
from assay.privacy import anonymize, bias, risk
from tests.privacy.people import people
from tests.privacy.test_bias import applicants


@pytest.fixture
def path(file):
    table = applicants(600).with_columns(code=(pl.col("sex") == "male").cast(pl.Int8))
    return file(table.with_columns(pl.col("sex").replace("female", "<b>female</b>")).write_csv())


@pytest.mark.parametrize(
    ("command", "output", "page"), [("mine", "run", "run/report.html"), ("learn", "r.html", "r.html")]
)
def test_protected_columns_are_compared_and_never_used(cli, tmp_path, path, command, output, page):
    words = [command, path, "--target", "hired", "--protected", "sex", "--protected", "age", "-o", output]
    saved = ["-o", "run/model.assay"] * (command == "learn")
    record = json.loads(cli(*words, *saved, "--json").out)
    assert [column.name for column in assay.load(tmp_path / "run" / "model.assay").columns_] == [
        "club",
        "skill",
    ]
    by_sex, by_age = record["bias"]
    table = assay.read(path)
    for group in by_sex["groups"]:
        rows = table.filter(sex=group["group"])
        assert group["actual_rate"]["value"] == pytest.approx((rows["hired"] == "yes").mean())
    assert [one["column"] for one in by_sex["stand_ins"]] == ["club"]
    assert (len(by_age["groups"]), by_age["gaps"]) == (4, [])
    assert '"club" stands in for sex' in cli(*words).out
    html = (tmp_path / page).read_text()
    assert html.count('data-test="bias-measure"') == 10
    assert "<b>female" not in html


def test_without_a_target_mine_names_the_stand_ins(path):
    result = assay.mine(path, protected="sex")
    assert (result.bias.stand_ins[0], result.bias.to_polars().height) == ("club", 0)
    assert 'data-test="stand-in"' in result.to_html()


def test_the_results_draw():
    for result, kinds in (
        (risk(people()), ["groups", "combinations"]),
        (anonymize(people()), ["loss"]),
        (bias(applicants(300), "hired", "sex"), ["rates", "stand-ins"]),
    ):
        for kind in kinds:
            assert vl_convert.vegalite_to_svg(assay.plot(result, kind).to_dict()).count("<path") > 5
