"""A table that is read in partitions is the table that is read whole."""

import gzip
import operator

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import assay
from assay import AssayError
from assay.distributed.driver import driving
from assay.io import totals, witnesses
from assay.io.opening import open_table
from assay.io.options import ReadOptions
from assay.io.partitioned import PartitionedTable
from assay.io.reader import load_table

pytestmark = pytest.mark.usefixtures("small_samples")
ROWS, MEMORY = 6000, "200kB"


def lines(separator=",", **late):
    """A header and records. `late` gives the cells of one record near the end."""
    records = [
        {
            "serial": row + 1,
            "town": ["Bern", "Basel", "Chur"][row % 3],
            "units": row % 37 + 2,
            "price": f"{row * 7 % 9001 / 8 + 0.125}",
            "day": f"2024-{row % 12 + 1:02}-{row % 28 + 1:02}",
        }
        for row in range(ROWS)
    ]
    records[-700] |= late
    return [separator.join(map(str, cells)) for cells in [records[0], *(one.values() for one in records)]]


def text(some, end="\n"):
    return end.join(some) + end


def assert_read_alike(source, **options):
    whole = load_table(source, ReadOptions(**options))
    with driving(MEMORY) as driver:
        table = open_table(source, ReadOptions(**options), driver)
        assert isinstance(table, PartitionedTable)
        assert len(table.cells.heights) > 3
        assert_frame_equal(
            pl.concat(table.map(operator.methodcaller("with_unread_cells"))), whole.with_unread_cells()
        )
        joined = table.sample(table.rows)
    assert_frame_equal(joined.frame, whole.frame)
    assert joined.schema == whole.schema
    assert (joined.row_numbers == whole.row_numbers).all()
    assert sorted(map(str, joined.changes)) == sorted(map(str, whole.changes))
    assert sorted(map(str, joined.problems)) == sorted(map(str, whole.problems))
    return whole


@pytest.mark.parametrize(
    "most", [pytest.param(100_000, id="listed", marks=pytest.mark.slow), pytest.param(1000, id="too many")]
)
@pytest.mark.parametrize(
    "late",
    [
        {},
        {"town": "Zug"},
        {"town": " Bern "},
        {"town": "?"},
        {"units": "2.5"},
        {"units": "007"},
        {"units": "oops"},
        {"units": "NA"},
        {"price": "inf"},
        {"price": "$5"},
        {"price": "oops"},
        {"serial": "0012"},
        {"day": "2024-01-05 10:30"},
        {"day": "5 Jan 2024"},
        {"day": "soon"},
        {"town": '"Chur, ""old""\ntown"'},
    ],
    ids=str,
)
def test_one_late_cell_is_read_as_in_a_small_file(file, monkeypatch, late, most):
    monkeypatch.setattr(witnesses, "MOST_DISTINCT", most)
    assert_read_alike(file(text(lines(**late))))


@pytest.mark.parametrize(("different", "kind"), [(1500, "nominal"), (5000, "text")])
def test_long_labels_are_text_only_if_they_are_varied_in_all_rows(file, different, kind):
    rows = [f"{row % 7},a red cup of size {row % different}" for row in range(ROWS)]
    assert assert_read_alike(file(text(["units,product", *rows]))).schema["product"].kind == kind


def with_total(some, label):
    total = sum(int(line.split(",")[2]) for line in some[1:])
    return [*some, f"{label},,{total},,"]


SAVED = {
    "titles and notes": lambda: text(["Sales report", "", *lines(), "", "Source: the ledger"]),
    "semicolons": lambda: text([line.replace(".", ",") for line in lines(";")]),
    "declared": lambda: text(["sep=|", *lines("|")], "\r\n"),
    "late accent": lambda: text(lines(town="Genève à l'été")).encode("cp1252"),
    "utf-16": lambda: text(lines("\t", town="Zürich")).encode("utf-16"),
    "gzip": lambda: gzip.compress(text(lines()).encode()),
    "pasted together": lambda: text([*lines()[:2000], "", *lines()[:1], *lines()[2000:]]),
    "short row": lambda: text([*lines()[:2000], "2000,Bern", *lines()[2001:]]),
    "no header": lambda: text(lines()[1:]),
    "trailing separators": lambda: text([line + ",," for line in lines()]),
    "late unnamed column": lambda: text([line + "," + "x" * (at == 3000) for at, line in enumerate(lines())]),
    "total": lambda: text(with_total(lines(), "Total")),
    "unlabelled total": lambda: text(with_total(lines(), "")),
    "cells of many lines": lambda: text([line.replace("Bern", '"Be\n\n\n\n\n\nrn"') for line in lines()]),
    "escaped quotes": lambda: text([line.replace("Bern", '"a \\"b,\nc"') for line in lines()]),
    "one column": lambda: text(["size", *(f"{row}.25" * (row % 9 > 0) for row in range(1, 3 * ROWS))]),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it(file, monkeypatch, name):
    monkeypatch.setattr(totals, "LONGEST_REPORT", 1000)
    assert assert_read_alike(file(SAVED[name]())).frame.height >= ROWS


@pytest.mark.parametrize(
    "options",
    [
        {"where": "units > 30 AND town <> 'Bern'", "columns": ["price", "town"]},
        {"kinds": {"units": "nominal", "serial": "numeric"}, "missing": {"price": ["0.125"]}},
        {"order": {"town": ["Zug", "Chur", "Bern", "Basel"]}, "missing": {"units": ["2"]}},
    ],
)
def test_options(file, options):
    assert_read_alike(file(text(lines(town="Zug", units=99))), **options)


@pytest.mark.parametrize("name", ["t.parquet", "t.arrow", "t.jsonl"])
def test_other_formats(file, tmp_path, name):
    assay.write(assay.read(file(text(lines(town="Zug", price="")))), tmp_path / name)
    assert_read_alike(tmp_path / name)


@pytest.fixture
def folder(file, tmp_path):
    frame = assay.read(file(text(lines())))
    for number, part in enumerate(frame.iter_slices(500)):
        (path := tmp_path / "sales" / f"year={2020 + number // 6}").mkdir(parents=True, exist_ok=True)
        part.write_parquet(path / f"part.{number}.parquet")
    (tmp_path / "sales" / "_SUCCESS").touch()
    return tmp_path / "sales"


@pytest.mark.parametrize("pattern", ["", "**/*.parquet"])
@pytest.mark.slow
def test_a_folder_or_a_pattern_is_one_table(folder, pattern):
    whole = assert_read_alike(folder / pattern)
    assert whole.frame["serial"].to_list() == list(range(1, ROWS + 1))
    assert whole.frame["year"].unique().sort().to_list() == [2020, 2021]


@pytest.mark.parametrize("memory", [MEMORY, None])
def test_parts_whose_columns_differ_are_refused(folder, memory):
    path = folder / "year=2021" / "part.9.parquet"
    pl.read_parquet(path).rename({"units": "count"}).write_parquet(path)
    expected = r'part\.9\.parquet differ from those of part\.0\.parquet: it lacks "units" and has "count"'
    with driving(memory) as driver, pytest.raises(AssayError, match=expected):
        open_table(folder, ReadOptions(), driver)


@pytest.mark.parametrize(
    ("late", "message"),
    [({"town": "a,b"}, "line 5,302 of table.csv has 6 cells"), ({"town": '"a'}, "line 5,302")],
)
def test_a_broken_record_is_placed_in_the_whole_file(file, late, message):
    with driving(MEMORY) as driver, pytest.raises(AssayError, match=message):
        open_table(file(text(lines(**late))), ReadOptions(), driver)


@pytest.mark.slow
def test_the_sample_ignores_the_format_and_the_partitions(file, tmp_path):
    assay.write(assay.read(path := file(text(lines()))), tmp_path / "t.parquet")
    samples = []
    for source, memory in ((path, "200kB"), (path, "1.4MB"), (tmp_path / "t.parquet", "1MB")):
        with driving(memory) as driver:
            samples.append(open_table(source, ReadOptions(), driver).sample(500, seed=3))
    for sample in samples:
        assert_frame_equal(sample.frame, samples[0].frame)
        assert (sample.frame["serial"].to_numpy() == sample.row_numbers).all()
    assert abs(np.mean(samples[0].row_numbers) / ROWS - 0.5) < 0.05
