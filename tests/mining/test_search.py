"""The search against brute force, on noise, and on planted truths."""

from itertools import combinations

import numpy as np
import polars as pl
import pytest
from scipy import stats

import assay
from assay.conditions import Rule
from assay.measures import two_group_z
from assay.patterns import subgroups
from assay.patterns.tabular.catalogue import Catalogue
from assay.patterns.tabular.testing import group_z
from tests import duck


def mixed(rng, rows, columns=8):
    makers = [
        lambda: rng.normal(size=rows),
        lambda: rng.choice([*"abc"], rows),
        lambda: np.where(rng.random(rows) < 0.15, np.nan, rng.lognormal(3, 1.5, rows).round()),
        lambda: rng.choice([*"pqrstu"], rows, p=[0.5, 0.3, 0.1, 0.05, 0.03, 0.02]),
    ]
    return pl.DataFrame({f"c{index}": makers[index % 4]() for index in range(columns)}, nan_to_null=True)


def with_outcome(frame, chance, rng):
    return frame.with_columns(y=pl.Series(rng.random(frame.height) < np.asarray(chance)))


@pytest.fixture(scope="module")
def structured():
    rng = np.random.default_rng(1)
    frame = mixed(rng, 20_000).with_columns(c4=pl.col("c4") + pl.col("c0"))
    high, label = frame["c0"].to_numpy() > 0.5, frame["c1"].to_numpy() == "a"
    return with_outcome(frame, 0.1 + 0.3 * (high & label) + 0.15 * frame["c2"].is_null().to_numpy(), rng)


@pytest.mark.parametrize("rows", [70, 20_000])
def test_bitset_counts_equal_masks(rows):
    rng = np.random.default_rng(rows)
    profile = assay.profile(
        mixed(rng, rows).with_columns(size=pl.Series(rng.choice(["low", "medium", "high"], rows)))
    )
    catalogue = Catalogue.of(profile.bins)
    rules, candidates = rng.choice([0, *catalogue.usable], (30, 3)), rng.choice(catalogue.usable, 8)
    expected = [
        [catalogue.rule(np.append(rule, one)).mask(profile.matrix).sum() for one in candidates]
        for rule in rules
    ]
    assert catalogue.count(rules, candidates).tolist() == expected


def test_the_screen_hides_only_weak_groups():
    hits, rows = np.arange(0, 41), np.array([40])
    exact = np.array([two_group_z(count, 40, 100, 1000) for count in hits])
    screened = group_z(hits, rows, np.array([100]), np.array([1000]), floor=2.5)
    assert np.array_equal(screened[screened != 0], exact[screened != 0])
    assert (np.abs(exact[screened == 0]) < 2.5).all()


def test_adjusted_p_is_the_worst_fisher_test_times_the_search_space():
    rng = np.random.default_rng(2)
    frame = pl.DataFrame({name: rng.choice([*"ab"], 700) for name in "uvw"})
    frame = with_outcome(frame, np.where((frame["u"] == "a") & (frame["v"] == "a"), 0.6, 0.2), rng)
    finding = subgroups(frame, "y")[0]
    assert str(finding.rule) == "u is a and v is a"
    p_values = []
    for general in (part for size in (0, 1) for part in combinations(finding.rule, size)):
        part = frame.filter(Rule(general).to_polars()).select(finding.rule.to_polars().alias("in"), "y")
        p_values.append(stats.fisher_exact(stats.contingency.crosstab(*part).count, alternative="greater")[1])
    # Twelve pairs of conditions, in two directions, with a third of alpha.
    assert finding.p_adjusted == pytest.approx(max(p_values) * 12 * 2 * 3)


def test_planted_truths_and_nothing_else(structured):
    result = assay.mine(structured, "y")
    assert {str(finding.rule) for finding in result.drivers[:2]} == {
        "c0 is over 0.5 and c1 is a",
        "c2 is missing",
    }
    assert {name for finding in result.drivers for name in finding.columns} == {"c0", "c1", "c2"}
    assert [set(finding.columns) for finding in result.associations] == [{"c0", "c4"}]


def test_neither_row_order_nor_threads_change_a_finding(structured):
    for frame, target in ((structured, "y"), (structured.drop("y"), "c4")):
        expected = assay.mine(frame, target, n_jobs=1).to_polars()
        assert len(expected)
        assert (
            assay.mine(frame.sample(fraction=1, shuffle=True, seed=1), target, n_jobs=2)
            .to_polars()
            .equals(expected)
        )


@pytest.mark.slow
def test_shuffled_tables_rarely_give_any_finding():
    alarms = 0
    for seed in range(100):
        rng = np.random.default_rng(seed)
        rows = int(rng.choice([100, 400, 2000]))
        targets = [
            rng.random(rows) < 0.3,
            np.arange(rows) % 25 == 0,
            rng.choice([*"xyz"], rows),
            rng.pareto(1, rows),
            rng.lognormal(size=rows) * (rng.random(rows) < 0.15),
        ]
        result = assay.mine(mixed(rng, rows).with_columns(y=pl.Series(targets[seed % 5])), "y")
        alarms += bool(result.findings) or any(
            aside.reason in ("leak", "redundant") for aside in result.set_aside
        )
    assert alarms <= 5


def test_copied_records_are_not_new_evidence():
    rng = np.random.default_rng(3)
    noise = with_outcome(mixed(rng, 200), 0.3, rng)
    assert not assay.mine(pl.concat([noise] * 10), "y").findings
    assert not assay.mine(pl.concat([noise] * 10).with_row_index("id"), "y").findings
    survey = with_outcome(pl.DataFrame(rng.integers(1, 6, (2000, 8))), 0.3, rng)
    assert len(assay.profile(pl.concat([survey, survey])).copied_rows) >= 2000
    assert not len(assay.profile(survey).copied_rows)


def test_rows_that_agree_because_columns_depend_on_each_other_are_evidence():
    rng = np.random.default_rng(8)
    product = rng.integers(0, 40, 5000)
    orders = pl.DataFrame({f"a{index}": rng.choice([*"abcdef"], 40)[product] for index in range(10)})
    result = assay.mine(with_outcome(orders, np.where(orders["a0"] == "a", 0.6, 0.1), rng), "y")
    assert (len(result.profile.copied_rows), str(result.drivers[0].rule)) == (0, "a0 is a")


@pytest.mark.parametrize("purity", [0.9, 0.97, 0.99])
def test_answers_that_agree_through_a_hidden_group_are_not_copies(purity):
    rng = np.random.default_rng(13)
    group = rng.integers(0, 3, (3000, 1))
    answers = np.where(rng.random((3000, 6)) < purity, group, rng.integers(0, 3, (3000, 6)))
    assert not len(assay.profile(answers).copied_rows)


def test_a_numeric_driver_is_a_shift_and_not_a_spread():
    rng = np.random.default_rng(9)
    group = rng.random(5000) < 0.2
    assert not subgroups({"s": group, "y": rng.normal(100, np.where(group, 30, 10))}, "y")
    shifted = rng.normal(100, 10, 5000) + 5 * group
    shifted[group.argmin()] = 1e6
    (finding,) = subgroups({"s": group, "y": shifted}, "y")
    assert (finding.statistic, finding.value) == ("median", np.median(shifted[group]))
    assert "has a median of" in finding.text


def test_proxies_of_a_listed_slope_are_not_listed():
    rng = np.random.default_rng(10)
    x, real = rng.normal(size=20_000), rng.random(20_000) < 0.2
    proxies = {f"p{index}": x + rng.normal(size=20_000) / 2 for index in range(3)}
    found = subgroups(
        {"x": x, **proxies, "real": real, "y": 2 * x + 0.4 * real + rng.normal(size=20_000)}, "y"
    )
    assert {name for finding in found for name in finding.columns} == {"x", "real"}


def test_what_two_rules_leave_over_is_no_driver():
    rng = np.random.default_rng(12)
    frame = pl.DataFrame(
        {"plan": rng.choice(["basic", "plus", "pro"], 4000), "region": rng.choice([*"NSEW"], 4000)}
    )
    planted = (frame["plan"] + frame["region"]).is_in(["basicN", "proS"]).to_numpy()
    found = subgroups(with_outcome(frame, 0.08 + 0.5 * planted, rng), "y")
    assert {str(finding.rule) for finding in found} == {
        "plan is basic and region is N",
        "plan is pro and region is S",
    }


def test_the_remainder_of_one_class_is_no_driver_of_the_others():
    label = np.random.default_rng(11).choice([*"abcd"], 20_000, p=[0.5, 0.3, 0.195, 0.005])
    assert [str(finding.outcome) for finding in subgroups({"f": label == "d", "y": label}, "y")] == ["y is d"]


@pytest.mark.parametrize("seed", range(10))
def test_a_planted_pair_leads(seed):
    rng = np.random.default_rng(seed)
    frame = mixed(rng, 5000, 20)
    frame = with_outcome(frame, np.where((frame["c4"] <= -0.43) & (frame["c9"] == "b"), 0.35, 0.15), rng)
    assert ["c4", "c9"] in [finding.columns for finding in subgroups(frame, "y")[:3]]


def test_interactions_with_no_main_effect():
    rng = np.random.default_rng(4)
    frame = mixed(rng, 4000, 16)
    a, b, c = (frame[name].to_numpy() > 0 for name in ("c0", "c4", "c8"))
    assert subgroups(with_outcome(frame, 0.2 + 0.3 * (a ^ b), rng), "y")[0].columns == ["c0", "c4"]
    assert subgroups(with_outcome(frame, 0.2 + 0.5 * (a ^ b ^ c), rng), "y")[0].columns == ["c0", "c4", "c8"]
    band = subgroups(with_outcome(frame, 0.1 + 0.4 * (frame["c0"].abs() < 0.5).to_numpy(), rng), "y")
    assert str(band[0].rule) == "c0 is over -0.5 but at most 0.5"


def test_numeric_and_multiclass_targets():
    rng = np.random.default_rng(5)
    frame = mixed(rng, 3000)
    amount = rng.lognormal(3, 1, 3000) * np.where(frame["c1"] == "b", 0.4, 1)
    first = subgroups(frame.with_columns(y=amount), "y")[0]
    inside = amount[frame["c1"] == "b"]
    assert (str(first.rule), first.value, first.baseline) == (
        "c1 is b",
        pytest.approx(inside.mean()),
        pytest.approx(amount.mean()),
    )
    assert first.interval == pytest.approx(tuple(stats.ttest_1samp(inside, 0).confidence_interval()))
    label = np.where(
        rng.random(3000) < 0.5,
        rng.choice([*"xyz"], 3000),
        frame["c1"].replace({"a": "x", "b": "y", "c": "z"}),
    )
    found = {
        (str(finding.rule), str(finding.outcome)) for finding in subgroups(frame.with_columns(y=label), "y")
    }
    assert found == {("c1 is a", "y is x"), ("c1 is b", "y is y"), ("c1 is c", "y is z")}


def test_a_near_copy_goes_to_the_problems_not_the_findings():
    rng = np.random.default_rng(6)
    a = rng.random(2000) < 0.4
    result = assay.mine({"a": a, "b": a ^ (rng.random(2000) < 0.003), "c": rng.normal(size=2000)})
    assert not result.findings
    assert any("nearly restates" in problem.text for problem in result.problems)
    x = rng.normal(size=2000)
    assert not assay.mine({"a": x, "b": np.where(a, np.nan, x)}).findings


def test_where_sees_through_placeholders_and_spellings(file):
    rng = np.random.default_rng(7)
    age, town = rng.integers(18, 80, 3000), rng.choice(["Rome", "ROME", "O'Hare", "Oslo"], 3000)
    y = rng.normal(50, 5, 3000) + 8 * (age < 30) + 6 * np.isin(town, ["Rome", "ROME"])
    frame = pl.DataFrame(
        {
            "age": np.where(rng.random(3000) < 0.1, -1, age),
            "town": town,
            "y": np.where(rng.random(3000) < 0.05, -999, y),
        }
    )
    path = file(frame.write_csv())
    result, database = assay.mine(path, "y"), duck.connect(assay.read(path))
    assert result.rows_without_target == (frame["y"] == -999).sum()
    assert {finding.columns[0] for finding in result.drivers} == {"age", "town"}
    assert [duck.count(database, finding.where) for finding in result.findings] == [
        finding.rows for finding in result.findings
    ]
