import sys

import pytest

import assay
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


def test_one_stray_quote_does_not_split_the_cells_that_quotes_hold_together(file):
    rows = [f'{row},nut,"first\nsecond, third",{row % 7}\n' for row in range(60)]
    rows[40] = rows[40].replace("nut", 'pipe 5"')
    with pytest.raises(assay.AssayError, match=r"line 82 of .* has a quote that does not enclose"):
        assay.read(file("id,item,note,size\n" + "".join(rows)))
