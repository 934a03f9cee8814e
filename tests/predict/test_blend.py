import numpy as np
import polars as pl
import pytest
from sklearn.utils.estimator_checks import check_estimator

from assay.distance.encoding import learn
from assay.predict import Blend
from assay.predict.blend.ensembles import Trees, _Grower
from assay.predict.blend.grid import Grid
from assay.predict.blend.growth import Limits


def plain_predictions(codes, nominal, sums, rows, limits, depth=0):
    """Each row's leaf value, by trying every split of every node."""

    def worth(part):
        return np.square(sums[part, 1:].sum(axis=0)).sum() / (sums[part, 0].sum() + limits.ridge)

    best, sides = limits.gain, None
    for cells, is_nominal in zip(codes, nominal, strict=True) if depth < limits.depth else ():
        for cut in np.unique(cells[rows]):
            right = cells[rows] == cut if is_nominal else cells[rows] > cut
            parts = rows[~right], rows[right]
            gain = worth(parts[0]) + worth(parts[1]) - worth(rows)
            if min(sums[part, 0].sum() for part in parts) >= limits.weight and gain > best:
                best, sides = gain, parts
    if sides is None:
        return dict.fromkeys(rows, sums[rows, 1:].sum(axis=0) / (sums[rows, 0].sum() + limits.ridge))
    left, right = (plain_predictions(codes, nominal, sums, side, limits, depth + 1) for side in sides)
    return left | right


@pytest.mark.parametrize("seed", range(12))
def test_a_tree_equals_its_plain_twin(seed):
    rng, outputs = np.random.default_rng(seed), 1 + seed % 3
    codes, nominal = (rng.integers(0, 7, (4, 80)) * 9).astype(np.uint8), np.array([True, False] * 2)
    sums, limits = np.c_[rng.uniform(0.5, 2, 80), rng.normal(size=(80, outputs))], Limits(4, 4, 3.0, 0.5, 0.1)
    tree = _Grower(codes, nominal, outputs, rng).tree(sums, np.arange(80), limits, 1.0)
    expected = plain_predictions(codes, nominal, sums, np.arange(80), limits)
    found = Trees.of(np.zeros(outputs), [tree]).predict(codes, nominal)
    assert found == pytest.approx(np.array([expected[row] for row in range(80)]), abs=1e-6)


def test_a_gap_that_training_never_had_is_not_taken_for_the_lowest_value():
    matrix = learn(pl.DataFrame({"x": [1.0, 2, 3], "gappy": [1.0, None, 3], "c": ["a", "b", "b"]}))
    later = type(matrix)(matrix.columns, np.full((3, 1), np.nan))
    grid = Grid.of(matrix)
    assert grid.codes(later)[:, 0].tolist() == grid.codes(matrix)[:, 1].tolist()


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_contract(task):
    outcomes = check_estimator(Blend(task=task, n_jobs=1), on_fail=None, on_skip=None)
    assert [(one["check_name"], one["exception"]) for one in outcomes if one["status"] == "failed"] == []


def test_the_mix_follows_the_data_and_ignores_threads():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 6))
    assert Blend().fit(X, X.sum(axis=1)).mix_[0] >= 0.9
    crossed = (X[:, 0] > 0) ^ (X[:, 1] > 0)
    one, two = (Blend(n_jobs=jobs).fit(X[:500], crossed[:500]) for jobs in (1, 2))
    assert one.score(X[500:], crossed[500:]) > 0.93
    assert (one.predict_proba(X) == two.predict_proba(X)).all()


def test_held_out_answers_are_at_chance_on_noise():
    rng, scores = np.random.default_rng(0), []
    for _ in range(12):
        y = rng.permutation(100) % 2
        folds, answers = Blend().cross_fit(rng.normal(size=(100, 10)), y)
        scores.append(np.mean(answers.argmax(axis=1) == y[np.concatenate([fold.test for fold in folds])]))
    assert np.mean(scores) < 0.55
