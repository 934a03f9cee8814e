from math import log2

import pytest
from scipy.stats import entropy

from assay.measures import exception_bits, foil_gain, pruning_value, rule_bits


def test_w25_foil_gain_and_pruning_value():
    assert foil_gain(100.0, 400.0, 90.0, 10.0) == pytest.approx(195.29, abs=0.005)
    assert pruning_value(90.0, 10.0) == pytest.approx(0.8)
    assert foil_gain(100.0, 400.0, 0.0, 10.0) == pruning_value(0.0, 0.0) == 0


def test_a_rule_costs_its_length_and_its_choice_of_conditions():
    assert rule_bits(0.0, 100.0) == 0
    assert rule_bits(4.0, 100.0) == pytest.approx(2 + 2 + 100 * entropy([4, 96], base=2))


def test_balanced_exceptions_cost_their_entropy_and_others_more():
    def plain(false_positives, false_negatives):
        covered = 100 * entropy([false_positives, 100 - false_positives], base=2)
        return log2(401) + covered + 300 * entropy([false_negatives, 300 - false_negatives], base=2)

    assert exception_bits(100.0, 300.0, 10.0, 10.0, 0.5) == pytest.approx(plain(10, 10))
    assert exception_bits(300.0, 100.0, 10.0, 10.0, 0.5) == pytest.approx(plain(10, 10))
    assert exception_bits(100.0, 300.0, 0.0, 0.0, 0.5) == pytest.approx(log2(401))
    assert exception_bits(100.0, 300.0, 1.0, 19.0, 0.5) > plain(1, 19) + 1
