"""What a good analyst finds in public files."""

import functools
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import assay
from assay.conditions.sql import identifier
from tests import duck

EXAMPLES = Path(__file__).parents[2] / "examples"
TARGETS = {
    "tables/telco-churn.csv": "Churn",
    "tables/telco-churn-long.xlsx": "Churn Label",
    "tables/titanic3.csv": "survived",
    "tables/bank.csv": "y",
    "tables/AmesHousing.txt": "SalePrice",
    "tables/AirQualityUCI.csv": "CO(GT)",
    "tables/penguins_raw.csv": "Species",
    "classify/mushroom.arff.gz": "class",
    "classify/adult.csv.gz": "income",
    "classify/vote.arff": "Class",
}


@pytest.fixture(scope="module")
def mined(data):
    return functools.cache(lambda name: assay.mine(data / name, TARGETS[name]))


def counts(result):
    return [(finding.hits, finding.rows) for finding in result.drivers]


def aside(result, reason):
    return {one.column for one in result.set_aside if one.reason == reason}


def test_telco(mined):
    result = mined("tables/telco-churn.csv")
    top = result.drivers[:10]
    assert counts(result)[0] == (1655, 3875)
    assert {(48, 1695), (1297, 3096), (1071, 2365)} <= set(counts(result)[:10])
    assert any(finding.columns == ["tenure"] and finding.value > 0.44 for finding in top)
    assert any(finding.columns == ["tenure", "InternetService"] and finding.value > 0.6 for finding in top)
    assert sum("Month-to-month" in finding.where for finding in top) <= 3
    assert not {"gender", "customerID"} & {name for finding in result.findings for name in finding.columns}
    assert (result.profile.rows, aside(result, "identifier")) == (7043, {"customerID"})
    told = " ".join(problem.text for problem in result.problems)
    assert "exactly the rows where tenure is 0" in told
    assert 'are "No internet service"' in told
    assert not any("No internet service" in one.text for one in (*result.drivers, *result.associations))
    assert [(one.rows, one.hits) for one in result.segments if one.rows < 2000] == [(1526, 113)]
    assert ("gender" in result.unrelated, result.questions, result.duplicates.count) == (True, [], 0)
    assert 0.835 < result.models.best.validation.score < 0.855


def test_long_telco(mined):
    result = mined("tables/telco-churn-long.xlsx")
    assert aside(result, "leak") == {"Churn Value", "Churn Reason"}
    assert aside(result, "constant") == {"Count", "Country", "State"}
    assert [question.column for question in result.questions] == ["Churn Score"]


def test_titanic(mined):
    result = mined("tables/titanic3.csv")
    assert (result.profile.rows, aside(result, "leak")) == (1309, {"boat", "body"})
    assert counts(result)[0] == (339, 466)
    assert (233, 250) in counts(result)
    assert result.profile.gaps["age"].problem.count == 263
    assert 0.84 <= round(result.to_dict()["model"]["score"], 2) <= 0.87


def test_bank(mined):
    (question,) = mined("tables/bank.csv").questions
    assert question.column == "duration"
    assert (question.score_with, question.score_without) == pytest.approx((0.91, 0.73), abs=0.025)
    assert '"pdays" holds -1 as a placeholder' in " ".join(map(str, mined("tables/bank.csv").problems))


def test_penguins_fall_into_segments_one_of_them_gentoo(data):
    table = assay.read(data / "tables/penguins_raw.csv")
    segments = assay.mine(table.select(pl.col(r"^.*\((mm|g)\)$"))).segments
    species = [table.filter(one.rule.to_polars())["Species"].str.starts_with("Gentoo") for one in segments]
    assert len(segments) in (2, 3)
    assert any(flags.mean() > 0.95 and flags.sum() > 115 for flags in species)
    assert all("(mm)" in one.text for one in segments)


def test_basket_files_and_logs_get_their_patterns(data):
    groceries = assay.mine(data / "baskets/groceries.csv.gz")
    assert any(
        {*one.antecedent, *one.consequent} == {"flour", "sugar"} and one.hits == 49
        for one in groceries.findings
    )
    assert "whole milk" not in groceries.answer
    retail = assay.mine(data / "baskets/online-retail-2010-12.csv.gz")
    assert 'a basket of "Description" for each "InvoiceNo"' in retail.changes[0]
    assert "cancellations" in retail.to_html()
    assert assay.mine(data / "baskets/bread-basket.csv.gz").to_dict()["rows"] == 9531


def test_strong_honest_columns_are_kept(mined):
    assert mined("classify/mushroom.arff.gz").drivers[0].columns == ["odor"]
    assert (83, 129) in counts(mined("tables/bank.csv"))
    for name in (
        "classify/mushroom.arff.gz",
        "classify/vote.arff",
        "tables/bank.csv",
        "tables/AmesHousing.txt",
    ):
        assert not aside(mined(name), "leak")


def test_ames(mined):
    result = mined("tables/AmesHousing.txt")
    assert aside(result, "identifier") == {"Order", "PID"}
    assert [finding.columns for finding in result.drivers[:2]] == [["Overall Qual"], ["Gr Liv Area"]]


@pytest.mark.parametrize("name", TARGETS)
@pytest.mark.slow
def test_every_where_selects_its_rows(name, mined, data):
    database, findings = duck.connect(assay.read(data / name)), mined(name).findings
    assert findings
    for finding in findings:
        has_target = f" AND {identifier(TARGETS[name])} IS NOT NULL" * (finding.kind == "driver")
        assert duck.count(database, finding.where + has_target) == finding.rows
        assert finding.hits in (None, duck.count(database, f"{finding.where} AND {finding.outcome.to_sql()}"))
        assert finding.interval[0] <= finding.value <= finding.interval[1]
        assert finding.p_adjusted <= 0.05


@pytest.mark.parametrize("name", ["tables/telco-churn.csv", "tables/titanic3.csv", "tables/AmesHousing.txt"])
@pytest.mark.slow
def test_row_order_changes_nothing_and_shuffling_leaves_nothing(name, mined, data):
    frame, rng = assay.read(data / name), np.random.default_rng(0)
    assert (
        assay.mine(frame[rng.permutation(frame.height)], TARGETS[name])
        .to_polars()
        .equals(mined(name).to_polars())
    )
    assert not assay.mine(
        pl.DataFrame([values.gather(rng.permutation(frame.height)) for values in frame]), TARGETS[name]
    ).findings


def test_the_example_gives_its_planted_truths():
    result = assay.mine(EXAMPLES / "customers.csv", "churned")
    planted = {
        "plan is basic and months_active is at most 6",
        "support_calls is over 3",
        "contract is monthly",
    }
    assert {str(finding.rule) for finding in result.drivers[:3]} == planted
    assert any(
        str(finding.rule) == "age is over 60" and str(finding.outcome) == "payment is invoice"
        for finding in result.associations
    )
    reasons = {
        "customer_id": "identifier",
        "fee_cents": "redundant",
        "currency": "constant",
        "cancel_reason": "leak",
    }
    assert {one.column: one.reason for one in result.set_aside} == reasons
    assert result.rows_without_target == 12
