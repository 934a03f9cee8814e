"""The steps of a run beyond drivers and associations."""

import json
import shlex
from datetime import date

import numpy as np
import polars as pl
import pytest

import assay
from assay.discover import modelling
from tests import duck
from tests.mining.shop import shop


@pytest.fixture(scope="module")
def result():
    return assay.mine(shop(), "late")


def test_planted_truths_are_all_told(result):
    record = result.to_dict()
    assert str(result.drivers[0].rule) == "carrier is Bolt"
    assert [one.share for one in result.segments] == pytest.approx([0.7, 0.3], abs=0.03)
    assert (record["unusual"][0]["row"], record["unusual"][0]["columns"][0]) == (42, "weight")
    assert [(one["column"], one["shape"], one["unit"]) for one in record["trends"]] == [
        ("ordered", "rising", "month")
    ]
    assert sum(period["rows"] for period in record["trends"][0]["periods"]) == 3000
    assert "colour" in record["unrelated"]
    assert record["model"]["score"] >= record["model"]["readable"]["score"] - 0.01 > 0.6
    assert (record["model"]["metric"], record["model"]["baseline"]) == ("roc_auc", 0.5)


def test_a_segment_gives_its_rows_and_its_rate(result):
    database = duck.connect(shop())
    for segment in result.segments:
        assert duck.count(database, segment.where) == segment.rows
        assert duck.count(database, f"{segment.where} AND late = 'yes'") / segment.rows == segment.value


def test_the_saved_models_are_the_results_own(result, tmp_path):
    result.save(tmp_path)
    later = shop(1).drop("late")
    assert (
        assay.load(tmp_path / "model.assay").predict_proba(later) == result.model.predict_proba(later)
    ).all()
    assert len(assay.load(tmp_path / "readable.assay").rules_) <= 8


def test_a_column_that_carries_the_score_is_questioned_and_kept():
    table = shop().with_columns(
        calls=(pl.col("late") == "yes") * 2 + np.random.default_rng(0).normal(size=3000)
    )
    found = assay.mine(table, "late")
    (question,) = found.questions
    assert (question.column, found.drivers[0].columns) == ("calls", ["calls"])
    assert question.score_with > 0.9 > 0.75 > question.score_without


@pytest.mark.parametrize("amounts", [False, True])
def test_simpsons_paradox_is_pointed_out(amounts):
    rng = np.random.default_rng(0)
    severe = rng.random(6000) < 0.5
    treated = rng.random(6000) < np.where(severe, 0.85, 0.15)
    level = 0.8 - 0.5 * severe + 0.12 * treated
    cured = level + rng.normal(size=6000) / 3 if amounts else rng.random(6000) < level
    (reversal,) = assay.mine({"severe": severe, "treated": treated, "cured": cured}, "cured").reversals
    assert (reversal.rule.columns, reversal.column) == (["treated"], "severe")
    level = 0.8 - 0.5 * severe
    assert not assay.mine(
        {"severe": severe, "treated": treated, "cured": rng.random(6000) < level}, "cured"
    ).reversals


def test_a_season_is_no_trend_and_a_stray_date_does_not_flatten_one():
    rng = np.random.default_rng(0)
    days = rng.integers(0, 730, 4000)
    dates = np.datetime64("2022-01-01") + np.append(days[1:], -40_000)[np.r_[-1, 0:3999]]
    table = {"day": dates, "sales": 100 + 30 * np.cos(days / 365 * 2 * np.pi) + rng.normal(size=4000) * 10}
    for target in ("sales", None):
        (trend,) = assay.mine(table, target).trends
        assert (trend.shape, trend.periods.unit, len(trend.levels)) == ("uneven", "month", 24)


def test_duplicates_are_found_and_kept(data):
    found = assay.mine(data / "duplicates/febrl-dataset1.csv", ignore="rec_id")
    assert found.duplicates.count == pytest.approx(500, abs=5)
    assert (found.profile.rows, len(found.to_dict()["duplicates"])) == (1000, 100)


def test_a_step_that_cannot_run_is_listed_and_the_rest_runs():
    table = shop(rows=300).with_columns(late=pl.int_range(300) % 100 == 7).drop("ordered")
    found = assay.mine(table, "late")
    assert {"model", "trends"} <= dict(found.skipped).keys()
    assert (found.model, found.to_dict()["model"], len(found.segments)) == (None, None, 2)


def test_a_large_table_is_sampled_for_models_and_counted_whole(monkeypatch):
    monkeypatch.setattr(modelling, "_MOST_CELLS", 2500)
    found = assay.mine(shop(), "late")
    assert "sample of 500 rows" in dict(found.skipped)["all rows"]
    assert found.drivers[0].rows == (shop()["carrier"] == "Bolt").sum()


def test_no_rows_leaves_out_records_and_identifiers(cli, tmp_path):
    table = shop().with_columns(serial=pl.int_range(770_001, 773_001), price=pl.col("price").cast(pl.String))
    table = table.with_columns(
        table["price"].scatter(5, "ask Jo Secret"), table["colour"].scatter(9, "Mauvish")
    )
    table.write_csv("shop.csv")
    secrets = ["ORD-0-", "770,001", "770001", "Jo Secret", "Mauvish", f"{table['weight'][41]:.0f}"]
    shown, withheld = (
        "".join([done.out, done.err, (tmp_path / "run/report.html").read_text()])
        for extra in ([], ["--no-rows"])
        for done in [cli("mine", "shop.csv", "--target", "late", "-o", "run", "--json", *extra)]
    )
    assert all(secret in shown for secret in ("Jo Secret", "Mauvish", "770,001"))
    assert [secret for secret in secrets if secret in withheld.replace("0." + secret, "")] == []
    record = json.loads((tmp_path / "run/findings.json").read_text())
    assert (record["unusual"], [one["rows"] for one in record["problems"] if one["rows"]]) == ([], [])
    assert record["unusual_rows"] > 0


def test_the_command_in_the_report_repeats_the_run(cli):
    shop(rows=500).rename({"colour": "it's, a colour"}).write_csv("my shop.csv")
    words = [
        "--target",
        "late",
        "--ignore",
        "price",
        "--where",
        "weight > 15",
        "--seed",
        "4",
        "--missing",
        "-1",
    ]
    words += ["--order", "it's, a colour=red,green,blue", "--kind", "carrier=nominal", "--day-first"]
    first = json.loads(cli("mine", "my shop.csv", *words, "--json").out)
    assert json.loads(cli(*shlex.split(first["command"])[1:], "--json").out) == first


def visits(name, people=150, per_visit=0.0):
    """Ten rows for each person, whose traits and outcome are noise, or follow the dose `per_visit`."""
    rng = np.random.default_rng(0)
    person, dose = np.repeat(np.arange(people), 10), rng.normal(size=10 * people)
    traits = {f"trait_{index}": rng.normal(size=people)[person] for index in range(4)}
    ill = (
        rng.random(10 * people) < 0.3 + per_visit * (dose > 0)
        if per_visit
        else rng.random(people)[person] < 0.4
    )
    return pl.DataFrame({name: [f"P{one:04}" for one in person], **traits, "dose": dose, "ill": ill})


@pytest.mark.parametrize("name", ["patient_id", "patient"])
def test_a_persons_rows_are_not_independent_evidence(name):
    found = assay.mine(visits(name), "ill")
    assert (len(found.findings), found.models.useful) == (0, False)
    assert "tests use as few as 150 rows" in str(found.changes[0])


def test_rows_of_one_person_keep_their_weight_where_the_outcome_varies():
    found = assay.mine(visits("who", per_visit=0.2), "ill", group="who")
    assert [one.columns for one in found.findings] == [["dose"]]


def test_rare_labels_stay_out_of_the_readable_tree_and_of_no_rows():
    table = shop().with_columns(surname=pl.format("Zz{}", pl.int_range(3000).hash() % 900))
    table = table.with_columns(table["ordered"].scatter(0, date(2022, 12, 17)))
    found = assay.mine(table, "late", no_rows=True)
    shown = found.to_html() + json.dumps({**found.to_dict(), "columns": found.to_dict()["columns"][:-1]})
    assert 'data-test="tree"' in shown
    assert "2022-12-17" not in shown
    assert "surname" not in str(found.models.readable.model)


def test_a_run_without_a_model_leaves_none_of_the_run_that_it_replaces(result, tmp_path):
    result.save(tmp_path)
    assay.mine(shop(rows=100)).save(tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["findings.json", "report.html"]
