from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest

from assay import AssayError
from assay.data.sequences import Sequences
from assay.patterns import TooManyPatternsError, sequences
from tests.patterns.plainly import as_dict, contains, frequent_sequences, occurrences, random_sequences

WINDOWS = [(None, None), (1, None), (2, None), (None, 2), (2, 3)]


def length(pattern):
    return sum(map(len, pattern))


def log_of(rows):
    return Sequences.from_log(*pl.DataFrame(rows, orient="row"))


@pytest.mark.parametrize(("gap", "span"), WINDOWS)
def test_brute_force_agrees(gap, span):
    for seed in range(24):
        lists, count = random_sequences(seed), 1 + seed % 3
        found = sequences(lists, min_count=count, max_gap=gap, max_span=span)
        assert as_dict(found) == frequent_sequences(lists, count, gap, span), seed


@pytest.mark.parametrize(("gap", "span"), WINDOWS)
def test_closed_patterns_have_no_longer_one_with_their_count(gap, span):
    for seed in range(16):
        lists, most = random_sequences(seed), 2 + seed % 5
        frequent = frequent_sequences(lists, 2, gap, span)
        wanted = {
            pattern: count
            for pattern, count in frequent.items()
            if length(pattern) <= most
            and not any(
                n == count and other != pattern and contains(other, pattern) for other, n in frequent.items()
            )
        }
        found = sequences(lists, min_count=2, max_gap=gap, max_span=span, kind="closed", max_length=most)
        assert as_dict(found) == wanted, seed


def test_top_is_the_most_frequent_of_the_lengths_asked_for():
    for seed in range(10):
        lists = random_sequences(seed)
        frequent = frequent_sequences(lists, 1)
        found = as_dict(sequences(lists, top=5, min_length=2, exclude=0))
        allowed = [
            n for pattern, n in frequent.items() if length(pattern) > 1 and not contains(pattern, [[0]])
        ]
        assert list(found.values()) == sorted(allowed, reverse=True)[:5]
        assert found.items() <= frequent.items()


def test_e12_a_later_match_counts_when_the_first_does_not():
    lists = [list("axab"), list("axb"), list("abab")]
    assert as_dict(sequences(lists, min_count=1))[("a",), ("b",)] == 3
    assert as_dict(sequences(lists, min_count=1, max_gap=1))[("a",), ("b",)] == 2


def test_gaps_in_a_log_with_numeric_times_are_in_its_units():
    for seed in range(1, 16, 2):
        lists = [[event for event in sequence if event] for sequence in random_sequences(seed)]
        random = np.random.default_rng(seed)
        times = [random.integers(1, 4, len(sequence)).cumsum().tolist() for sequence in lists]
        rows = [
            (n, times[n][at] / 10, item)
            for n, events in enumerate(lists)
            for at, event in enumerate(events)
            for item in event
        ]
        log = log_of([rows[place] for place in random.permutation(len(rows))])
        found = sequences(log, min_count=2, max_gap=0.3, max_span=0.5)
        assert as_dict(found) == frequent_sequences(lists, 2, 3, 5, times)


@pytest.mark.parametrize(
    ("gap", "count"), [("7d", 1), (timedelta(days=8), 2), ("2 weeks", 2), ("30m", 0), (1, 2)]
)
def test_gaps_between_dates_are_durations_or_events(gap, count):
    days = [("u", 1, "a"), ("u", 8, "b"), ("v", 1, "a"), ("v", 9, "b")]
    log = log_of([(user, datetime(2024, 1, day), item) for user, day, item in days])
    assert as_dict(sequences(log, min_count=1, max_gap=gap)).get((("a",), ("b",)), 0) == count


@pytest.mark.parametrize(("gap", "message"), [("7d", "no dates"), (-1, "0 or more"), ("5ms", "such as 30m")])
def test_a_bad_gap_gets_a_hint(gap, message):
    with pytest.raises(AssayError, match=message):
        sequences([["a", "b"]], min_count=1, max_gap=gap)


@pytest.mark.parametrize(("gap", "span"), WINDOWS)
def test_matches_are_real_and_as_many_as_the_count(gap, span):
    for seed in range(4):
        lists = random_sequences(seed)
        found = sequences(lists, top=25, max_gap=gap, max_span=span)
        real = [set(occurrences(sequence, gap, span)) for sequence in lists]
        for pattern, count in as_dict(found).items():
            matches = found.matches(pattern).rows()
            assert len(matches) == count
            assert all(
                (pattern, tuple(p - 1 for p in positions)) in real[number - 1]
                for number, positions in matches
            )


@pytest.mark.parametrize("options", [{}, {"kind": "closed"}, {"max_gap": 1}, {"min_length": 3}])
def test_rules_split_off_the_last_event(options):
    for seed in range(8):
        lists = random_sequences(seed)
        frequent, found = (
            frequent_sequences(lists, 2, options.get("max_gap")),
            sequences(lists, min_count=2, **options),
        )
        wanted = {
            (p[:-1], p[-1]): n for p, n in as_dict(found).items() if len(p) > 1 and 2 * n >= frequent[p[:-1]]
        }
        rules = found.rules(min_confidence=0.5)
        assert as_dict(rules) == wanted
        lifts = [
            n / frequent[before] / (frequent[after,] / len(lists))
            for (before, after), n in as_dict(rules).items()
        ]
        assert rules.to_polars()["lift"].to_list() == pytest.approx(lifts)


def test_deep_projections_outgrow_their_first_room():
    found = sequences([["a"] * 300] * 2, min_count=2, max_gap=1)
    assert as_dict(found) == {(("a",),) * size: 2 for size in range(1, 301)}


def test_order_does_not_depend_on_threads():
    lists = np.random.default_rng(0).integers(0, 40, (60, 12)).tolist()
    one, three = (sequences(lists, min_count=3, n_jobs=jobs).to_polars() for jobs in (1, 3))
    assert one.equals(three)


def test_a_search_past_its_limit_names_a_threshold_that_works():
    lists = np.random.default_rng(0).integers(0, 5, (50, 40)).tolist()
    with pytest.raises(TooManyPatternsError) as stopped:
        sequences(lists, min_count=2, limit=20_000)
    assert len(sequences(lists, min_count=stopped.value.min_count, limit=20_000)) > 100


def test_a_hopeless_search_is_foreseen_and_a_feasible_one_is_not(monkeypatch):
    monkeypatch.setattr("assay.patterns.sequential.search._STEPS_BEFORE_FORECAST", 0)
    lists = np.random.default_rng(0).integers(0, 5, (50, 80)).tolist()
    with pytest.raises(TooManyPatternsError):
        sequences(lists, min_count=2, limit=10**12)
    for options in ({"max_gap": 1}, {"max_length": 5}, {"max_span": 5}):
        size = len(sequences(lists, min_count=3, **options))
        assert len(sequences(lists, min_count=3, limit=size, **options)) == size


def test_an_empty_answer_names_the_highest_support():
    found = sequences([["a"], ["b"], ["c"]], min_support=0.5)
    assert found.to_polars().schema["pattern"] == pl.List(pl.List(pl.String))
    assert "highest support is 1/3" in found.notes[0]
    assert "two events" in found.rules().notes[0]


def test_closed_patterns_of_a_long_run():
    assert sequences([["a"] * 200] * 2, min_count=2, kind="closed").to_polars()[
        "pattern"
    ].list.len().to_list() == [200]


def test_the_top_is_found_among_more_ties_than_the_limit():
    found = sequences([list(range(40)), [0, 1]], top=4, limit=20_000)
    assert found.to_polars()["pattern"].to_list() == [[[0]], [[1]], [[0], [1]], [[2]]]
