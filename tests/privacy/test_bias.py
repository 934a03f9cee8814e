import numpy as np
import polars as pl
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression

from assay import AssayError
from assay.privacy import bias


def applicants(rows=1500, gap=1.5, seed=0):
    random = np.random.default_rng(seed)
    male, skill = random.random(rows) < 0.6, random.normal(size=rows)
    return pl.DataFrame(
        {
            "sex": np.where(male, "male", "female"),
            "club": np.where(male ^ (random.random(rows) < 0.1), "rugby", "netball"),
            "age": random.integers(18, 70, rows),
            "skill": skill.round(2),
            "hired": np.where(skill + gap * male + random.normal(size=rows) / 2 > 1.3, "yes", "no"),
        }
    )


def estimates(found, measure):
    return {group.name: group.estimates[measure] for group in found.audits[0].groups}


def test_rates_of_given_predictions_equal_a_plain_count():
    table = applicants().with_columns(
        guess=pl.when(pl.col("skill") > 0.4).then(pl.lit("yes")).otherwise(pl.lit("no"))
    )
    found = bias(table, "hired", "sex", predicted="guess", positive="yes")
    for sex in ("male", "female"):
        rows = table.filter(sex=sex)
        chosen, hired = rows["guess"] == "yes", rows["hired"] == "yes"
        for measure, hits in {
            "selection_rate": chosen,
            "actual_rate": hired,
            "error_rate": chosen != hired,
            "false_positive_rate": chosen.filter(~hired),
            "false_negative_rate": (~chosen).filter(hired),
        }.items():
            one = estimates(found, measure)[sex]
            assert (one.value, one.rows) == (pytest.approx(hits.mean()), len(hits))
            assert one.interval == pytest.approx(
                stats.binomtest(hits.sum(), len(hits)).proportion_ci(method="wilson")
            )


def test_a_gap_and_its_stand_in_are_named():
    found = bias(applicants(), "hired", "sex", positive="yes")
    assert found.stand_ins == ["club"]
    assert found.answer.startswith("The selection rate is")
    assert "where sex is female, and" in found.answer
    assert found.to_polars().shape == (10, 7)
    assert "where club is netball, sex is female" in repr(found)


def test_an_unrelated_column_shows_no_gap_and_no_stand_in():
    alarms = 0
    for seed in range(40):
        table = applicants(seed=seed).select("age", "hired", guess=pl.col("hired").reverse())
        alarms += bool(bias(table, "hired", "age", predicted="guess").audits[0].gaps)
    assert alarms <= 3
    audit = bias(applicants(), "hired", "age").audits[0]
    assert audit.stand_ins == []
    assert [group.name.split()[0] for group in audit.groups] == ["at", "over", "over", "over"]
    assert sum(group.rows for group in audit.groups) > 1450


def test_a_numeric_target_gets_means_with_students_interval():
    table = applicants().with_columns(
        pay=pl.col("skill") + 3 * (pl.col("sex") == "male"), guess=pl.col("skill") * 2
    )
    found = bias(table, "pay", "sex", predicted=table["guess"].to_numpy())
    errors = table.filter(sex="male").select(pl.col("guess") - pl.col("pay")).to_series().to_numpy()
    assert estimates(found, "mean_error")["male"].interval == pytest.approx(
        stats.ttest_1samp(errors, 0).confidence_interval()
    )
    assert "mean_error" in found.audits[0].gaps


def test_many_classes_gaps_and_rare_labels():
    table = applicants().with_columns(
        grade=pl.col("skill").round().clip(-1, 1).replace_strict({-1.0: "c", 0.0: "b", 1.0: "a"}),
        sex=pl.when(pl.col("age") > 20).then("sex"),
    )
    table[0, "sex"] = "only one"
    audit = bias(table, "grade", "sex").audits[0]
    assert [group.name for group in audit.groups] == ["female", "male", "any other value", "missing"]
    assert list(audit.titles) == ["error_rate", "selection_rate:a", "selection_rate:b", "selection_rate:c"]
    assert audit.groups[2].estimates == {}


def test_repeated_rows_of_one_person_do_not_narrow_the_interval():
    once = applicants(300).with_row_index("who").with_columns(guess=pl.col("hired").reverse())
    widths = [
        np.ptp(
            estimates(bias(table, "hired", "sex", predicted="guess", group="who"), "error_rate")[
                "male"
            ].interval
        )
        for table in (once, pl.concat([once] * 9))
    ]
    assert widths[1] == pytest.approx(widths[0])


def test_a_foreign_model_sees_neither_the_column_nor_its_copy():
    seen = set()

    class Spy(LogisticRegression):
        def fit(self, X, y):
            seen.update(X.columns)
            return super().fit(X, y)

    bias(applicants().drop("club").with_columns(is_male=pl.col("sex") == "male"), "hired", "sex", model=Spy())
    assert seen == {"age", "skill"}


@pytest.mark.parametrize(
    ("protected", "options", "message"),
    [
        ("hired", {}, "both the target and protected"),
        ("sx", {}, 'Did you mean "sex"'),
        ([], {}, "name a protected column"),
        ("row_id", {}, "makes no groups"),
        ("sex", {"predicted": "skill"}, "Turn probabilities into classes"),
        ("sex", {"predicted": ["yes"]}, "the predictions 1"),
    ],
)
def test_refusals(protected, options, message):
    with pytest.raises(AssayError, match=message):
        bias(applicants(200).with_row_index("row_id"), "hired", protected, **options)


def test_relationship_stands_in_for_sex_on_adult(data):
    found = bias(data / "classify" / "adult.csv.gz", "income", "sex")
    assert found.stand_ins[0] == "relationship"
    assert "fnlwgt" not in found.stand_ins
