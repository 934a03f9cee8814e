import numpy as np
import pytest

import assay

rng = np.random.default_rng(0)
Y = rng.random(1000) < 0.3
NOISE = rng.normal(size=1000)
AMOUNT = rng.lognormal(3, 1, 1000)


def reasons(table, **options):
    return {aside.column: aside.reason for aside in assay.mine(table, "y", **options).set_aside}


@pytest.mark.parametrize(
    ("target", "column"),
    [
        (Y, np.where(Y, "gone", "here")),
        (Y, np.where(Y ^ (rng.random(1000) < 0.005), "gone", "here")),
        (Y, np.where(Y, rng.choice(["left", "moved"], 1000), rng.choice(["new", "old"], 1000))),
        (Y, np.where(Y, AMOUNT, 0)),
        (Y, np.where(Y & (rng.random(1000) < 0.4), NOISE, np.nan)),
        (Y, np.where(~Y & (rng.random(1000) < 0.2), NOISE, np.nan)),
        (Y, [f"T{row}" if hit else None for row, hit in enumerate(Y)]),
        (AMOUNT, np.log(AMOUNT).round(2)),
        (AMOUNT, np.select([AMOUNT < 10, AMOUNT < 50], ["a", "b"], "c")),
        (AMOUNT * Y, np.where(Y, NOISE, np.nan)),
        (Y, np.where(rng.random(1000) < 0.4, Y, np.nan)),
        (Y, np.where(Y & (rng.random(1000) < 0.9), np.nan, NOISE)),
        (Y, np.where(Y & (rng.random(1000) < 0.9), AMOUNT, 0)),
        (AMOUNT * (NOISE > 1.2), (NOISE > 1.2).astype(int)),
        (AMOUNT, np.where(np.arange(1000) < 2, "c", np.select([AMOUNT < 10, AMOUNT < 50], ["a", "b"], "c"))),
        (np.digitize(NOISE, [-1, 0.5]), NOISE),
    ],
)
def test_leaks(target, column):
    assert reasons({"y": target, "x": column}) == {"x": "leak"}


@pytest.mark.parametrize(
    ("target", "column"),
    [
        (Y, np.where(Y ^ (rng.random(1000) < 0.05), "a", "b")),
        (Y, Y * 3 + NOISE),
        (Y, np.where(rng.random(1000) < np.where(Y, 0.7, 0.2), np.nan, NOISE)),
        (Y, rng.integers(0, 240, 1000).astype(str).astype(object) + "x"),
        (AMOUNT, np.log(AMOUNT) + NOISE / 4),
        (Y[:12], np.sort(NOISE[:12])[Y[:12].argsort().argsort()]),
    ],
)
def test_strength_or_luck_is_no_leak(target, column):
    assert reasons({"y": target, "x": list(column)}) == {}


def test_leaks_of_one_class_among_several():
    y = rng.choice(["active", "churned", "paused"], 1000)
    table = {
        "y": y,
        "is_churned": y == "churned",
        "bill": np.where(y == "paused", np.nan, AMOUNT),
        "feathers": y == "active",
    }
    assert reasons(table) == {"is_churned": "leak", "bill": "leak"}


def test_each_reason_and_the_users_last_word():
    table = {
        "y": Y,
        "row": np.arange(1000),
        "same": np.ones(1000),
        "empty": [None] * 1000,
        "x": NOISE,
        "twice": 2 * NOISE,
        "z": AMOUNT,
        "note": [f"call number {row} went well enough" for row in range(1000)],
        "gone": Y.astype(int),
    }
    usual = {"row": "identifier", "same": "constant", "empty": "constant", "note": "text"}
    assert reasons(table) == usual | {"twice": "redundant", "gone": "leak"}
    assert reasons(table, keep=["twice", "gone"], ignore="z") == usual | {"x": "redundant", "z": "ignored"}
    assert "row" in {
        column.name
        for column in assay.mine(table, "y", keep="row").profile.matrix.columns
        if column.continuous
    }
    assert reasons(table, ignore="x") == usual | {"x": "ignored", "gone": "leak"}
