import json
import re

import polars as pl
import pytest

import assay
from assay.io.reader import load_table


@pytest.mark.slow
def test_every_table_has_the_shape_in_its_readme(data):
    listed = re.findall(
        r"^\| `([^`]+)`[^|]*\| ([\d,]+) x (\d+)", (data / "README.md").read_text(), re.MULTILINE
    )
    assert len(listed) > 80
    expected = {name: (int(rows.replace(",", "")), int(columns)) for name, rows, columns in listed}
    assert {name: load_table(data / name).frame.shape for name in expected} == expected


def test_csv_spectrum(data):
    paths = sorted((data / "formats" / "csv-spectrum").glob("*.csv"))
    assert len(paths) == 11
    for path in paths:
        cells = assay.read(path).select(pl.all().cast(pl.String).fill_null("")).to_dicts()
        assert cells == json.loads(path.with_suffix(".json").read_text().replace("\\r\\n", "\\n")), path.name


@pytest.mark.parametrize(
    ("name", "missing"),
    [
        ("labor.arff", 326),
        ("vote.arff", 392),
        ("soybean.arff", 2337),
        ("anneal.arff", 0),
        ("hypothyroid.arff.gz", 6064),
    ],
)
def test_arff_gaps(name, missing, data):
    assert sum(assay.read(data / "classify" / name).null_count().row(0)) == missing


def test_ames_keeps_its_codes_and_its_na(data):
    frame = assay.read(data / "tables" / "AmesHousing.txt")
    assert (frame["PID"][0], frame["Alley"][0], sum(frame.null_count().row(0))) == ("0526301100", "NA", 719)


def test_the_world_bank_header_is_below_its_titles(data):
    frame = assay.read(data / "tables" / "worldbank-tourism-receipts.xlsx")
    assert (frame.columns[0], sum(frame.null_count().row(0))) == ("Country Name", 1041)
