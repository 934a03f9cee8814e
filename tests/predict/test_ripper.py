import duckdb
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.utils.estimator_checks import check_estimator

import assay
from assay.distance.encoding import learn
from assay.measures import exception_bits, foil_gain
from assay.predict import Ripper
from assay.predict.ripper import scan
from assay.predict.ripper.cover import Cover
from assay.predict.ripper.grid import Grid
from assay.predict.ripper.grid import Test as Check


def mixed(rows, seed=0, digits=0):
    random = np.random.default_rng(seed)
    table = pl.DataFrame(
        {
            "age": random.uniform(18, 80, rows).round(digits),
            "it's": random.choice(["red", "green", "o'clock", "blue"], rows),
            "member": random.random(rows) < 0.5,
        }
    )
    return table.select(pl.when(pl.Series(random.random(rows) > 0.1)).then(name) for name in table.columns)


def plainly_passing(values, operator, value):
    known = ~np.isnan(values)
    return [values <= value, values > value, values == value, known & (values != value), ~known, known][
        operator
    ]


def gain_of(passing, signed):
    sides = [part[part * sign > 0].sum() * sign for part in (signed, signed[passing]) for sign in (1, -1)]
    return foil_gain(*sides) if sides[2] >= 2 else 0


def test_the_estimator_contract():
    check_estimator(Ripper(n_init=1), on_skip=None)


@given(st.integers(0, 1000))
def test_the_best_test_is_the_best_of_all(seed):
    random, matrix = np.random.default_rng(seed), learn(mixed(60, seed))
    signed = random.choice([-1.0, 1.0], 60) * random.uniform(0.5, 2, 60)
    rows = np.flatnonzero(random.random(60) < 0.7).astype(np.int32)
    grid, values = Grid.of(matrix, np.abs(signed)), matrix.values[:, rows]
    every = [
        gain_of(plainly_passing(values[column], operator, value), signed[rows])
        for column, operators in enumerate([(0, 1, 4, 5), (2, 3, 4, 5), (2, 4, 5)])
        for operator in operators
        for value in np.unique(values[column][~np.isnan(values[column])])
    ]
    test = grid.best_test(rows, signed, 2.0)
    passing = plainly_passing(values[test.column], *test[1:])
    assert gain_of(passing, signed[rows]) == pytest.approx(max(every))
    assert (grid.meeting((test,), rows) == rows[passing]).all()


def test_a_split_keeps_the_classes_in_proportion_and_skips_covered_rows():
    rows, signed = np.arange(120, dtype=np.int32), np.where(np.arange(120) % 10, -1.0, 1.0)
    growing, pruning = scan.deal(rows, signed, (rows >= 90).astype(np.int32), 7)
    assert sorted([*growing, *pruning]) == list(range(90))
    assert (len(pruning), (signed[pruning] > 0).sum()) == (30, 3)


def test_the_description_length_follows_additions_and_removals():
    matrix, signed = learn(mixed(200)), np.random.default_rng(0).normal(size=200)
    cover = Cover(Grid.of(matrix, np.abs(signed)), np.arange(200, dtype=np.int32), signed, 0.4)
    for test in (Check(0, scan.OVER, 60.0), Check(2, scan.IS, 1.0), Check(1, scan.IS, 0.0)):
        cover.add(cover.draft((test,)))
    cover.remove(1)
    covered, weights = (matrix.values[0] > 60) | (matrix.values[1] == 0), np.abs(signed)
    parts = (covered, ~covered, covered & (signed < 0), ~covered & (signed > 0))
    exceptions = exception_bits(*(weights[part].sum() for part in parts), 0.4)
    assert cover.bits == pytest.approx(exceptions + sum(draft.bits for draft in cover.drafts))


@pytest.fixture(scope="module")
def planted():
    table = mixed(5000, digits=6)
    rules = pl.when((pl.col("age") > 70) & pl.col("member")).then(pl.lit("gold"))
    rules = rules.when(pl.col("it's").is_null()).then(pl.lit("unknown"))
    rules = rules.when((pl.col("it's") != "o'clock") & (pl.col("age") <= 40)).then(pl.lit("silver"))
    target = table.select(tier=rules.otherwise(pl.lit("plain"))).to_series()
    return table, target, Ripper(n_init=3).fit(table, target)


def test_planted_rules_are_found_exactly_rarest_class_first(planted):
    table, target, model = planted
    assert model.score(table, target) == 1
    assert [one.prediction for one in model.rules_] == ["gold", "unknown", "silver", "plain"]
    assert [sorted(map(str, one.rule)) for one in model.rules_] == [
        ["age is over 70", "member is true"],
        ["it's is missing"],
        ["age is at most 40", "it's is not o'clock"],
        [],
    ]


def test_the_printed_rules_are_the_model_in_sql_and_once_stored(planted, tmp_path):
    assay.save(planted[2], tmp_path / "model.assay")
    model, later = (
        assay.load(tmp_path / "model.assay"),
        mixed(300, 1).with_columns(pl.col("it's").replace("red", "new")),
    )
    later.write_parquet(tmp_path / "later.parquet")
    cases = " ".join(f"WHEN {one.rule.to_sql()} THEN '{one.prediction}'" for one in model.rules_)
    found = duckdb.sql(f"SELECT CASE {cases} END FROM '{tmp_path / 'later.parquet'}'").fetchall()
    assert model.predict(later).tolist() == [row[0] for row in found]


def test_noise_gets_no_rule_however_heavy_its_weights():
    table, target = mixed(2000, digits=3), np.random.default_rng(1).random(2000) < 0.3
    model = Ripper(n_init=3).fit(table, target, np.full(2000, 1000))
    assert len(model.rules_) == 1 and model.rules_.decisions[0].rows == pytest.approx(2000)
    assert model.predict_proba(table[:1])[0, 1] == pytest.approx(target.mean(), abs=0.001)


def test_groups_of_many_levels_are_found_only_where_they_tell_something():
    random = np.random.default_rng(0)
    codes, size = random.integers(1500, size=12_000), random.normal(size=12_000)
    table = pl.DataFrame({"zip": [f"z{code}" if code else None for code in codes], "size": size})
    target = (codes % 3 == 1) & (size > -1.5)
    model = Ripper().fit(table[:9000], target[:9000])
    assert model.score(table[9000:], target[9000:]) > 0.97
    fired = model.rules_.fired(learn(table[:9000]))
    assert np.bincount(fired).tolist() == [one.rows for one in model.rules_]
    assert len(Ripper().fit(table, random.permutation(target)).rules_) == 1


def test_e24_adjacent_values_are_told_apart():
    for low, high in ((1.0000001, 1.0000002), (1.0, np.nextafter(1.0, 2))):
        X, y = np.repeat([[low], [high]], 20, axis=0), np.repeat(["a", "b"], 20)
        model = Ripper(n_init=1).fit(X, y)
        assert model.score(X, y) == 1 and low <= model.rules_.decisions[0].rule.conditions[0].values[0] < high


def test_a_real_table_gets_few_and_accurate_rules(data):
    table = assay.read(data / "classify" / "kr-vs-kp.arff.gz").sample(fraction=1, shuffle=True, seed=0)
    model = Ripper().fit(table[:2400, :-1], table[:2400, -1])
    assert model.score(table[2400:, :-1], table[2400:, -1]) > 0.975 and len(model.rules_) <= 18
