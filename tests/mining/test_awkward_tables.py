"""Strange tables give a sound result or one clear message."""

import json
import re
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest

import assay


def awkward_column(rng, rows):
    makers = [
        lambda: [None] * rows,
        lambda: [0.1] * rows,
        lambda: rng.normal(size=rows) * 1e307,
        lambda: rng.normal(size=rows) * 1e-310,
        lambda: 1e15 + rng.integers(0, 9, rows) / 8,
        lambda: rng.choice([np.inf, -np.inf, np.nan, 1.5, 2.5], rows),
        lambda: rng.integers(-(2**62), 2**62, rows),
        lambda: rng.choice(["<b>", "'", '"', "\x1b[31m", "שלום", "{columns}", "x" * 3000], rows),
        lambda: rng.random(rows) < 0.5,
        lambda: rng.integers(0, 7, rows),
        lambda: np.arange(rows) % 2 * 10 + rng.normal(size=rows),
        lambda: np.where(np.arange(rows) % 2, "odd", "even"),
        lambda: [datetime(1, 1, 1) + timedelta(days=float(days)) for days in rng.random(rows) * 3_650_000],
        lambda: ["only", *[None] * (rows - 1)],
    ]
    return makers[rng.integers(len(makers))]()


@pytest.mark.parametrize("seed", range(80))
def test_awkward_tables(seed):
    rng = np.random.default_rng(seed)
    rows = int(rng.choice([1, 2, 12, 300]))
    names = rng.permutation(["a", "*", "^a$", "count", "len", "عمود", "n" * 500, 'q"t', "{columns}"])[
        : rng.integers(1, 7)
    ].tolist()
    frame = pl.DataFrame({name: awkward_column(rng, rows) for name in names})
    profile = assay.profile(frame)
    assert json.loads(json.dumps(profile.to_dict(), allow_nan=False))["rows"] == rows
    assert len(profile.to_polars()) == len(names)
    for target in (None, profile.columns[0].column.name):
        try:
            result = assay.mine(frame, target)
        except assay.AssayError as error:
            assert re.search("too few rows|the target", str(error))
            continue
        assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["target"] == target
        assert not re.search(r"\b(nan|inf)\b", result.to_html())
        assert "\x1b" not in repr(result) + repr(profile)
