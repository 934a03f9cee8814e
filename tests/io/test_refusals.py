"""Bad and oversized input gets one clear error, and output is whole or absent."""

import gzip
import subprocess
import sys
import zipfile

import polars as pl
import pytest
import xlsxwriter

import assay
from assay.io.write import whole_file

PEAK = """
import re, sys, assay
try:
    assay.read(sys.argv[1])
except assay.AssayError as error:
    print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1], error)
"""


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (b"", "t.csv", "is empty"),
        (b"\xef\xbb\xbf \r\n", "t.csv", "is empty"),
        (b",,\n,,\n", "t.csv", "is empty"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "t.csv", "is not text"),
        (gzip.compress(b"a,b\n" * 999)[:-9], "t.csv.gz", "damaged or incomplete gzip"),
        (b"PK\x03\x04 and no more", "t.xlsx", "not a workbook"),
        (b"PAR1 cut short", "t.parquet", "damaged"),
        (b"PAR1" + bytes(30) + b"PAR1", "t.parquet", "damaged"),
        (b'{"a": 1}\n{"a": \n', "t.jsonl", "as JSON Lines"),
        (b'a,b\n"x, y",1\n"z, w",1\n"q, r",1\n5" disk,2\n"z",3\n', "t.csv", "line 5 .* --quote none"),
        (b"a,b\n1,2\n3,4,5\n6,7\n", "t.csv", "row 2 .* has 3 cells"),
        (
            b"name,address\nAnn,High St\nBob,Low St\nCy,Flat 2, Mill Rd, Leeds\nDi,New St\n",
            "t.csv",
            "row 3 .* has 4 cells",
        ),
        (
            b"name,n\n" + b"a,1\n" * 40 + b"\nitem,price,stock\nx,1.5,3\ny,2.5,4\n",
            "t.csv",
            "row 41 .* has 3 cells",
        ),
        (b"a," * 60_000 + b"\n", "t.csv", "columns; the limit is 50,000"),
        (b"a\n" + b"x" * (17 * 2**20), "t.csv", "longer than the limit of 16 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files(content, name, message, file):
    with pytest.raises(assay.AssayError, match=message):
        assay.read(file(content, name))


def test_a_wrong_encoding_names_the_line(file):
    with pytest.raises(assay.AssayError, match=r"line 3 .* is not valid utf-8"):
        assay.read(file(b"a\nx\ncaf\xe9\n"), encoding="utf-8")


def bomb(path):
    path.write_bytes(gzip.compress(b"1,2\n" * 2**22) * 1000)


def far_cell(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "a")
        sheet.write(1_000_000, 16_000, "b")


def wide_title(path):
    path.write_text("title" + "," * 40_000 + "\n" + "1,2\n" * 300_000)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("make", [bomb, far_cell, wide_title])
def test_oversized_input_is_refused_in_little_memory(make, tmp_path):
    make(tmp_path / "input")
    done = subprocess.run(
        [sys.executable, "-c", PEAK, tmp_path / "input"], capture_output=True, text=True, check=True
    )
    kilobytes, message = done.stdout.split(maxsplit=1)
    assert "limit" in message
    assert int(kilobytes) < 700_000


def test_formulas_stay_text_in_spreadsheets(tmp_path):
    frame = pl.DataFrame({"=a": ["=1+1", "@SUM(A1)", "-2+3", "+x", "\tcmd", "-", "-5"], "n": range(-7, 0)})
    assay.write(frame, tmp_path / "t.csv")
    cells = [line.split(",")[0] for line in (tmp_path / "t.csv").read_text().splitlines()]
    assert cells == ["'=a", "'=1+1", "'@SUM(A1)", "'-2+3", "'+x", "'\tcmd", "-", "-5"]
    assay.write(frame, tmp_path / "t.xlsx")
    sheet = zipfile.ZipFile(tmp_path / "t.xlsx").read("xl/worksheets/sheet1.xml")
    assert b"=1+1" in sheet
    assert b"<f>" not in sheet


def test_a_failed_write_leaves_the_old_file(file):
    path = file("old")
    with pytest.raises(assay.AssayError, match="no space"), whole_file(path) as scratch:
        scratch.write_text("half")
        raise OSError(28, "No space left on device")
    assert [entry.read_text() for entry in path.parent.iterdir()] == ["old"]


def test_a_table_too_large_for_a_sheet_is_not_cut_short(tmp_path):
    with pytest.raises(assay.AssayError, match=r"Write \.csv"):
        assay.write({"a": ["x" * 40_000]}, tmp_path / "t.xlsx")
    assert not list(tmp_path.iterdir())
