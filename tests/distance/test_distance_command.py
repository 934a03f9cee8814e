import json

import pytest


@pytest.mark.parametrize(
    ("words", "measure", "key", "expected"),
    [
        (["2,3,5", "(5, 7, 1)"], "manhattan", "distance", 11),
        (["-2 3", "-5 7"], "euclidean", "distance", 5),
        (["0,0", "1,2", "-p", "3"], "minkowski", "distance", 9 ** (1 / 3)),
        (["1011001001", "1110001010"], "jaccard", "similarity", 3 / 7),
        (["{a,b}", "{b,c}"], "jaccard", "similarity", 1 / 3),
        (["red,s,?", "red,m,x"], "matching", "similarity", 0.5),
        (["1,2,?", "1,5,3"], "euclidean", "distance", 3),
        (["1,NA,0,1", "1,1,,0"], "jaccard", "similarity", 0.5),
        (["0,0", "300,400", "-p", "5000"], "minkowski", "distance", 400),
        (["kitten", "sitting"], "levenshtein", "distance", 3),
        (["007", "7", "--metric", "edit"], "levenshtein", "distance", 2),
    ],
)
def test_each_kind_of_argument(cli, words, measure, key, expected):
    assert json.loads(cli("distance", *words, "--json").out)[measure][key] == pytest.approx(expected)


def test_the_table_and_an_error(cli):
    assert ["cosine", "0.09508", "0.9049", "no"] in [
        line.split() for line in cli("distance", "3,2,0,5", "1,0,0,4").out.splitlines()
    ]
    done = cli("distance", "1,2", "1,2,3")
    assert (done.status, done.out) == (2, "")
    assert "equally long" in done.err


def test_simple_matching_is_a_metric_without_gaps(cli):
    for x, expected in (("red,s,y", True), ("red,s,?", False)):
        assert json.loads(cli("distance", x, "red,m,x", "--json").out)["matching"]["metric"] is expected
