"""Segments follow real gaps: none in one cloud however it is measured, and borders in the gaps."""

import numpy as np
import polars as pl
import pytest

import assay
from assay.cluster import adjusted_rand
from assay.discover.methods import Request
from assay.discover.segments import find_segments


def segments(table, seed=0, alpha=0.05):
    return find_segments(assay.profile(table), Request(seed=seed), alpha=alpha)


def worded(codes, words=("no", "yes")):
    return pl.DataFrame({f"q{at}": np.array(words)[column] for at, column in enumerate(codes.T.astype(int))})


READINGS = {
    "yes or no": lambda z, rng: worded(z > 0),
    "uneven": lambda z, rng: 1 * (z > rng.normal(0, 0.5, z.shape[1])),
    "scale": lambda z, rng: np.digitize(z, [-0.5, -0.15, 0.15, 0.5]),
    "worded scale": lambda z, rng: worded(np.digitize(z, [-0.5, 0.5]), ("never", "at times", "often")),
    "counts": lambda z, rng: rng.poisson(np.exp(z)),
    "marks": lambda z, rng: rng.binomial(20, 1 / (1 + np.exp(-3 * z))),
    "capped": lambda z, rng: z.clip(-0.7, 0.7),
    "mixed": lambda z, rng: worded(z[:, 1:] > 0).with_columns(x=z[:, 0]),
}


@pytest.mark.parametrize("name", READINGS)
@pytest.mark.parametrize(("rows", "columns", "noise"), [(1000, 8, 0.5), (4000, 5, 0.25)])
def test_columns_that_follow_one_trait_give_no_segments(name, rows, columns, noise):
    rng = np.random.default_rng(0)
    trait = rng.normal(size=(rows, 1)) + noise * rng.normal(size=(rows, columns))
    assert not segments(READINGS[name](trait, rng)).segments


PLANTED = {
    "yes or no": lambda group, rng: worded(group ^ (rng.random((len(group), 8)) < 0.1)),
    "scale": lambda group, rng: np.round(rng.normal(1.7 + 2.6 * group, 0.7, (len(group), 6))).clip(1, 5),
    "counts": lambda group, rng: rng.poisson(1 + 9 * group, (len(group), 5)),
    "mixed": lambda group, rng: worded(group ^ (rng.random((len(group), 3)) < 0.1)).with_columns(
        x=rng.normal(5 * group[:, 0]), y=rng.normal(4 * group[:, 0]), z=rng.normal(size=len(group))
    ),
}


@pytest.mark.parametrize("name", PLANTED)
def test_planted_groups_are_recovered_at_a_small_alpha(name):
    rng = np.random.default_rng(1)
    group = rng.integers(0, 2, (600, 1))
    found = segments(PLANTED[name](group, rng), alpha=0.01)
    assert adjusted_rand(group[:, 0], found.numbers) > 0.95
    assert found.selection.p_value <= 0.01


@pytest.mark.parametrize("seed", range(3))
def test_telco_is_parted_at_its_gap_and_says_why_not_at_the_peak(data, seed):
    table = assay.read(data / "tables" / "telco-churn.csv")
    found = segments(table, seed, alpha=0.01)
    assert ((found.numbers == 2) == (table["InternetService"] == "No").to_numpy()).all()
    assert "peaks at k = 3" in found.overview


def test_the_border_of_a_wide_and_a_tight_group_lies_in_the_gap():
    rng, group = np.random.default_rng(2), np.arange(3000) < 1000
    along = np.where(group, rng.normal(0, 0.2, 3000), rng.uniform(2, 8, 3000))
    found = segments(along[:, None] + rng.normal(0, 0.1, (3000, 4)))
    assert adjusted_rand(group, found.numbers) == 1


def test_a_large_table_is_described_by_exact_counts():
    rng, group = np.random.default_rng(3), np.arange(70_000) % 7 == 0
    table = pl.DataFrame(rng.normal(6 * group[:, None], 1, (70_000, 4)))
    small = segments(table).segments[1]
    assert (small.size, table.filter(small.rule.to_polars()).height) == (10_000, small.selected)


@pytest.mark.parametrize("noise", [0.005, 0.05])
def test_two_crescents_are_segments_and_one_arc_is_not(noise):
    rng, group = np.random.default_rng(4), np.arange(600) % 2
    turn, blur = rng.uniform(0, np.pi, 600), rng.normal(0, noise, (600, 2))
    arc = np.column_stack([np.cos(turn), np.sin(turn)])
    assert adjusted_rand(group, segments(np.where(group[:, None], [1, 0.5] - arc, arc) + blur).numbers) > 0.97
    assert segments(arc + blur).selection.method != "dbscan"


@pytest.mark.parametrize(("rows", "columns"), [(100, 3), (400, 2), (1500, 40), (20_000, 5)])
def test_unrelated_columns_with_gaps_of_their_own_give_no_segments(rows, columns):
    rng = np.random.default_rng(5)
    points = rng.normal(size=(rows, columns)) + 8 * (rng.random((rows, columns)) < 0.4)
    assert not segments(points, alpha=0.01).segments


def test_the_order_of_rows_changes_nothing():
    rng = np.random.default_rng(6)
    table = PLANTED["mixed"](rng.integers(0, 2, (600, 1)), rng)
    forward, backward = segments(table), segments(table.reverse())
    assert forward.selection.p_value == backward.selection.p_value
    assert forward.numbers.tolist() == backward.numbers[::-1].tolist()
