"""What the networks make of their input. None of it needs PyTorch."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.datasets import load_digits

import assay
from assay.deep import CNNClassifier, RNNClassifier
from assay.deep.cells import separator_of
from assay.deep.schedule import History, Settings
from tests.deep import tasks

EVENTS = [["add to cart", "pay"], ["view"], ["view", "add to cart", "view", "pay"]]
SERIES = [[0.5, -1.25, 3.0], [2.5], [1.5, 0.25]]
DIGITS = load_digits().data[:300]


def steps_of(X, model=None, *, fitted=False):
    """Each row's steps, as (items, values)."""
    model = model or RNNClassifier()
    steps = model._inputs(X, fitted=fitted)
    names = [item for code in model.codes_ for item in code.items]
    numbers, items, places, lengths = steps.arrays(np.arange(len(steps)))
    return [
        [
            (
                sorted(names[item] for item in items[places == row * steps.longest + at]),
                *numbers[row, at].round(4),
            )
            for at in range(length)
        ]
        for row, length in enumerate(lengths)
    ]


def padded(rows, gap):
    return [row + [gap] * (max(map(len, rows)) - len(row)) for row in rows]


def joined(rows, separator):
    return [separator.join(map(str, row)) for row in rows]


FORMS = {
    "arrays": lambda rows: [np.array(row) for row in rows],
    "pandas series": pd.Series,
    "pandas table": lambda rows: pd.DataFrame({"path": [np.array(row) for row in rows]}),
    "polars series": pl.Series,
    "polars table": lambda rows: pl.DataFrame({"path": rows}),
    "arrows": lambda rows: joined(rows, " -> "),
    "commas": lambda rows: pl.DataFrame({"path": joined(rows, ",")}),
    "bars": lambda rows: pd.Series(joined(rows, "|")),
    "printed lists": lambda rows: pl.DataFrame({"path": list(map(str, rows))}),
    "columns": lambda rows: pl.DataFrame(padded(rows, None), orient="row"),
    "padded array": lambda rows: np.array(padded(rows, None), object),
}


@pytest.mark.parametrize("rows", [EVENTS, SERIES], ids=["events", "series"])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_steps_first_or_later(form, rows):
    model = RNNClassifier()
    expected = steps_of(rows, model)
    assert list(map(len, expected)) == list(map(len, rows))
    assert steps_of(FORMS[form](rows)) == expected
    assert steps_of(FORMS[form](rows), model, fitted=True) == expected


def test_an_event_may_hold_several_items():
    baskets = [[["a", "b"], ["c"]], [["c"], ["b", "a"], "a"]]
    expected = [[(["a", "b"],), (["c"],)], [(["c"],), (["a", "b"],), (["a"],)]]
    assert steps_of(baskets) == steps_of(assay.read_sequences(baskets)) == expected
    assert steps_of(pl.DataFrame({"visits": assay.read_sequences(baskets).to_lists()})) == expected


def test_channels_come_as_an_axis_or_as_columns():
    values = np.random.default_rng(0).normal(size=(4, 5, 2))
    cells = pl.DataFrame({"x": values[..., 0].tolist(), "y": values[..., 1].tolist()})
    wide = pl.DataFrame(
        {f"{name}{at}": values[:, at, axis] for at in range(5) for axis, name in enumerate("xy")}
    )
    assert steps_of(values) == steps_of(values.tolist()) == steps_of(cells) == steps_of(wide)


def test_lists_of_whole_readings_are_channels_as_an_array_is():
    values = np.random.default_rng(0).integers(0, 90, (6, 5, 3)) + np.array([0, 500, 1000])
    assert steps_of(values.tolist()) == steps_of(values)
    assert steps_of([[{1, 2}, {2, 1}]]) == [[(["1", "2"],)] * 2]


def test_a_step_or_a_series_of_several_channels_may_be_missing():
    model, one, other = RNNClassifier(), [0.5, 1.5], [2.5, 0.25]
    expected = steps_of([[one, [np.nan, np.nan], other], [other, one]])
    assert steps_of([[one, None, other], [other, one]], model) == expected
    empty = steps_of([[], [one]], model, fitted=True)[:1]
    for row in ([], None, [None], np.zeros((0, 2))):
        assert steps_of([row], model, fitted=True) == empty


def test_pandas_gaps_are_empty_sequences():
    expected = steps_of([[], *EVENTS])
    assert steps_of(pd.Series([pd.NA, *EVENTS])) == expected
    assert steps_of(pd.Series([pd.NA, *joined(EVENTS, ">")], dtype="string")) == expected


@pytest.mark.parametrize("form", [list, np.array])
def test_long_ids_stay_apart(form):
    ids = [2**60 + 1, 2**60 + 2]
    first = steps_of([form(ids), form(ids[::-1])])[0]
    assert [step[0] for step in first] == [[str(one)] for one in ids]


def test_whole_numbers_are_events_too_unless_they_move_smoothly():
    random = np.random.default_rng(0)
    codes, walks = random.integers(0, 200, (50, 30)), random.integers(-5, 6, (50, 200)).cumsum(axis=1)
    assert steps_of(codes.tolist())[0][0][0] == [str(codes[0, 0])]
    assert steps_of(walks.tolist())[0][0][0] == []


def test_a_later_cell_of_one_event_is_not_split_anew():
    model = RNNClassifier()
    steps_of(pl.DataFrame({"path": joined(EVENTS, ">")}), model)
    later = pl.DataFrame({"other": [1, 2, 3], "PATH": ["add to cart", None, "new>pay"]})
    assert steps_of(later, model, fitted=True) == [[(["add to cart"],)], [([],)], [([],), (["pay"],)]]


@pytest.mark.parametrize(
    ("cells", "separator"),
    [
        (["1,5;2,5", "3,5;1"], ";"),
        (["log-in buy", "log-in out"], " "),
        (["A-B", "B-A-C"], "-"),
        (["ACGT"], None),
    ],
)
def test_separators(cells, separator):
    assert separator_of(pl.Series(cells)) == separator


def test_labels_and_codes_are_not_taken_for_sequences():
    random = np.random.default_rng(0)
    table = pl.DataFrame(
        {
            "sample": [f"{'ABC'[at % 3]}-DONOR-{at % 40}" for at in range(300)],
            "user": [f"user{at:05}" for at in range(300)],
            "page": random.choice([f"/shop/{name}" for name in tasks.FILLERS], 300),
            "plan": random.choice(["pay as you go monthly", "two years paid in advance"], 300),
            "event": random.choice([name * 6 for name in "abcdefghijklmnop"], 300),
        }
    )
    bases = random.choice(list("ACGT"), (300, 20))
    assert RNNClassifier().reads(table) == []
    assert RNNClassifier().reads(table.with_columns(dna=pl.Series(joined(bases, "")))) == ["dna"]
    across = pl.DataFrame(bases, [f"base_{at}" for at in range(20)])
    assert RNNClassifier().reads(table.hstack(across)) == across.columns


def test_batches_hold_each_row_once():
    steps = RNNClassifier()._inputs(tasks.generated(tasks.before, 700)[0], fitted=False)
    rows = np.random.default_rng(0).permutation(700)[:650]
    assert sorted(np.concatenate(steps.batches(rows, 32))) == sorted(rows)


def shape_of(X, **parameters):
    return CNNClassifier(**parameters)._inputs(X, fitted=False).values.shape[1:]


@pytest.mark.parametrize(
    ("given", "taken"),
    [
        ((8, 8), (1, 8, 8)),
        ((12, 20), (1, 12, 20)),
        ((100, 3), (3, 100)),
        ((6, 100), (6, 100)),
        ((9, 9, 3), (3, 9, 9)),
        ((1, 9, 9), (1, 9, 9)),
        ((64,), (1, 64)),
    ],
)
def test_axes(given, taken):
    assert shape_of(np.random.default_rng(0).normal(size=(20, *given))) == taken


def test_flat_rows_fold_only_if_they_are_images():
    random = np.random.default_rng(0)
    waves = np.sin(np.arange(64) * np.pi / 4 + random.uniform(0, 7, (300, 1))) + random.normal(size=(300, 64))
    assert shape_of(DIGITS) == shape_of(DIGITS[:40]) == (1, 8, 8)
    assert shape_of(DIGITS.reshape(-1, 8, 8)[:, :, 1:7].reshape(-1, 48)) == (1, 8, 6)
    assert shape_of(waves) == shape_of(waves.cumsum(axis=1)) == shape_of(DIGITS, input_shape=64) == (1, 64)
    assert shape_of(waves, input_shape="4x4x4", channels="first") == (4, 4, 4)


def test_none_is_a_gap_in_a_signal():
    given, expected = (
        CNNClassifier()._inputs([[1, gap, 3], [4, 5, 6]], fitted=False).values for gap in (None, np.nan)
    )
    assert (given == expected).all()


def test_large_images_are_predicted_a_few_at_a_time():
    assert CNNClassifier()._inputs(np.zeros((2, 224, 224, 3)), fitted=False).at_once == 3


def test_the_models_of_tables_point_to_the_networks():
    with pytest.raises(assay.AssayError, match=r"assay\.deep\.CNNClassifier"):
        assay.predict.model("cnn")


def test_an_image_is_the_same_in_every_form():
    model = CNNClassifier()
    expected = model._inputs(DIGITS.reshape(-1, 8, 8), fitted=False).values
    flat = pl.DataFrame(DIGITS, [f"pixel{at}" for at in range(64)])
    named = load_digits(as_frame=True).data[:300]
    text = pl.DataFrame({"pixels": joined(DIGITS.tolist(), " ")})
    for X in (DIGITS, DIGITS.tolist(), DIGITS.reshape(-1, 8, 8, 1), flat[sorted(flat.columns)], named, text):
        assert np.allclose(CNNClassifier()._inputs(X, fitted=False).values, expected)
        assert np.allclose(model._inputs(X, fitted=True).values, expected)


@pytest.mark.parametrize(
    ("model", "X", "words"),
    [
        (CNNClassifier(input_shape=(5, 5)), DIGITS, "does not fit rows of 64"),
        (CNNClassifier(), pl.DataFrame({"a": [1, 2], "town": ["Ely", "Rye"]}), '"town" holds "Ely"'),
        (CNNClassifier(), pl.DataFrame({"wave": SERIES}), "needs one length"),
        (CNNClassifier(), SERIES, "needs one length"),
        (CNNClassifier(), np.zeros((2, 2, 2, 2, 2)), "2 to 4 axes"),
        (RNNClassifier(), [1, 2, 3], "expected a list of steps"),
        (RNNClassifier(), ["1.5 2.5 3.5", "0.5 #REF! 1.5"], 'hold "#REF!"'),
        (RNNClassifier(), [], "no sequences"),
        (RNNClassifier(), [np.zeros((3, 2)), np.zeros((3, 4))], "number of channels"),
        (RNNClassifier(), [np.zeros(65_536)], "limit of 65,535"),
        (CNNClassifier(), [np.ones((8, 8)), np.ones((8, 9))], "from 8 x 8 to 8 x 9"),
    ],
)
def test_bad_input_is_named(model, X, words):
    with pytest.raises(assay.AssayError, match=words):
        model._inputs(X, fitted=False)


def passes(losses):
    """The passes that are run, and the one that is kept, if each is 50 steps and guessing loses 1."""
    settings, history = Settings(0.1, 0, 0, 32, len(losses), 3, 0.001, 1.0, "cpu", None), History()
    while not history.finished(settings):
        done = len(history.steps)
        history.record(losses[done], losses[done], 50 * (done + 1), settings)
    return len(history.steps), history.best


def test_training_stops_on_a_rise_but_waits_on_the_first_plateau():
    assert passes([0.6, 0.3, 0.4, 0.35, 0.5, 0.1]) == (5, 2)
    assert passes([1.0] * 8 + [0.5, 0.2]) == (10, 10)
    assert passes([1.0] * 50) == (17, 1)
    assert passes([0.5, 0.1, 0.0001, 0.00001]) == (3, 3)
