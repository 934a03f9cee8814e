"""Wrong cells are found, and clean tables are left alone."""

import subprocess
import sys

import numpy as np
import polars as pl
import pytest

import assay
from assay.discover.unusual import find_unusual
from assay.outliers import IQR, LOF, ClusterDistance, KNNDistance, Outliers, ZScore
from assay.outliers.trees import LEFT, STAY, Candidates, Grid, Limits, Tree


def labels(prefix, codes):
    return [f"{prefix}{code}" for code in codes]


@pytest.mark.parametrize(("cities", "countries", "least"), [(40, 5, 10), (40, 20, 10), (150, 50, 8)])
def test_a_wrong_label_is_found_against_a_column_of_many_levels(cities, countries, least):
    rng = np.random.default_rng(0)
    city = rng.integers(0, cities, 2000)
    country = city % countries
    country[:10] = (country[:10] + rng.integers(1, countries, 10)) % countries
    table = pl.DataFrame({"city": labels("c", city), "country": labels("k", country), "x": rng.random(2000)})
    model = Outliers().fit(table)
    assert model.flagged_[:10].sum() >= least
    assert not model.flagged_[10:].any()
    assert all("country" in reason.columns for reason in model.explain(table, model.flagged_))
    assert model.predict(table[20:21].with_columns(city=pl.lit("new"))).shape == (1,)


def test_a_wrong_number_is_found_against_a_column_of_many_levels():
    rng = np.random.default_rng(1)
    product = rng.integers(0, 100, 3000)
    price = rng.uniform(10, 100, 100)[product] + rng.normal(0, 0.3, 3000)
    price[:5] += np.where(price[:5] > 55, -30, 30)
    flagged = Outliers().fit(pl.DataFrame({"product": labels("p", product), "price": price})).flagged_
    assert np.flatnonzero(flagged).tolist() == [0, 1, 2, 3, 4]


def test_a_stray_label_is_flagged_unless_rare_labels_are_usual():
    rng = np.random.default_rng(2)
    table = pl.DataFrame({"sex": rng.choice(["male", "female"], 300), "town": labels("t", rng.zipf(2, 300))})
    table[5, "sex"] = "banana"
    model = Outliers().fit(table)
    (reason,) = model.explain(table, model.flagged_)
    assert (reason.position, reason.value, reason.implied) == (5, "banana", False)


def test_a_label_on_a_border_is_not_wrong():
    x = np.random.default_rng(3).normal(size=30_000)
    assert not Outliers().fit(pl.DataFrame({"x": x, "high": x > 0.3})).flagged_.any()


def test_a_small_part_of_a_total_is_not_overlooked():
    rng = np.random.default_rng(4)
    main, extra = rng.normal(100, 10, 1500), rng.uniform(5, 9, 1500) * (rng.random(1500) < 0.02)
    points = np.column_stack([main, extra, main + extra, main[:, None] + rng.normal(0, 10, (1500, 30))])
    model = Outliers().fit(points)
    assert not any(reason.implied for reason in model.explain(points, model.flagged_))


CLEAN = {
    "rare counts": lambda rng, size: rng.poisson(0.1, size),
    "counts": lambda rng, size: rng.poisson(1, size),
    "lognormal": lambda rng, size: rng.lognormal(0, 1, size),
    "left tail": lambda rng, size: -rng.lognormal(0, 1, size),
    "mostly zero": lambda rng, size: rng.lognormal(0, 1, size) * (rng.random(size) < 0.1),
    "distant group": lambda rng, size: rng.normal(size=size) + 30 * (np.arange(size[0])[:, None] < 160),
}


@pytest.mark.parametrize("name", CLEAN)
def test_clean_tables_have_next_to_no_flags_until_a_row_is_spoilt(name):
    points = CLEAN[name](np.random.default_rng(5), (2000, 4)).astype(float)
    assert Outliers().fit(points).flagged_.sum() <= 1
    points[-1, 0] = 100 * points[np.abs(points[:, 0]).argmax(), 0]
    model = Outliers().fit(points)
    assert model.flagged_[-1]
    assert model.explain(points, [-1])[0].implied == (name == "distant group")


def test_a_small_distant_group_is_flagged():
    points = np.random.default_rng(6).normal(size=(2000, 4)) + 10 * (np.arange(2000)[:, None] < 60)
    assert np.flatnonzero(Outliers().fit(points).flagged_).tolist() == list(range(60))


@pytest.mark.parametrize("method", [ClusterDistance, KNNDistance])
@pytest.mark.parametrize("rate", [0.02, 0.1, 1])
def test_counts_are_not_far_from_each_other(method, rate):
    points = np.random.default_rng(7).poisson(rate, (2000, 4))
    points[0, 0] = 40
    flagged = method().fit(points).flagged_
    assert flagged[0]
    assert flagged.sum() <= 2


def test_few_houses_are_flagged(data):
    assert find_unusual(assay.profile(data / "tables" / "AmesHousing.txt")).flagged.mean() < 0.015


@pytest.mark.parametrize("method", [Outliers, LOF, KNNDistance, ClusterDistance, ZScore, IQR])
def test_change_in_a_constant_column_is_flagged(method):
    points = np.column_stack([np.random.default_rng(8).normal(size=(300, 2)), np.full(300, 0.1)])
    assert method().fit(points).predict([[0, 0, 0.1], [0, 0, 0.2]]).tolist() == [1, -1]


def test_a_share_is_flagged_through_ties_or_the_answer_says_why_not(cli, file):
    assert ZScore(contamination=0.02).fit([[0]] * 95 + [[1]] * 5).flagged_.sum() == 5
    options = "--method", "zscore", "--contamination", 0.02
    assert "equal scores go together" in cli("outliers", file("x\n" + "1\n2\n3\n" * 20), *options).out
    assert "have the same score" in cli("outliers", file("x\n" + "1.5\n2.5\n" * 30), *options).out


@pytest.mark.parametrize(("value", "shown"), [(100 / 3, "33.33"), (1234.56, "1234.56")])
def test_only_a_long_value_is_rounded(value, shown):
    model = Outliers().fit(np.random.default_rng(9).normal(size=(100, 2)))
    assert model.explain([[0, value]])[0].value == shown


def test_a_large_table_is_scored_as_by_the_estimator_on_any_threads():
    points = np.random.default_rng(10).normal(size=(60_000, 12))
    points[[7, 59_000]] += 5
    found = find_unusual(assay.profile(points, n_jobs=2), most=1)
    assert (np.flatnonzero(found.flagged).tolist(), len(found.reasons)) == ([7, 59_000], 1)
    np.testing.assert_array_equal(found.scores, Outliers(n_jobs=1).fit(points).scores_)


def test_the_default_command_does_not_load_scikit_learn():
    code = "import sys, assay.discover.unusual, assay.discover.segments; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_trees_equal_their_definition():
    rng = np.random.default_rng(11)
    values = np.array([rng.integers(0, 30, 900), rng.integers(0, 6, 900)], float)
    goal = 3.0 * (values[0] > 11) + values[1] % 2 + rng.normal(0, 0.3, 900)
    grid = Grid.of(values, np.array([True, False]))
    among = Candidates(grid(values, [0, 1]), np.arange(2), grid.widths, grid.ordered)
    tree, reached = Tree.grow(among, np.arange(900), goal.take, Limits(2, 20, 0.0))
    errors = [
        sum(goal[side].var() * side.sum() for side in (values[0] <= cut, values[0] > cut))
        for cut in range(29)
    ]
    assert reached[1].tolist() == np.flatnonzero(values[0] <= np.argmin(errors)).tolist()
    assert set(values[1, reached[3]]) == {0, 2, 4}

    def slow_end(codes, node=0):
        side = STAY if tree.columns[node] < 0 else tree.sides[tree.starts[node] + codes[tree.columns[node]]]
        return node if side == STAY else slow_end(codes, tree.children[node] + (side != LEFT))

    values[0, :9], values[1, 5:20] = np.nan, -1
    assert tree(grid(values, [0, 1])).tolist() == [slow_end(codes) for codes in grid(values, [0, 1]).T]


def test_a_cell_just_inside_the_cut_off_ranks_first_unflagged():
    rng = np.random.default_rng(12)
    x, errors = rng.uniform(0, 100, 3000), rng.normal(size=3000)
    x[0], errors[0] = 50, 7.6
    model = Outliers().fit(np.column_stack([x, x + errors]))
    assert (model.scores_.argmax(), model.flagged_.any()) == (0, False)
