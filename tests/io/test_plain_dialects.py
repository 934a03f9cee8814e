import sys

import pytest

from assay.io.dialect import Dialect, find_dialect


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (b"O'Neil,12%,a|b\n", Dialect(",", None)),
        (b'"Lee; Ann";1,5;"say ""hi"""\n', Dialect(";", '"')),
        (b'"two\nlines"\tx,y\t\n', Dialect("\t", '"')),
    ],
)
def test_a_regular_table_needs_no_detector(line, expected, monkeypatch):
    monkeypatch.setitem(sys.modules, "clevercsv", None)
    data = expected.separator.join("abc").encode() + b"\n" + line * 6
    assert find_dialect(data) == (expected, data)


def test_single_quotes_are_left_to_the_detector():
    assert find_dialect(b"a,b,c\n" + b"'x y',1,'z'\n" * 6)[0] == Dialect(",", "'")
